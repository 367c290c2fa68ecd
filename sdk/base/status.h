// Makes errors, and returns them early from functions that give an absl::Status
// or absl::StatusOr.

#ifndef PENSTOCK_SDK_BASE_STATUS_H_
#define PENSTOCK_SDK_BASE_STATUS_H_

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace penstock::internal {

// Returns an InvalidArgument error whose message is the parts, joined.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Returns `status`, with "place: " before its message if it is an error.
inline absl::Status At(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::Status(status.code(),
                      absl::StrCat(place, ": ", status.message()));
}

}  // namespace penstock::internal

#define PENSTOCK_RETURN_IF_ERROR(expression)                    \
  do {                                                          \
    if (::absl::Status failure = (expression); !failure.ok()) { \
      return failure;                                           \
    }                                                           \
  } while (false)

#define PENSTOCK_ASSIGN_OR_RETURN(target, ...) \
  PENSTOCK_ASSIGN_OR_RETURN_AT(__LINE__, target, __VA_ARGS__)
#define PENSTOCK_ASSIGN_OR_RETURN_AT(line, target, ...) \
  PENSTOCK_ASSIGN_OR_RETURN_NAMED(line, target, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define PENSTOCK_ASSIGN_OR_RETURN_NAMED(line, target, ...)           \
  auto result_##line = (__VA_ARGS__);                                \
  if (!result_##line.ok()) return std::move(result_##line).status(); \
  target = *std::move(result_##line)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // PENSTOCK_SDK_BASE_STATUS_H_
