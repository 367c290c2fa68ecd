#include "penstock/tools/cli/verbs/cluster/staging.h"

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/sha256.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/verbs/cluster/print.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

namespace fs = std::filesystem;

constexpr char kStockRoot[] = "minio://mlpipeline/v2/artifacts";
// Listing this many objects takes a hundred requests.
constexpr size_t kMaxListedObjects = 100'000;

struct LocalFile {
  std::string sha256;
  int64_t size = 0;
};

// Files by their paths under what was given. A lone file has the empty path.
using LocalFiles = std::map<std::string, LocalFile>;

std::string Under(const std::string& folder, const std::string& name) {
  return folder.empty() || name.empty() ? folder + name : folder + "/" + name;
}

absl::StatusOr<LocalFile> DigestFile(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  penstock::internal::Sha256Digester digester;
  std::string block(size_t{1} << 18, '\0');
  int64_t size = 0;
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
    digester.Add({block.data(), static_cast<size_t>(stream.gcount())});
    size += stream.gcount();
  }
  if (!stream.eof()) return absl::ErrnoToStatus(errno, "cannot read " + path);
  return LocalFile{digester.Finish(), size};
}

// Links are followed, as a local task would follow them. The system ends a
// circle of them with an error.
absl::Status AddFiles(const std::string& top, const std::string& name,
                      LocalFiles& files) {
  const std::string path = Under(top, name);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_regular_file(status)) {
    PENSTOCK_ASSIGN_OR_RETURN(files[name], DigestFile(path));
  } else if (fs::is_directory(status)) {
    for (fs::directory_iterator child(path, error), end; !error && child != end;
         child.increment(error)) {
      PENSTOCK_RETURN_IF_ERROR(
          AddFiles(top, Under(name, child->path().filename()), files));
    }
  } else if (!error) {
    return penstock::internal::Invalid(path, " is neither a file nor a folder");
  }
  return absl::ErrnoToStatus(error.value(), "cannot read " + path);
}

// A folder's digest is that of a list of its files. The word in front keeps it
// apart from a file that holds such a list.
std::string ContentName(const LocalFiles& files) {
  if (files.contains("")) return "sha256-" + files.at("").sha256;
  std::string list;
  for (const auto& [name, file] : files) list += file.sha256 + name + '\0';
  return "folder-sha256-" + penstock::internal::Sha256(list);
}

// Keeps the name, whose ending may tell a reader the format, but for what would
// mean something in a URI or to the server.
std::string ObjectName(const std::string& path) {
  std::error_code error;
  fs::path normal = fs::absolute(path, error).lexically_normal();
  if (!normal.has_filename()) normal = normal.parent_path();
  std::string name = normal.filename();
  RE2::GlobalReplace(&name, RE2(R"([^\w.-])", RE2::Latin1), "_");
  return name.empty() ? "root" : name;
}

// Returns the sizes of the objects that `uri` has already, by their names.
absl::StatusOr<std::map<std::string, int64_t>> StoredSizes(
    client::ObjectStore& store, const std::string& uri, bool is_file) {
  std::map<std::string, int64_t> sizes;
  absl::Status status;
  if (is_file) {
    const absl::StatusOr<client::Object> object = store.Stat(uri);
    if (object.ok()) sizes[""] = object->size;
    status = object.status();
  } else if (const auto objects = store.List(uri); objects.ok()) {
    for (const client::Object& object : *objects) {
      sizes[object.name] = object.size;
    }
  } else {
    status = objects.status();
  }
  // A login may allow writing and not listing. If it allows neither, the copy
  // fails with the store's reason.
  if (status.ok() || absl::IsNotFound(status) ||
      absl::IsPermissionDenied(status)) {
    return sizes;
  }
  return status;
}

}  // namespace

absl::StatusOr<std::string> Stage(client::ObjectStore& store,
                                  const std::string& root,
                                  const std::string& path) {
  // A root's settings for the cluster, after a `?`, are no part of a URI.
  const std::string folder(absl::StripSuffix(
      root.empty() ? kStockRoot : root.substr(0, root.find('?')), "/"));
  PENSTOCK_RETURN_IF_ERROR(store.CheckSetUp(folder));
  LocalFiles files;
  PENSTOCK_RETURN_IF_ERROR(AddFiles(path, "", files));
  if (files.empty()) {
    return penstock::internal::Invalid(
        path, " holds no file, and a store cannot hold an empty folder");
  }
  const std::string uri = absl::StrCat(
      folder, "/penstock-inputs/", ContentName(files), "/", ObjectName(path));
  PENSTOCK_ASSIGN_OR_RETURN(const auto stored,
                            StoredSizes(store, uri, files.contains("")));
  std::erase_if(files, [&](const auto& file) {
    const auto found = stored.find(file.first);
    return found != stored.end() && found->second == file.second.size;
  });
  if (!files.empty()) Say(absl::StrCat("Copying ", Quoted(path), " to ", uri));
  for (const auto& [name, file] : files) {
    PENSTOCK_RETURN_IF_ERROR(
        store.Put(Under(uri, name), Under(path, name), file.sha256));
  }
  return uri;
}

bool IsNamedByDigest(const std::string& uri) {
  return RE2::FullMatch(uri, R"(oci://.*@sha256:[0-9a-f]{64})") ||
         RE2::PartialMatch(
             uri, R"(/penstock-inputs/(folder-)?sha256-[0-9a-f]{64}/)");
}

std::optional<std::string> VersionOf(client::ObjectStore& store,
                                     const std::string& uri) {
  if (!store.CheckSetUp(uri).ok()) return std::nullopt;
  // A cluster downloads both the object of this name and those under it.
  const absl::StatusOr<client::Object> object = store.Stat(uri);
  if (!object.ok() && !absl::IsNotFound(object.status())) return std::nullopt;
  auto objects = store.List(uri, kMaxListedObjects);
  if (!objects.ok()) return std::nullopt;
  if (object.ok()) objects->push_back(*object);
  std::string versions;
  for (const client::Object& each : *objects) {
    if (each.version.empty()) return std::nullopt;
    versions += each.name + '\0' + each.version + '\0';
  }
  return versions.empty() ? std::nullopt : std::optional(versions);
}

}  // namespace penstock::cli
