// The name of an image, such as registry.example/team/sweep:v1.

#ifndef PENSTOCK_RUNTIME_CLIENT_REGISTRY_REFERENCE_H_
#define PENSTOCK_RUNTIME_CLIENT_REGISTRY_REFERENCE_H_

#include <optional>
#include <string>
#include <string_view>

namespace penstock::client {

inline constexpr std::string_view kDockerHub = "docker.io";

struct ImageReference {
  // Fills in what Docker does: `python` is docker.io/library/python:latest.
  // Returns nothing if `text` is not the name of an image.
  static std::optional<ImageReference> Parse(std::string_view text);

  std::string host;  // With its port, if it has one.
  std::string path;
  std::string tag;
  std::string digest;  // Empty, or "sha256:" and 64 digits.
};

// Returns kDockerHub for each of its other names, and any other host as it is.
std::string CanonicalHost(std::string_view host);

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_REGISTRY_REFERENCE_H_
