// HTTP for bodies of any size, on libcurl. It follows no redirect, so the
// caller decides which hosts see a login.

#ifndef PENSTOCK_RUNTIME_CLIENT_TRANSPORT_TRANSPORT_H_
#define PENSTOCK_RUNTIME_CLIENT_TRANSPORT_TRANSPORT_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace penstock::client::transport {

struct Settings {
  // PEM certificates to trust in place of the system's.
  std::string ca_file = {};
  // A call fails when nothing has moved for this long.
  absl::Duration timeout = absl::Seconds(60);
  // A call that gets no answer, or finds the server busy, is tried up to this
  // many more times. The delay doubles each time.
  int retries = 3;
  absl::Duration retry_delay = absl::Milliseconds(250);
  // If set, this is asked at least once a second during a transfer, which fails
  // when it returns true.
  std::function<bool()> is_out_of_time = {};
};

// Takes the next piece of a body. An error ends the transfer.
using Sink = std::function<absl::Status(std::string_view piece)>;

// What a request to S3 is signed with.
struct Signer {
  std::string region;
  std::string key_id;
  std::string secret;
};

// One request, which must be safe to repeat.
struct Call {
  std::string method = "GET";
  std::string url = {};
  std::vector<std::string> headers = {};  // Each is "Name: value".
  std::string_view body = {};
  // If set, this gets the body of a successful answer, and each byte only once.
  Sink sink = {};
  Signer signer = {};  // With no key, the request is not signed.
};

struct Answer {
  int status = 0;
  // The names are in lower case. A repeated header's values are joined.
  std::map<std::string, std::string> headers;
  std::string body;

  bool ok() const { return status / 100 == 2; }
  // Returns an empty string if there is no such header.
  std::string Header(const std::string& name) const;
  // Returns an error with the code that the HTTP status stands for.
  absl::Status Refusal(std::string_view message) const;
};

// Keeps connections open between calls. Use it from one thread at a time.
class Transport {
 public:
  explicit Transport(Settings settings);

  // Returns the answer, whatever its status. If none comes, the error is
  // kUnavailable, or kFailedPrecondition for a certificate that is not trusted.
  absl::StatusOr<Answer> Send(const Call& call);

 private:
  Settings settings_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

struct Url {
  std::string text;
  std::string origin;  // Such as "https://registry.example:443".
  std::string host;    // In lower case, without the port.
  bool is_secure = false;
  bool is_loopback = false;
};

// Reads an http or https URL with no login in it, which may be relative to
// `base`. The error does not quote it.
absl::StatusOr<Url> ParseUrl(const std::string& text,
                             const std::string& base = "");

// Percent-encodes all but letters, digits and `-._~`, and undoes that.
std::string Encode(std::string_view text);
std::string Decode(std::string_view text);

// Makes a server's text fit for a message: one short line, without any of the
// `secrets`, which some servers echo.
std::string Excerpt(std::string_view text,
                    const std::vector<std::string>& secrets);

// Returns an environment variable, or an empty string if it is not set.
std::string Variable(const char* name);

}  // namespace penstock::client::transport

#endif  // PENSTOCK_RUNTIME_CLIENT_TRANSPORT_TRANSPORT_H_
