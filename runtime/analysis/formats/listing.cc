#include "penstock/runtime/analysis/formats/listing.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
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

using Names = std::span<const std::string>;

// Whether the name is of something that writers leave beside their data. As in
// Spark, a folder such as "_key=1" is data.
bool IsHidden(std::string_view name) {
  return name.starts_with('.') || name.ends_with("_$folder$") ||
         (name.starts_with('_') && !absl::StrContains(name, '='));
}

// Spark writes a file of no bytes for a part that has no rows.
bool IsEmptyPart(std::string_view name, uintmax_t bytes) {
  return bytes == 0 && name.starts_with("part-");
}

// A folder, and the parts of a pattern for what is wanted below it.
struct Search {
  std::string folder;
  std::vector<std::string> pattern;
};

// Whether the first of `names` match all of `pattern`. If `names` lead to a
// folder, it is enough that something in that folder could match.
bool Matches(Names pattern, Names names, bool is_folder) {
  if (pattern.empty()) return true;
  if (names.empty()) return is_folder;
  if (pattern.front() == "**") {
    return Matches(pattern.subspan(1), names, is_folder) ||
           Matches(pattern, names.subspan(1), is_folder);
  }
  return fnmatch(pattern.front().c_str(), names.front().c_str(), 0) == 0 &&
         Matches(pattern.subspan(1), names.subspan(1), is_folder);
}

// Splits "logs/day=*/a.csv" into "logs/" and {"day=*", "a.csv"}. A location
// with no wildcard gives nothing.
std::optional<Search> AsPattern(const std::string& location) {
  const std::string_view path = WithoutQuery(location);
  // The host of a URI has no wildcards, though it may have brackets.
  const size_t start = IsUri(path) ? path.find('/', path.find("://") + 3) : 0;
  const size_t wildcard = path.find_first_of("*?[", start);
  if (wildcard == std::string_view::npos) return std::nullopt;
  const size_t slash = path.rfind('/', wildcard);
  const size_t cut = slash == std::string_view::npos ? 0 : slash + 1;
  Search search = {absl::StrCat(cut == 0 ? "." : path.substr(0, cut),
                                location.substr(path.size())),
                   absl::StrSplit(path.substr(cut), '/', absl::SkipEmpty())};
  if (IsUri(path)) {
    for (std::string& part : search.pattern)
      part = arrow::util::UriUnescape(part);
  }
  return search;
}

bool Exists(const std::string& location) {
  const absl::StatusOr<Place> place = Locate(location);
  if (!place.ok()) return false;
  const auto info = place->system->GetFileInfo(place->path);
  return info.ok() && info->type() != arrow::fs::FileType::NotFound;
}

// Arrow's listing would leave out a broken link without a word.
absl::StatusOr<std::vector<ListedFile>> ListLocal(const std::string& path,
                                                  Names pattern) {
  std::error_code error;
  if (pattern.empty() && !fs::is_directory(path, error))
    return std::vector{ListedFile{path}};
  std::vector<ListedFile> files;
  std::vector<std::string> names;
  for (fs::recursive_directory_iterator
           entry(path, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    names.resize(entry.depth());
    names.push_back(entry->path().filename());
    // One that cannot be examined stays, so that reading it says why.
    std::error_code unknown;
    const bool is_folder = entry->is_directory(unknown);
    if (IsHidden(names.back()) || !Matches(pattern, names, is_folder)) {
      entry.disable_recursion_pending();
    } else if (!is_folder &&
               !IsEmptyPart(names.back(), entry->file_size(unknown))) {
      files.push_back({entry->path(), entry.depth()});
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot list it");
  std::ranges::sort(files, {}, &ListedFile::path);
  PENSTOCK_RETURN_IF_ERROR(CheckDistinct(files));
  return files;
}

absl::StatusOr<std::vector<ListedFile>> ListRemote(const std::string& uri,
                                                   const Place& place,
                                                   Names pattern) {
  PENSTOCK_ASSIGN_OR_RETURN(const arrow::fs::FileInfo top,
                            FromArrow(place.system->GetFileInfo(place.path)));
  if (pattern.empty() && !top.IsDirectory())
    return std::vector{ListedFile{uri}};
  arrow::fs::FileSelector selector;
  selector.base_dir = absl::StripSuffix(place.path, "/");
  selector.recursive = true;
  PENSTOCK_ASSIGN_OR_RETURN(auto entries,
                            FromArrow(place.system->GetFileInfo(selector)));
  std::ranges::sort(entries, arrow::fs::FileInfo::ByPath());

  const std::string_view folder = WithoutQuery(uri);
  std::vector<ListedFile> files;
  for (const arrow::fs::FileInfo& entry : entries) {
    const std::vector<std::string> names = absl::StrSplit(
        entry.path().substr(selector.base_dir.size()), '/', absl::SkipEmpty());
    const bool is_data = entry.IsFile() &&
                         std::ranges::none_of(names, IsHidden) &&
                         !IsEmptyPart(entry.base_name(), entry.size());
    if (!is_data || !Matches(pattern, names, /*is_folder=*/false)) continue;
    std::string file(absl::StripSuffix(folder, "/"));
    for (const std::string& name : names)
      absl::StrAppend(&file, "/", arrow::util::UriEscape(name));
    files.push_back(
        {file + uri.substr(folder.size()), static_cast<int>(names.size()) - 1});
  }
  return files;
}

absl::StatusOr<std::vector<ListedFile>> List(const Search& search) {
  if (!IsUri(search.folder)) return ListLocal(search.folder, search.pattern);
  PENSTOCK_ASSIGN_OR_RETURN(const Place place, Locate(search.folder));
  return place.IsLocal() ? ListLocal(place.path, search.pattern)
                         : ListRemote(search.folder, place, search.pattern);
}

}  // namespace

absl::Status CheckDistinct(const std::vector<ListedFile>& files) {
  std::map<std::string, std::string_view> names;
  for (const ListedFile& listed : files) {
    const std::string& file = listed.path;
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

absl::StatusOr<std::vector<ListedFile>> FilesAt(const std::string& location) {
  std::optional<Search> search = AsPattern(location);
  if (!search || Exists(location)) search = Search{location};
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<ListedFile> files, List(*search));
  if (!files.empty()) return files;
  return absl::NotFoundError(search->pattern.empty()
                                 ? "the folder has no data files"
                                 : "the pattern matches no data files");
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
