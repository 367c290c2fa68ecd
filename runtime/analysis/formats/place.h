// Finds the file system of a path or a URI.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PLACE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PLACE_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "arrow/filesystem/type_fwd.h"

namespace penstock::analysis::internal {

struct Place {
  std::shared_ptr<arrow::fs::FileSystem> system;
  // The path within `system`.
  std::string path;

  bool IsLocal() const;
};

absl::StatusOr<Place> Locate(const std::string& path);

// Returns a URI without the options after its '?', and a path unchanged.
std::string_view WithoutQuery(std::string_view path);

// Returns the path that a file:// URI names, and anything else as it is.
std::string LocalPath(const std::string& path);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PLACE_H_
