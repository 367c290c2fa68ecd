#include "penstock/runtime/analysis/formats/place.h"

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/filesystem/filesystem.h"
#include "arrow/filesystem/localfs.h"
#include "arrow/filesystem/s3fs.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/listing.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Arrow starts its S3 client on first use, and a program that ends without
// stopping it may crash.
void StopS3AtExit() {
  static std::once_flag once;
  if (!arrow::fs::IsS3Initialized()) return;
  std::call_once(once, [] {
    std::atexit(
        [] { FromArrow(arrow::fs::EnsureS3Finalized()).IgnoreError(); });
  });
}

}  // namespace

bool Place::IsLocal() const { return system->type_name() == "local"; }

absl::StatusOr<Place> Locate(const std::string& path) {
  Place place;
  if (IsUri(path)) {
    auto system = FromArrow(arrow::fs::FileSystemFromUri(path, &place.path));
    StopS3AtExit();
    PENSTOCK_ASSIGN_OR_RETURN(place.system, system);
    return place;
  }
  // Arrow would take "a:b.csv" for a URI.
  std::error_code error;
  place.path = std::filesystem::absolute(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "it is not a path");
  place.system = std::make_shared<arrow::fs::LocalFileSystem>();
  return place;
}

std::string LocalPath(const std::string& path) {
  if (!path.starts_with("file://")) return path;
  return arrow::fs::LocalFileSystem().PathFromUri(path).ValueOr(path);
}

std::string_view WithoutQuery(std::string_view path) {
  return IsUri(path) ? path.substr(0, path.find('?')) : path;
}

}  // namespace penstock::analysis::internal
