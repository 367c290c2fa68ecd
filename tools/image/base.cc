#include "penstock/tools/image/base.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/subprocess.h"
#include "penstock/tools/image/system.h"
#include "re2/re2.h"

namespace penstock::image {
namespace {

namespace fs = std::filesystem;

constexpr char kOwnCertificates[] = "penstock/ca-certificates.crt";
// Red Hat's systems keep the CA certificates here.
constexpr char kOtherCertificates[] = "etc/pki/tls/certs/ca-bundle.crt";

// Returns the folders above `path`, the innermost first.
std::vector<std::string> FoldersAbove(const fs::path& path) {
  std::vector<std::string> folders;
  for (fs::path folder = path.parent_path(); folder.has_filename();
       folder = folder.parent_path()) {
    folders.push_back(folder);
  }
  return folders;
}

// Adds up the layers of a base, the lowest first.
class Surveyor {
 public:
  explicit Surveyor(const Environment& environment)
      : glibc_version_(environment.glibc.version) {
    Tree wanted = SystemFiles(environment);
    wanted[kOtherCertificates];
    wanted[environment.glibc.encodings_in_image];
    for (const auto& [path, entry] : wanted) {
      watched_.insert(path);
      for (const std::string& folder : FoldersAbove(path)) {
        watched_.insert(folder);
      }
    }
  }

  absl::Status AddLayer(const StoredBlob& layer) {
    archive* const tar = archive_read_new();
    const absl::Cleanup release = [tar] { archive_read_free(tar); };
    archive_read_support_filter_gzip(tar);
    archive_read_support_filter_zstd(tar);
    archive_read_support_format_tar(tar);
    archive_read_support_format_empty(tar);
    int result =
        archive_read_open_memory(tar, layer.bytes.data(), layer.bytes.size());
    // A layer deletes only from the layers below, wherever it says so.
    std::map<std::string, Ownership> added;
    archive_entry* entry = nullptr;
    // A name that the locale cannot show is only a warning.
    while (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
      if (entry != nullptr) Visit(tar, entry, added);
      result = archive_read_next_header(tar, &entry);
    }
    if (result != ARCHIVE_EOF) {
      return absl::DataLossError(
          absl::StrCat("cannot read the base's layer ", layer.digest, ": ",
                       absl::NullSafeStringView(archive_error_string(tar))));
    }
    added.merge(survey_.entries);
    survey_.entries.swap(added);
    return absl::OkStatus();
  }

  Survey Finish() const {
    Survey survey = survey_;
    survey.has_recent_glibc = std::ranges::any_of(
        glibcs_, [](const auto& glibc) { return glibc.second; });
    return survey;
  }

 private:
  void Visit(archive* tar, archive_entry* entry,
             std::map<std::string, Ownership>& added) {
    std::string_view name =
        absl::NullSafeStringView(archive_entry_pathname(entry));
    name = absl::StripPrefix(absl::StripPrefix(name, "./"), "/");
    const std::string path(absl::StripSuffix(name, "/"));
    // The file .wh.NAME deletes NAME, and .wh..wh..opq all of its folder.
    static const LazyRE2 kWhiteout = {R"((|.*/)\.wh\.(?:\.wh\.\.opq|([^/]+)))"};
    static const LazyRE2 kGlibc = {
        R"((usr/)?(lib|lib64|lib/x86_64-linux-gnu)/libc\.so\.6)"};
    std::string folder;
    std::string deleted;
    if (absl::StrContains(path, ".wh.") &&
        RE2::FullMatch(path, *kWhiteout, &folder, &deleted)) {
      const auto is_gone = [&](const auto& known) {
        return deleted.empty()
                   ? known.first.starts_with(folder)
                   : (known.first + "/").starts_with(folder + deleted + "/");
      };
      std::erase_if(survey_.entries, is_gone);
      std::erase_if(glibcs_, is_gone);
    } else if (watched_.contains(path)) {
      added[path] = {archive_entry_mode(entry), archive_entry_uid(entry),
                     archive_entry_gid(entry)};
    } else if (RE2::FullMatch(path, *kGlibc)) {
      // Before 2.34 this name was a link, which has no content.
      std::string bytes(
          std::min<la_int64_t>(archive_entry_size(entry), 1 << 26), '\0');
      archive_read_data(tar, bytes.data(), bytes.size());
      const bool is_64_bit = bytes.starts_with("\177ELF\2");
      glibcs_[path] = is_64_bit && absl::StrContains(bytes, glibc_version_);
    }
  }

  std::string glibc_version_;
  std::set<std::string> watched_;
  // Whether each glibc, by its path, is recent.
  std::map<std::string, bool> glibcs_;
  Survey survey_;
};

// Whether adding `path` would replace something of the base. That includes a
// link above it, since a layer's folder replaces a link of the same name.
bool IsTaken(const Survey& base, const std::string& path) {
  return base.entries.contains(path) ||
         std::ranges::any_of(FoldersAbove(path),
                             [&](const std::string& folder) {
                               const auto found = base.entries.find(folder);
                               return found != base.entries.end() &&
                                      !S_ISDIR(found->second.mode);
                             });
}

// Returns where the image will have the CA certificates. The base's own come
// first, since its owner may have added some.
std::string CertificatesOn(const Survey& base) {
  for (const char* path : {kCertificates, kOtherCertificates}) {
    if (base.entries.contains(path)) return path;
  }
  return IsTaken(base, kCertificates) ? kOwnCertificates : kCertificates;
}

// Returns what patchelf prints.
absl::StatusOr<std::string> Patchelf(const Environment& environment,
                                     std::vector<std::string> words,
                                     const std::string& file) {
  words.insert(words.begin(), environment.patchelf);
  words.push_back(file);
  char* const no_variables[] = {nullptr};
  PENSTOCK_ASSIGN_OR_RETURN(const internal::Captured result,
                            internal::Capture(words, no_variables));
  if (!result.succeeded) return internal::Invalid(file, ": ", result.output);
  return result.output;
}

}  // namespace

absl::StatusOr<Survey> SurveyBase(const StoredImage& base,
                                  const Environment& environment) {
  Surveyor surveyor(environment);
  for (const StoredBlob& layer : base.layers) {
    PENSTOCK_RETURN_IF_ERROR(surveyor.AddLayer(layer));
  }
  return surveyor.Finish();
}

Tree TreeOnBase(const Survey& base, const Environment& environment,
                const std::vector<std::string>& libraries) {
  using enum Entry::Kind;
  Tree wanted = SystemFiles(environment);
  const std::string certificates = CertificatesOn(base);
  const Entry bundle = wanted.extract(kCertificates).mapped();
  for (auto& [path, entry] : wanted) {
    if (entry.value == absl::StrCat("/", kCertificates)) {
      entry.value = "/" + certificates;
    }
  }
  wanted[certificates] = bundle;
  if (!base.has_recent_glibc) {
    wanted.merge(GlibcTree(environment.glibc, kOwnLibraries));
  }
  for (const std::string& name : libraries) {
    wanted[absl::StrCat(kOwnLibraries, "/", name)] = {
        kCopy, environment.libraries() + "/" + name};
  }

  Tree tree;
  for (const auto& [path, entry] : wanted) {
    if (IsTaken(base, path)) continue;
    tree[path] = entry;
    // A folder takes its owner and mode from the top layer that names it. They
    // stay the base's, except that every user may pass through to our files.
    for (const std::string& folder : FoldersAbove(path)) {
      const auto found = base.entries.find(folder);
      if (found == base.entries.end()) continue;
      Ownership ownership = found->second;
      ownership.mode |= S_IXGRP | S_IXOTH;
      tree[folder] = {.kind = kFolder, .ownership = ownership};
    }
  }
  return tree;
}

absl::Status AdaptToBase(const Survey& base, const Environment& environment,
                         const std::string& program, const std::string& copy) {
  // Unlike LD_LIBRARY_PATH, an RPATH does not reach the programs that this one
  // starts. Unlike a RUNPATH, it also serves this one's libraries.
  const std::string folder = absl::StrCat("/", kOwnLibraries);
  std::vector<std::string> words = {"--force-rpath", "--set-rpath", folder};
  if (!base.has_recent_glibc) {
    words.insert(words.end(), {"--set-interpreter", folder + "/" + kLoader});
  }
  words.insert(words.end(), {"--output", copy});
  PENSTOCK_RETURN_IF_ERROR(Patchelf(environment, words, program).status());
  std::error_code error;
  fs::permissions(copy, fs::perms::owner_exec, fs::perm_options::add, error);
  return absl::ErrnoToStatus(error.value(), copy);
}

absl::StatusOr<std::string> WithoutSearchPath(const Environment& environment,
                                              const std::string& library,
                                              const std::string& copy) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string folders,
                            Patchelf(environment, {"--print-rpath"}, library));
  // An image has all libraries in one folder, so "beside me" stays right.
  if (folders == "\n" || folders == "$ORIGIN\n" || folders == "$ORIGIN/.\n") {
    return library;
  }
  PENSTOCK_RETURN_IF_ERROR(
      Patchelf(environment, {"--remove-rpath", "--output", copy}, library)
          .status());
  return copy;
}

}  // namespace penstock::image
