// Sends a request of the S3 protocol, which Google's XML API also speaks, to
// the right endpoint with the right login.

#ifndef PENSTOCK_RUNTIME_CLIENT_OBJECTS_SESSION_H_
#define PENSTOCK_RUNTIME_CLIENT_OBJECTS_SESSION_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/client/objects/google_login.h"
#include "penstock/runtime/client/transport/transport.h"

namespace penstock::client::objects {

struct Address {
  std::string scheme;  // s3, minio or gs.
  std::string bucket;
  std::string key;
};

// All that follows the bucket is the key, with no escapes.
absl::StatusOr<Address> ParseAddress(std::string_view uri);

// Returns what is inside each element called `name`. The protocol's elements
// have no attributes, and none holds another of its own name.
std::vector<std::string_view> Elements(std::string_view xml,
                                       std::string_view name);
// Returns the text of the first such element, or an empty string.
std::string TextOf(std::string_view xml, std::string_view name);

class Session {
 public:
  Session(std::string endpoint, const transport::Settings& settings);

  absl::Status CheckSetUp(const Address& address) const;

  // Fills in the URL and the login of `call`. `query` is encoded and has no
  // `?`. Any answer but a success is an error.
  absl::StatusOr<transport::Answer> Send(const Address& address,
                                         const std::string& query,
                                         const transport::Call& call);

 private:
  // A call that is ready, and what a message about it may say.
  struct Prepared {
    transport::Call call;
    std::vector<std::string> secrets = {};
    // How to give a login, if there was none.
    std::string advice = {};
  };

  absl::StatusOr<Prepared> ForGoogle(const Address& address,
                                     transport::Call call);
  absl::StatusOr<Prepared> ForS3(const Address& address, transport::Call call);

  std::string endpoint_;
  transport::Transport transport_;
  GoogleLogin google_;
  // The regions that buckets have said they are in.
  std::map<std::string, std::string> regions_;
};

}  // namespace penstock::client::objects

#endif  // PENSTOCK_RUNTIME_CLIENT_OBJECTS_SESSION_H_
