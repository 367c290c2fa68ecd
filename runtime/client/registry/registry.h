// Looks up and pushes images, by the OCI distribution protocol.
//
//   auto image = ImageReference::Parse("registry.example/team/sweep:v1");
//   auto repository = Repository::Connect(*image, {});
//   absl::StatusOr<std::string> digest = repository->Resolve(image->tag);
//
// A login is looked for only when the registry asks for one. It goes to that
// registry, or to the token service that the registry names in its own domain,
// as registry-1.docker.io names auth.docker.io. No message shows it.

#ifndef PENSTOCK_RUNTIME_CLIENT_REGISTRY_REGISTRY_H_
#define PENSTOCK_RUNTIME_CLIENT_REGISTRY_REGISTRY_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/client/registry/logins.h"
#include "penstock/runtime/client/registry/reference.h"
#include "penstock/runtime/client/transport/transport.h"

namespace penstock::client {

struct RegistryOptions {
  // Whether to use plain HTTP. On the loopback, that is found out.
  bool plain_http = false;
  transport::Settings transport = {};
};

// Whether a login for `registry` may be sent to the token service `service`.
bool MayShareLogin(const transport::Url& registry,
                   const transport::Url& service);

// One repository of a registry. Use it from one thread at a time.
class Repository {
 public:
  // Gives kUnavailable if the registry does not answer.
  static absl::StatusOr<Repository> Connect(const ImageReference& image,
                                            const RegistryOptions& options);

  // Returns the digest of what a tag or a digest names, which may be an index
  // of images for several processors. Gives kNotFound if there is none.
  absl::StatusOr<std::string> Resolve(const std::string& tag_or_digest);

  // Sends a layer or a configuration, unless the repository has it. Returns
  // whether it was sent.
  absl::StatusOr<bool> PushBlob(const std::string& digest,
                                std::string_view bytes);

  // Makes an image of blobs that were pushed.
  absl::Status PushManifest(const std::string& tag,
                            const std::string& media_type,
                            std::string_view manifest);

 private:
  Repository(ImageReference image, transport::Url root,
             transport::Transport transport);

  std::string UrlOf(std::string_view kind, std::string_view name) const;
  // Answers a challenge and follows redirects. Any other answer but a success
  // is an error.
  absl::StatusOr<transport::Answer> Send(transport::Call call);
  // Returns the URL that the registry sends the client on to.
  absl::StatusOr<transport::Url> Follow(const std::string& location,
                                        const std::string& from) const;
  absl::Status SignIn(const std::string& challenge);
  absl::StatusOr<std::string> AskForToken(const std::string& challenge);
  absl::Status Refusal(const transport::Answer& answer) const;

  ImageReference image_;
  transport::Url root_;
  transport::Transport transport_;
  // The rights to ask a token service for.
  std::string actions_ = "pull";
  std::optional<RegistryLogin> login_;
  // The token service that did not get the login, if there is one.
  std::string withheld_from_;
  // The value of the Authorization header.
  std::string authorization_;
  std::vector<std::string> secrets_;
};

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_REGISTRY_REGISTRY_H_
