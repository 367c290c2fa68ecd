#include "penstock/runtime/client/objects/download.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client {
namespace {

absl::Status DownloadFile(ObjectStore& store, std::string_view uri,
                          const std::string& path) {
  return penstock::internal::WriteOutputInPieces(
      path, [&](const transport::Sink& sink) { return store.Get(uri, sink); });
}

}  // namespace

absl::StatusOr<std::vector<Object>> ObjectsAt(ObjectStore& store,
                                              std::string_view uri) {
  const bool is_bucket = std::ranges::count(uri, '/') == 2;
  if (!is_bucket && !uri.ends_with('/')) {
    const absl::StatusOr<Object> file = store.Stat(uri);
    if (file.ok()) return std::vector{*file};
    if (!absl::IsNotFound(file.status())) return file.status();
  }
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<Object> files, store.List(uri));
  if (files.empty()) {
    return absl::NotFoundError(absl::StrCat(uri, ": there is no such object"));
  }
  return files;
}

absl::Status Download(ObjectStore& store, std::string_view uri,
                      const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::vector<Object> files,
                            ObjectsAt(store, uri));
  if (files.front().name.empty()) return DownloadFile(store, uri, path);
  for (const Object& object : files) {
    if (absl::StrContains("/" + object.name + "/", "/../") ||
        absl::StrContains(object.name, '\0')) {
      return penstock::internal::Invalid(uri, ": the object ",
                                         Quoted(object.name),
                                         " has no place inside ", path);
    }
  }
  for (const Object& object : files) {
    PENSTOCK_RETURN_IF_ERROR(DownloadFile(
        store, absl::StrCat(absl::StripSuffix(uri, "/"), "/", object.name),
        absl::StrCat(path, "/", object.name)));
  }
  return absl::OkStatus();
}

}  // namespace penstock::client
