// Writes to a path that a user names, as with `-o`.
//
// A regular file is replaced in one step, by a new one with the same
// permissions and, where that is allowed, the same owner. A link stays, and
// what it leads to is written. A device, a pipe or an open descriptor, such as
// /dev/stdout, takes the bytes as they come. A terminal gets only text.

#ifndef PENSTOCK_SDK_BASE_OUTPUT_FILE_H_
#define PENSTOCK_SDK_BASE_OUTPUT_FILE_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace penstock::internal {

// Creates missing folders. A failure leaves a regular file as it was.
absl::Status WriteOutput(const std::string& path, std::string_view content);

// Does the same for content that `produce` passes to `append` piece by piece.
// The errors of `append` do not name the path, and those of `produce` are
// returned as they are.
using AppendFunction = std::function<absl::Status(std::string_view piece)>;
absl::Status WriteOutputInPieces(
    const std::string& path,
    const std::function<absl::Status(const AppendFunction& append)>& produce);

// Whether `path` leads to a device, a pipe or an open descriptor. The name of
// such a thing says nothing of a format.
bool IsStream(const std::string& path);

// Returns the absolute path, free of links, that writing to `path` would write.
std::string OutputPlace(const std::string& path);

// Whether writing to `output` would overwrite `other`, by whatever name or
// link. Neither needs to exist.
bool Overwrites(const std::string& output, const std::string& other);

// Fails, with both names, if writing to `output` would overwrite an input.
absl::Status CheckNotAnInput(const std::string& output,
                             const std::vector<std::string>& inputs);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_OUTPUT_FILE_H_
