// Finds the settings that the tools of AWS use, in variables and in profiles.

#ifndef PENSTOCK_RUNTIME_CLIENT_OBJECTS_AWS_LOGIN_H_
#define PENSTOCK_RUNTIME_CLIENT_OBJECTS_AWS_LOGIN_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace penstock::client::objects {

// A member that the user has not set is empty, except for the region.
struct AwsLogin {
  std::string endpoint;
  std::string region;
  std::string key_id;
  std::string secret;
  std::string session_token;
};

// For the scheme "minio", MinIO's own variables come first.
absl::StatusOr<AwsLogin> FindAwsLogin(std::string_view scheme);

}  // namespace penstock::client::objects

#endif  // PENSTOCK_RUNTIME_CLIENT_OBJECTS_AWS_LOGIN_H_
