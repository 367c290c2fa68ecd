#include "penstock/tools/image/layout.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::image {
namespace {

using nlohmann::json;

// An index may list indexes, but no real one does so this often.
constexpr int kMaxIndexDepth = 4;

// Whether a descriptor or a configuration allows Linux on x86-64.
bool FitsThePlatform(const json& platform) {
  return platform.value("os", "linux") == "linux" &&
         platform.value("architecture", "amd64") == "amd64";
}

// Its methods throw a JSON exception if a document has the wrong form.
class LayoutReader {
 public:
  absl::StatusOr<StoredImage> Read(const std::string& path) && {
    if (std::error_code error; std::filesystem::is_directory(path, error)) {
      folder_ = path + "/";
    } else {
      PENSTOCK_ASSIGN_OR_RETURN(const std::string_view tar, Map(path));
      ListMembers(tar);
    }
    const absl::StatusOr<std::string_view> index = File("index.json");
    if (!index.ok()) {
      return absl::InvalidArgumentError(
          "this is not an image in the OCI layout, as a folder or an "
          "uncompressed tar file; `skopeo copy docker://IMAGE "
          "oci-archive:FILE` makes one");
    }
    PENSTOCK_ASSIGN_OR_RETURN(image_.manifest, Choose(json::parse(*index), 0));
    const json manifest = json::parse(image_.manifest.bytes);
    PENSTOCK_ASSIGN_OR_RETURN(image_.config, Find(manifest.at("config")));
    if (!FitsThePlatform(json::parse(image_.config.bytes))) return NoImage();
    for (const json& layer : manifest.at("layers")) {
      PENSTOCK_ASSIGN_OR_RETURN(image_.layers.emplace_back(), Find(layer));
    }
    return std::move(image_);
  }

 private:
  static absl::Status NoImage() {
    return absl::InvalidArgumentError("it has no image for linux/amd64");
  }

  absl::StatusOr<std::string_view> Map(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return absl::ErrnoToStatus(errno, "cannot open it");
    const absl::Cleanup close_file = [file] { close(file); };
    struct stat info = {};
    if (fstat(file, &info) != 0 || info.st_size == 0) return std::string_view();
    const auto size = static_cast<size_t>(info.st_size);
    void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map it");
    image_.mappings.emplace_back(bytes, [size](void* at) { munmap(at, size); });
    return std::string_view(static_cast<const char*>(bytes), size);
  }

  void ListMembers(std::string_view bytes) {
    archive* const tar = archive_read_new();
    const absl::Cleanup release = [tar] { archive_read_free(tar); };
    archive_read_support_format_tar(tar);
    if (archive_read_open_memory(tar, bytes.data(), bytes.size()) < 0) return;
    for (archive_entry* entry = nullptr;
         archive_read_next_header(tar, &entry) == ARCHIVE_OK;) {
      const std::string_view name =
          absl::NullSafeStringView(archive_entry_pathname(entry));
      // The reader has just passed the header, so the content starts here.
      members_[std::string(absl::StripPrefix(name, "./"))] =
          bytes.substr(archive_filter_bytes(tar, 0), archive_entry_size(entry));
    }
  }

  absl::StatusOr<std::string_view> File(const std::string& name) {
    if (!folder_.empty()) return Map(folder_ + name);
    const auto member = members_.find(name);
    if (member == members_.end()) return absl::NotFoundError(name);
    return member->second;
  }

  absl::StatusOr<StoredBlob> Find(const json& descriptor) {
    const std::string digest = descriptor.at("digest");
    if (!RE2::FullMatch(digest, "sha256:[0-9a-f]{64}")) {
      return internal::Invalid(Quoted(digest), " is not a SHA-256 digest");
    }
    const absl::StatusOr<std::string_view> bytes = File(BlobPath(digest));
    if (!bytes.ok() || bytes->size() != descriptor.at("size").get<size_t>()) {
      return absl::DataLossError(BlobPath(digest) + " is missing or cut short");
    }
    return StoredBlob{descriptor.at("mediaType"), digest, *bytes};
  }

  absl::StatusOr<StoredBlob> Choose(const json& index, int depth) {
    for (const json& descriptor : index.at("manifests")) {
      if (depth == kMaxIndexDepth ||
          !FitsThePlatform(descriptor.value("platform", json::object()))) {
        continue;
      }
      PENSTOCK_ASSIGN_OR_RETURN(StoredBlob blob, Find(descriptor));
      const json document = json::parse(blob.bytes);
      if (!document.contains("manifests")) return blob;
      return Choose(document, depth + 1);
    }
    return NoImage();
  }

  std::string folder_;
  std::map<std::string, std::string_view> members_;
  StoredImage image_;
};

}  // namespace

absl::StatusOr<StoredImage> ReadImage(const std::string& path) {
  try {
    absl::StatusOr<StoredImage> image = LayoutReader().Read(path);
    if (!image.ok()) return internal::At(path, image.status());
    return image;
  } catch (const json::exception& error) {
    return internal::Invalid(path, ": the image is damaged: ", error.what());
  }
}

std::string BlobPath(std::string_view digest) {
  return "blobs/" + absl::StrReplaceAll(digest, {{":", "/"}});
}

}  // namespace penstock::image
