#include "penstock/runtime/client/registry/reference.h"

#include "absl/strings/match.h"
#include "re2/re2.h"

namespace penstock::client {

std::optional<ImageReference> ImageReference::Parse(std::string_view text) {
  static const LazyRE2 kReference = {
      R"((?:(localhost|[\w-]+(?:\.[\w-]+)+|[\w.-]+:\d+)/)?)"
      R"(([a-z0-9][a-z0-9._-]*(?:/[a-z0-9][a-z0-9._-]*)*))"
      R"((?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?)"};
  ImageReference image;
  if (!RE2::FullMatch(text, *kReference, &image.host, &image.path, &image.tag,
                      &image.digest)) {
    return std::nullopt;
  }
  image.host = CanonicalHost(image.host.empty() ? kDockerHub : image.host);
  if (image.host == kDockerHub && !absl::StrContains(image.path, '/')) {
    image.path.insert(0, "library/");
  }
  if (image.tag.empty()) image.tag = "latest";
  return image;
}

std::string CanonicalHost(std::string_view host) {
  const bool is_hub =
      host == "index.docker.io" || host == "registry-1.docker.io";
  return std::string(is_hub ? kDockerHub : host);
}

}  // namespace penstock::client
