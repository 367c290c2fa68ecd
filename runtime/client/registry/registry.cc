#include "penstock/runtime/client/registry/registry.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/sha256.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client {
namespace {

using transport::Answer;
using transport::Encode;
using transport::Url;

constexpr int kMaxRedirects = 5;

// Returns the value of `name` in a challenge such as `Bearer realm="..."`.
std::string ChallengeField(const std::string& challenge,
                           std::string_view name) {
  std::string quoted;
  std::string bare;
  RE2::PartialMatch(
      challenge,
      absl::StrCat(R"((?i)[ ,])", name, R"x(=(?:"([^"]*)"|([^ ,]*)))x"),
      &quoted, &bare);
  return quoted + bare;
}

// Returns the string at a JSON pointer in an answer, or an empty one.
std::string TextAt(const Answer& answer, const char* pointer) {
  const nlohmann::json body =
      nlohmann::json::parse(answer.body, nullptr, false);
  const nlohmann::json::json_pointer place(pointer);
  return body.contains(place) && body.at(place).is_string()
             ? body.at(place).get<std::string>()
             : "";
}

std::string BasicToken(const RegistryLogin& login) {
  return absl::Base64Escape(login.user + ":" + login.secret);
}

std::string WithQuery(const std::string& url, std::string_view query) {
  return absl::StrCat(url, absl::StrContains(url, '?') ? "&" : "?", query);
}

}  // namespace

bool MayShareLogin(const Url& registry, const Url& service) {
  if (service.host == registry.host) {
    return service.is_secure || !registry.is_secure;
  }
  // The domain of registry.gitlab.com is gitlab.com, and that of quay.io is
  // quay.io. An address has none.
  std::string domain;
  return service.is_secure &&
         RE2::FullMatch(registry.host,
                        R"((?:[\w-]+\.)?((?:[\w-]+\.)+[a-z][\w-]*))",
                        &domain) &&
         ("." + service.host).ends_with("." + domain);
}

Repository::Repository(ImageReference image, Url root,
                       transport::Transport transport)
    : image_(std::move(image)),
      root_(std::move(root)),
      transport_(std::move(transport)) {}

absl::StatusOr<Repository> Repository::Connect(const ImageReference& image,
                                               const RegistryOptions& options) {
  const std::string rest = absl::StrCat(
      "://", image.host == kDockerHub ? "registry-1.docker.io" : image.host,
      "/v2/");
  PENSTOCK_ASSIGN_OR_RETURN(Url plain, transport::ParseUrl("http" + rest));
  PENSTOCK_ASSIGN_OR_RETURN(Url secure, transport::ParseUrl("https" + rest));
  transport::Transport transport(options.transport);
  if (options.plain_http || plain.is_loopback) {
    const absl::StatusOr<Answer> answer = transport.Send({.url = plain.text});
    // A server that speaks TLS answers plain HTTP with 400, or hangs up.
    if (answer.ok() && answer->status != 400) {
      return Repository(image, std::move(plain), std::move(transport));
    }
  }
  PENSTOCK_RETURN_IF_ERROR(transport.Send({.url = secure.text}).status());
  return Repository(image, std::move(secure), std::move(transport));
}

absl::StatusOr<std::string> Repository::Resolve(
    const std::string& tag_or_digest) {
  // Docker Hub counts a GET against its limit on pulls, and a HEAD not.
  transport::Call call = {
      .method = "HEAD",
      .url = UrlOf("manifests", tag_or_digest),
      .headers = {"Accept: application/vnd.oci.image.index.v1+json, "
                  "application/vnd.oci.image.manifest.v1+json, "
                  "application/vnd.docker.distribution.manifest.list.v2+json, "
                  "application/vnd.docker.distribution.manifest.v2+json"}};
  PENSTOCK_ASSIGN_OR_RETURN(const Answer head, Send(call));
  const std::string digest = head.Header("docker-content-digest");
  if (RE2::FullMatch(digest, "sha256:[0-9a-f]{64}")) return digest;
  call.method = "GET";
  PENSTOCK_ASSIGN_OR_RETURN(const Answer manifest, Send(call));
  // A proxy may answer with a page of its own.
  if (!absl::StrContains(manifest.body, "\"schemaVersion\"")) {
    return absl::UnknownError(image_.host + " answers with no manifest");
  }
  return "sha256:" + penstock::internal::Sha256(manifest.body);
}

absl::StatusOr<bool> Repository::PushBlob(const std::string& digest,
                                          std::string_view bytes) {
  actions_ = "pull,push";
  const absl::Status known =
      Send({.method = "HEAD", .url = UrlOf("blobs", digest)}).status();
  if (known.ok()) return false;
  if (absl::IsUnavailable(known)) return known;
  // If the HEAD was refused, so is this, and its answer has the reason.
  const std::string uploads = UrlOf("blobs", "uploads/");
  PENSTOCK_ASSIGN_OR_RETURN(
      const Answer begun,
      Send({.method = "POST", .url = uploads, .headers = {"Content-Type:"}}));
  PENSTOCK_ASSIGN_OR_RETURN(const Url upload,
                            Follow(begun.Header("location"), uploads));
  PENSTOCK_RETURN_IF_ERROR(
      Send({.method = "PUT",
            .url = WithQuery(upload.text, "digest=" + Encode(digest)),
            .headers = {"Content-Type: application/octet-stream"},
            .body = bytes})
          .status());
  return true;
}

absl::Status Repository::PushManifest(const std::string& tag,
                                      const std::string& media_type,
                                      std::string_view manifest) {
  actions_ = "pull,push";
  return Send({.method = "PUT",
               .url = UrlOf("manifests", tag),
               .headers = {"Content-Type: " + media_type},
               .body = manifest})
      .status();
}

std::string Repository::UrlOf(std::string_view kind,
                              std::string_view name) const {
  return absl::StrCat(root_.text, image_.path, "/", kind, "/", name);
}

absl::StatusOr<Answer> Repository::Send(transport::Call call) {
  const std::vector<std::string> headers = call.headers;
  bool has_signed_in = false;
  for (int redirects = 0; redirects <= kMaxRedirects;) {
    PENSTOCK_ASSIGN_OR_RETURN(const Url url, transport::ParseUrl(call.url));
    // Registries keep their blobs on other hosts, which get no token.
    const bool is_registry = url.origin == root_.origin;
    call.headers = headers;
    if (is_registry && !authorization_.empty()) {
      call.headers.push_back("Authorization: " + authorization_);
    }
    PENSTOCK_ASSIGN_OR_RETURN(Answer answer, transport_.Send(call));
    if (answer.ok()) return answer;
    if (answer.status / 100 == 3) {
      PENSTOCK_ASSIGN_OR_RETURN(const Url next,
                                Follow(answer.Header("location"), call.url));
      call.url = next.text;
      ++redirects;
    } else if (answer.status == 401 && is_registry && !has_signed_in) {
      PENSTOCK_RETURN_IF_ERROR(SignIn(answer.Header("www-authenticate")));
      has_signed_in = true;
    } else {
      return Refusal(answer);
    }
  }
  return absl::UnknownError(image_.host + " redirects without end");
}

absl::StatusOr<Url> Repository::Follow(const std::string& location,
                                       const std::string& from) const {
  absl::StatusOr<Url> url = transport::ParseUrl(location, from);
  if (!location.empty() && url.ok() &&
      (url->is_secure || (!root_.is_secure && url->host == root_.host))) {
    return url;
  }
  return absl::FailedPreconditionError(
      absl::StrCat(image_.host, " refers to ",
                   url.ok() && !location.empty() ? url->origin : "an address",
                   ", which is not an https URL"));
}

absl::Status Repository::SignIn(const std::string& challenge) {
  if (!login_) {
    PENSTOCK_ASSIGN_OR_RETURN(login_, FindRegistryLogin(image_));
    if (login_->exists()) secrets_ = {BasicToken(*login_), login_->secret};
  }
  if (RE2::PartialMatch(challenge, R"((?i)(^|, *)Bearer )")) {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string token, AskForToken(challenge));
    secrets_.push_back(token);
    authorization_ = "Bearer " + token;
  } else if (login_->exists()) {
    authorization_ = "Basic " + BasicToken(*login_);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Repository::AskForToken(
    const std::string& challenge) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const Url service,
      Follow(ChallengeField(challenge, "realm"), root_.text));
  std::string query = absl::StrCat(
      "service=", Encode(ChallengeField(challenge, "service")), "&scope=",
      Encode(absl::StrCat("repository:", image_.path, ":", actions_)));
  transport::Call call = {.url = WithQuery(service.text, query)};
  if (login_->exists()) {
    if (!MayShareLogin(root_, service)) {
      withheld_from_ = service.host;
    } else if (login_->user.empty()) {
      absl::StrAppend(
          &query, "&client_id=penstock&grant_type=refresh_token&refresh_token=",
          Encode(login_->secret));
      call = {.method = "POST", .url = service.text, .body = query};
    } else {
      call.headers = {"Authorization: Basic " + BasicToken(*login_)};
    }
  }
  PENSTOCK_ASSIGN_OR_RETURN(const Answer answer, transport_.Send(call));
  std::string token = TextAt(answer, "/token");
  if (token.empty()) token = TextAt(answer, "/access_token");
  if (answer.ok() && !token.empty()) return token;
  return Refusal(answer);
}

absl::Status Repository::Refusal(const Answer& answer) const {
  std::string message = absl::StrCat(image_.host, " answers ", answer.status);
  const std::string cause = TextAt(answer, "/errors/0/message");
  if (!cause.empty()) {
    absl::StrAppend(&message, ": ", transport::Excerpt(cause, secrets_));
  }
  if (answer.status != 401 && answer.status != 403) {
    return answer.Refusal(message);
  }
  if (!withheld_from_.empty()) {
    absl::StrAppend(&message, "; its token service, ", withheld_from_,
                    ", is in another domain and did not get the login");
  } else if (login_ && login_->exists()) {
    absl::StrAppend(&message, "; the saved login is wrong, or lacks the right");
  } else {
    absl::StrAppend(&message, "; run `docker login ", image_.host,
                    "` or `podman login ", image_.host, "`");
  }
  return answer.Refusal(message);
}

}  // namespace penstock::client
