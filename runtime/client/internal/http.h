// One HTTP exchange at a time, on libcurl.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_HTTP_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_HTTP_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/client/client.h"

namespace penstock::client::internal {

enum class Effect {
  kNone,        // Only reads.
  kRepeatable,  // Twice does what once does.
  kOnce,        // Must not arrive twice.
};

struct Request {
  std::string method = "GET";
  std::string path = {};   // After the base URL.
  std::string query = {};  // Encoded, without the `?`.
  Effect effect = Effect::kNone;
  // A request's body is JSON or a YAML file to upload, and never both.
  std::string json = {};
  std::string file = {};
};

struct Response {
  // This is an error if no whole answer came. Another try may cure kUnavailable
  // and kDeadlineExceeded.
  absl::Status failure;
  bool sent = false;  // Whether any of the request may have arrived.
  int status = 0;
  std::string content_type;
  std::string location;  // Of a redirect, which is never followed.
  std::string body;
};

// Percent-encodes all but letters, digits and `-._~`.
std::string Escape(std::string_view text);

class Http {
 public:
  // Checks the options that concern HTTP: the host, TLS and the limits.
  static absl::StatusOr<Http> Create(const Options& options);

  // Returns the API's URL, which ends in `/apis/v2beta1`.
  const std::string& base_url() const { return base_url_; }

  Response Send(const Request& request, const std::string& token);

 private:
  struct Close {
    void operator()(void* curl) const;
  };

  Http() = default;

  Options options_;
  std::string base_url_;
  std::unique_ptr<void, Close> curl_;
};

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_HTTP_H_
