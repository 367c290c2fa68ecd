// Gets an access token for Google Cloud Storage, from a variable or from the
// file of Google's "application default credentials".

#ifndef PENSTOCK_RUNTIME_CLIENT_OBJECTS_GOOGLE_LOGIN_H_
#define PENSTOCK_RUNTIME_CLIENT_OBJECTS_GOOGLE_LOGIN_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/client/transport/transport.h"

namespace penstock::client::objects {

class GoogleLogin {
 public:
  // Whether the user has a login. It sends nothing.
  static bool Exists();

  // Returns a token, which it renews as needed, or an empty string if there is
  // no login. The file must be a user's or a service account's.
  absl::StatusOr<std::string> Token(transport::Transport& transport);

 private:
  std::string token_;
  absl::Time renewal_ = absl::InfinitePast();
};

}  // namespace penstock::client::objects

#endif  // PENSTOCK_RUNTIME_CLIENT_OBJECTS_GOOGLE_LOGIN_H_
