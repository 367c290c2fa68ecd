#include "penstock/tools/image/machine_image.h"

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/image/base.h"
#include "penstock/tools/image/layout.h"
#include "penstock/tools/image/libraries.h"
#include "penstock/tools/image/oci.h"
#include "penstock/tools/image/records.h"
#include "penstock/tools/image/tar.h"

namespace penstock::image {
namespace {

namespace fs = std::filesystem;

// The real path of each library, by the name that programs ask for.
using Libraries = std::map<std::string, std::string>;

// Such a library must match the kernel's module, so each node gives a container
// its own. A copy in the image would be found before that one.
bool IsPartOfGpuDriver(const std::string& name) {
  return name.starts_with("libcuda.so") || name.starts_with("libnvidia-");
}

absl::StatusOr<Libraries> LibrariesOfAll(const MachineImage& image) {
  Libraries all;
  for (const auto& [component, program] : image.programs) {
    PENSTOCK_ASSIGN_OR_RETURN(const Libraries found,
                              LibrariesOnThisMachine(program));
    for (const auto& [name, path] : found) {
      if (IsPartOfGpuDriver(name)) continue;
      std::error_code error;
      const std::string file = fs::canonical(path, error);
      if (error) return absl::ErrnoToStatus(error.value(), path);
      const std::string& other = all.try_emplace(name, file).first->second;
      if (other != file) {
        return internal::Invalid(
            other, " and ", file, ", which ", component,
            " loads, would be the same library in the image");
      }
    }
  }
  return all;
}

// Returns text that changes when the file or folder is replaced.
std::string StampOf(const std::string& path) {
  std::error_code error;
  return absl::StrCat(
      path, " ", fs::file_size(path, error), " ",
      fs::last_write_time(path, error).time_since_epoch().count(), "\n");
}

// Calls `make`, unless it last succeeded with the same `inputs` and the same
// build of this program. The file `record` remembers those.
absl::Status MakeIfChanged(const std::string& record, std::string inputs,
                           const std::function<absl::Status()>& make) {
  inputs += StampOf("/proc/self/exe");
  if (internal::ReadFile(record).value_or("") == inputs) {
    return absl::OkStatus();
  }
  PENSTOCK_RETURN_IF_ERROR(internal::ReplaceFile(record, ""));
  PENSTOCK_RETURN_IF_ERROR(make());
  return internal::ReplaceFile(record, inputs);
}

class Packer {
 public:
  Packer(const MachineImage& image, const Environment& environment)
      : image_(image), environment_(environment) {}

  absl::Status UseBase(const StoredImage& base) {
    const std::string file = Part("survey.json");
    base_inputs_ = absl::StrCat(base.manifest.digest, "\n");
    const std::string inputs =
        absl::StrCat(base_inputs_, environment_.glibc.version, "\n",
                     environment_.openssl_folder, "\n");
    PENSTOCK_RETURN_IF_ERROR(
        MakeIfChanged(Part("survey.inputs"), inputs, [&]() -> absl::Status {
          PENSTOCK_ASSIGN_OR_RETURN(const Survey survey,
                                    SurveyBase(base, environment_));
          return SaveSurvey(survey, file);
        }));
    PENSTOCK_ASSIGN_OR_RETURN(survey_, LoadSurvey(file));
    return absl::OkStatus();
  }

  absl::StatusOr<Layer> PackSystem(const Libraries& libraries) const {
    Tree tree = TreeOnBase(survey_, environment_, {});
    std::string inputs = base_inputs_;
    for (const auto& [path, entry] : tree) {
      const bool is_copy = entry.kind == Entry::Kind::kCopy;
      absl::StrAppend(&inputs, path, " ",
                      is_copy ? StampOf(entry.value) : "\n");
    }
    for (const auto& [name, file] : libraries) {
      absl::StrAppend(&inputs, name, " ", StampOf(file));
    }
    const std::string file = Part("libraries.tar.gz");
    const std::string digests = Part("libraries.json");
    PENSTOCK_RETURN_IF_ERROR(
        MakeIfChanged(Part("libraries.inputs"), inputs, [&]() -> absl::Status {
          PENSTOCK_RETURN_IF_ERROR(Add(libraries, tree));
          PENSTOCK_ASSIGN_OR_RETURN(const Layer layer, WriteLayer(tree, file));
          return SaveDigests(layer, digests);
        }));
    return LoadLayer(file, digests);
  }

  absl::StatusOr<Layer> PackPrograms(const Libraries& libraries) const {
    Tree tree;
    PENSTOCK_RETURN_IF_ERROR(Add(libraries, tree));
    for (const auto& [name, program] : image_.programs) {
      const std::string path = "penstock/bin/" + name;
      const std::string copy = Part("copies/program-" + name);
      PENSTOCK_RETURN_IF_ERROR(
          AdaptToBase(survey_, environment_, program, copy));
      tree[path] = {Entry::Kind::kCopy, copy};
      if (std::error_code error; fs::exists(program + ".runfiles", error)) {
        tree[path + ".runfiles"] = {Entry::Kind::kCopy, program + ".runfiles"};
      }
    }
    return WriteLayer(tree, Part("programs.tar.gz"));
  }

  std::string Part(const std::string& name) const {
    return image_.out + ".parts/" + name;
  }

 private:
  absl::Status Add(const Libraries& libraries, Tree& tree) const {
    for (const auto& [name, file] : libraries) {
      PENSTOCK_ASSIGN_OR_RETURN(
          const std::string source,
          WithoutSearchPath(environment_, file,
                            Part("copies/library-" + name)));
      tree[absl::StrCat(kOwnLibraries, "/", name)] = {Entry::Kind::kCopy,
                                                      source};
    }
    return absl::OkStatus();
  }

  const MachineImage& image_;
  const Environment& environment_;
  // An image with no base is one on a base that has nothing.
  Survey survey_;
  std::string base_inputs_;
};

// Takes the libraries under `folder` out of `all`.
Libraries TakeThoseUnder(const fs::path& folder, Libraries& all) {
  std::error_code error;
  const std::string start = fs::canonical(folder, error) / "";
  Libraries taken;
  for (const auto& [name, file] : all) {
    if (!error && file.starts_with(start)) taken[name] = file;
  }
  for (const auto& [name, file] : taken) all.erase(name);
  return taken;
}

}  // namespace

absl::Status WriteMachineImage(const MachineImage& image,
                               Environment environment) {
  PENSTOCK_ASSIGN_OR_RETURN(Libraries libraries, LibrariesOfAll(image));
  const auto libc = libraries.find("libc.so.6");
  if (libc == libraries.end()) {
    return internal::Invalid("an image needs a program that loads glibc");
  }
  PENSTOCK_ASSIGN_OR_RETURN(environment.glibc, GlibcAt(libc->second));
  for (const std::string& name : environment.glibc.files) libraries.erase(name);
  const Libraries own = TakeThoseUnder(image.build_folder, libraries);

  Packer packer(image, environment);
  const fs::path copies = packer.Part("copies");
  std::error_code error;
  fs::create_directories(copies, error);
  if (error) return absl::ErrnoToStatus(error.value(), copies.string());
  const absl::Cleanup remove_copies = [&] { fs::remove_all(copies, error); };

  std::optional<StoredImage> base;
  if (!image.base.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(base, ReadImage(image.base));
    PENSTOCK_RETURN_IF_ERROR(packer.UseBase(*base));
  }
  PENSTOCK_ASSIGN_OR_RETURN(const Layer system, packer.PackSystem(libraries));
  PENSTOCK_ASSIGN_OR_RETURN(const Layer programs, packer.PackPrograms(own));

  const std::string draft = packer.Part("archive.tar");
  PENSTOCK_ASSIGN_OR_RETURN(const std::string reference,
                            WriteImage(image.repository, {system, programs},
                                       draft, base ? &*base : nullptr));
  fs::rename(draft, image.out + ".tar", error);
  if (error) return absl::ErrnoToStatus(error.value(), image.out + ".tar");
  return internal::ReplaceFile(image.out + ".reference", reference + "\n");
}

}  // namespace penstock::image
