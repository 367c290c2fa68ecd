// The bearer token: where it comes from, and keeping it out of messages.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_TOKEN_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_TOKEN_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "penstock/runtime/client/client.h"

namespace penstock::client::internal {

// Returns the current token, ready for an HTTP header, or an empty string if
// the options give none.
absl::StatusOr<std::string> CurrentToken(const Options& options);

// Makes a server's text safe to print: one line of bounded length, with no
// control characters and without the token, which some servers echo.
std::string Redacted(std::string_view text, std::string_view token);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_TOKEN_H_
