#include "penstock/runtime/analysis/formats/listing.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "arrow/filesystem/filesystem.h"
#include "arrow/util/uri.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/place.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::At;

namespace fs = std::filesystem;

bool IsHidden(std::string_view name) {
  return name.starts_with('.') || name.starts_with('_');
}

// Arrow's listing would leave out a broken link without a word.
absl::StatusOr<std::vector<std::string>> ListLocal(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator
           entry(path, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    std::error_code unknown;
    if (IsHidden(entry->path().filename().native())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(unknown)) {
      // One that cannot be examined stays, so that reading it says why.
      files.push_back(entry->path());
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot list it");
  std::ranges::sort(files);
  PENSTOCK_RETURN_IF_ERROR(CheckDistinct(files));
  return files;
}

absl::StatusOr<std::vector<std::string>> ListRemote(const std::string& uri,
                                                    const Place& place) {
  PENSTOCK_ASSIGN_OR_RETURN(const arrow::fs::FileInfo top,
                            FromArrow(place.system->GetFileInfo(place.path)));
  if (!top.IsDirectory()) return std::vector{uri};
  arrow::fs::FileSelector selector;
  selector.base_dir = absl::StripSuffix(place.path, "/");
  selector.recursive = true;
  PENSTOCK_ASSIGN_OR_RETURN(auto entries,
                            FromArrow(place.system->GetFileInfo(selector)));
  std::ranges::sort(entries, arrow::fs::FileInfo::ByPath());

  const std::string_view folder = WithoutQuery(uri);
  std::vector<std::string> files;
  for (const arrow::fs::FileInfo& entry : entries) {
    const std::vector<std::string> names = absl::StrSplit(
        entry.path().substr(selector.base_dir.size()), '/', absl::SkipEmpty());
    if (!entry.IsFile() || std::ranges::any_of(names, IsHidden)) continue;
    std::string& file = files.emplace_back(absl::StripSuffix(folder, "/"));
    for (const std::string& name : names)
      absl::StrAppend(&file, "/", arrow::util::UriEscape(name));
    file += uri.substr(folder.size());
  }
  return files;
}

absl::StatusOr<std::vector<std::string>> List(const std::string& location) {
  if (!IsUri(location)) return ListLocal(location);
  PENSTOCK_ASSIGN_OR_RETURN(const Place place, Locate(location));
  return place.IsLocal() ? ListLocal(place.path) : ListRemote(location, place);
}

}  // namespace

absl::Status CheckDistinct(const std::vector<std::string>& files) {
  std::map<std::string, std::string_view> names;
  for (const std::string& file : files) {
    std::error_code error;
    const fs::path real = IsUri(file) ? fs::path() : fs::canonical(file, error);
    const auto [other, is_new] =
        names.emplace(real.empty() ? file : real.string(), file);
    if (is_new) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(file,
                     other->second == file
                         ? ""
                         : absl::StrCat(", which is also ", other->second, ","),
                     " would be read twice"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> FilesAt(const std::string& location) {
  auto files = List(location);
  if (!files.ok()) return At(location, files.status());
  if (files->empty())
    return At(location, absl::NotFoundError("the folder has no data files"));
  return files;
}

absl::StatusOr<std::string> VersionOf(const std::string& file) {
  const absl::StatusOr<Place> place = Locate(file);
  if (!place.ok()) return At(file, place.status());
  const auto info = FromArrow(place->system->GetFileInfo(place->path));
  if (!info.ok()) return At(file, info.status());
  if (!info->IsFile())
    return At(file, absl::NotFoundError("there is no such file or folder"));
  std::string version =
      absl::StrCat(info->size(), "@", info->mtime().time_since_epoch().count());
  // A copy can keep the time of the last write, but not that of the last
  // change.
  if (struct stat facts = {};
      place->IsLocal() && stat(place->path.c_str(), &facts) == 0) {
    absl::StrAppend(&version, "@", facts.st_ctim.tv_sec, ".",
                    facts.st_ctim.tv_nsec);
  }
  return version;
}

}  // namespace penstock::analysis::internal
