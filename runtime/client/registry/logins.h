// Finds the login that `docker login` or `podman login` saved for a registry.

#ifndef PENSTOCK_RUNTIME_CLIENT_REGISTRY_LOGINS_H_
#define PENSTOCK_RUNTIME_CLIENT_REGISTRY_LOGINS_H_

#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/client/registry/reference.h"

namespace penstock::client {

struct RegistryLogin {
  // With a secret and no user, the secret is an OAuth refresh token, which
  // Docker calls an identity token.
  std::string user;
  std::string secret;

  bool exists() const { return !secret.empty(); }
};

// Reads Podman's files and then Docker's, and starts the credential helper that
// one of them names. Having no login is no error.
absl::StatusOr<RegistryLogin> FindRegistryLogin(const ImageReference& image);

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_REGISTRY_LOGINS_H_
