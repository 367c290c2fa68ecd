// One HTTP exchange at a time, on libcurl.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_HTTP_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_HTTP_H_

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/client/client.h"
#include "penstock/runtime/client/internal/credentials.h"

namespace penstock::client::internal {

enum class Effect {
  kNone,        // Only reads.
  kRepeatable,  // Twice does what once does.
  kOnce,        // Must not arrive twice.
};

// What a request's path follows. With the host https://kfp.example/pipeline:
enum class Base {
  kApi,     // https://kfp.example/pipeline/apis/v2beta1
  kHost,    // https://kfp.example/pipeline
  kOrigin,  // https://kfp.example
};

// What a request's `body` is.
enum class Protocol { kJson, kGrpc, kGrpcWeb };

struct Request {
  std::string method = "GET";
  Base base = Base::kApi;
  std::string path = {};
  std::string query = {};  // Encoded, without the `?`.
  Effect effect = Effect::kNone;
  Protocol protocol = Protocol::kJson;
  // A request has a body or a YAML file to upload, and never both.
  std::string body = {};
  std::string file = {};
  // The answer may be this long, even if the options allow less.
  std::size_t max_bytes = 0;
  // If this is set, the body of an answer with status 200 goes to a file of
  // this name. It may be of any length, and take any time while it keeps
  // coming.
  std::string save_as = {};
};

struct Response {
  // This is an error if no whole answer came. Another try may cure kUnavailable
  // and kDeadlineExceeded.
  absl::Status failure;
  bool sent = false;  // Whether any of the request may have arrived.
  int status = 0;
  std::string content_type;
  std::string location;  // Of a redirect, which is never followed.
  // The headers and the trailers, by their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
};

// Percent-encodes all but letters, digits and `-._~`.
std::string Escape(std::string_view text);

// Adds a line such as "Content-Type: text/plain" to `headers`.
void AddHeader(std::string_view line,
               std::map<std::string, std::string>& headers);

class Http {
 public:
  // Checks the options that concern HTTP: the host, TLS and the limits.
  static absl::StatusOr<Http> Create(const Options& options);

  // Returns the URL of the request, without its query.
  std::string UrlOf(const Request& request) const;

  Response Send(const Request& request, const Credentials& credentials);

 private:
  struct Close {
    void operator()(void* curl) const;
  };

  Http() = default;

  Options options_;
  std::string host_url_;
  std::unique_ptr<void, Close> curl_;
};

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_HTTP_H_
