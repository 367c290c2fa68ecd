// Calls to the REST API: what an answer means, and when to try again.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_API_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_API_H_

#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nlohmann/json_fwd.hpp"
#include "penstock/runtime/client/client.h"
#include "penstock/runtime/client/internal/http.h"

namespace penstock::client::internal {

class Api {
 public:
  // A Reader takes the JSON object of a successful answer, and fails if that is
  // ill-formed.
  using Reader = absl::FunctionRef<absl::Status(const nlohmann::json&)>;

  // A RawReader does the same for an answer that need not be JSON.
  using RawReader = absl::FunctionRef<absl::Status(const Response&)>;

  static absl::StatusOr<Api> Create(Options options);

  const Options& options() const { return options_; }

  std::string UrlOf(const Request& request) const {
    return http_.UrlOf(request);
  }

  // Repeats a request with Effect::kOnce only if it is sure to have had no
  // effect. Gives kUnknown if, and only if, a change may have been made.
  absl::Status Call(const Request& request, Reader read);
  absl::Status Call(const Request& request);
  absl::Status CallRaw(const Request& request, RawReader read);

  // Waits before a request is tried again. The first retry has the number 0.
  void Pause(int retry) const;

 private:
  Api(Options options, Http http)
      : options_(std::move(options)), http_(std::move(http)) {}

  Options options_;
  Http http_;
};

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_API_H_
