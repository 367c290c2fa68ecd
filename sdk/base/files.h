// Reads and replaces whole files, with errors that name the path.

#ifndef PENSTOCK_SDK_BASE_FILES_H_
#define PENSTOCK_SDK_BASE_FILES_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock::internal {

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;

// Fails with NotFound if there is no such file, and with ResourceExhausted if
// it is longer than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::string& path,
                                     size_t max_bytes = kMaxFileBytes);

// Writes `content` beside `path` and renames it in, so that a reader sees the
// old file or the new one. Creates missing folders. Leaves nothing on failure.
absl::Status ReplaceFile(const std::string& path, std::string_view content);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_FILES_H_
