// The bearer token and the session cookie: where they come from, and keeping
// them out of messages.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_CREDENTIALS_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_CREDENTIALS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "penstock/runtime/client/client.h"

namespace penstock::client::internal {

// Each is ready for an HTTP header, or empty if the options give none.
struct Credentials {
  std::string token = {};
  std::string cookie = {};

  bool operator==(const Credentials&) const = default;
};

// Reads the files that the options name, so the result may change with time.
absl::StatusOr<Credentials> CurrentCredentials(const Options& options);

// Makes a server's text safe to print: one line of bounded length, with no
// control characters and without the credentials, which some servers echo.
std::string Redacted(std::string_view text, const Credentials& credentials);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_CREDENTIALS_H_
