// The data files at a path or a URI.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_LISTING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_LISTING_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::analysis::internal {

inline bool IsUri(std::string_view path) {
  return path.find("://") != std::string_view::npos;
}

struct ListedFile {
  std::string path;
  // The number of folders between the listed location and the file. For a
  // pattern, they count from its first part that has a wildcard.
  int depth = 0;
};

// Returns `location` itself if it is a file. For a folder it returns the files
// below it in the order of their paths, leaving out markers such as _SUCCESS. A
// location that does not exist and has wildcards is a pattern, and gives the
// files that match it or lie in a folder that does. Finding no file is an
// error. Errors do not name the location.
absl::StatusOr<std::vector<ListedFile>> FilesAt(const std::string& location);

// A file's size and time of change. Unlike a Stamp, it is the same on every
// machine that sees the file. Errors name it.
absl::StatusOr<std::string> VersionOf(const std::string& file);

// Fails if two of the names, through links or not, are of one file.
absl::Status CheckDistinct(const std::vector<ListedFile>& files);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_LISTING_H_
