// Reads a pipeline or a component from a file that may be an archive.

#ifndef PENSTOCK_COMPILER_IR_ARCHIVE_H_
#define PENSTOCK_COMPILER_IR_ARCHIVE_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/sdk/base/files.h"

namespace penstock::ir {

inline constexpr int kMaxArchiveEntries = 10'000;

// Returns the text of the file. If it is a zip, tar or gzip file, whatever its
// name, returns the text of the spec in it: its pipeline.yaml, or else its
// component.yaml, or else its only YAML or JSON file. Nothing is written to
// disk. `max_bytes` limits both the file and all that it unpacks to.
absl::StatusOr<std::string> ReadMaybeArchived(
    const std::string& path,
    size_t max_bytes = penstock::internal::kMaxFileBytes);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_ARCHIVE_H_
