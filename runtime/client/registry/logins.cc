#include "penstock/runtime/client/registry/logins.h"

#include <unistd.h>

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/transport/transport.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/subprocess.h"

namespace penstock::client {
namespace {

using nlohmann::json;

std::vector<std::string> LoginFiles() {
  const auto either = [](const char* variable, const std::string& fallback) {
    const std::string value = transport::Variable(variable);
    return value.empty() ? fallback : value;
  };
  const std::string home = transport::Variable("HOME");
  const std::string runtime = transport::Variable("XDG_RUNTIME_DIR");
  return {
      either("REGISTRY_AUTH_FILE",
             runtime.empty()
                 ? absl::StrCat("/run/containers/", getuid(), "/auth.json")
                 : runtime + "/containers/auth.json"),
      either("XDG_CONFIG_HOME", home + "/.config") + "/containers/auth.json",
      either("DOCKER_CONFIG", home + "/.docker") + "/config.json"};
}

// Returns what a key of a login file covers: a host, or a host and a path.
// Docker's older keys are URLs, whose path means nothing.
std::string ScopeOf(std::string_view key) {
  const bool is_url = absl::ConsumePrefix(&key, "https://") ||
                      absl::ConsumePrefix(&key, "http://");
  const std::string_view host = key.substr(0, key.find('/'));
  return absl::StrCat(
      CanonicalHost(host),
      is_url ? "" : absl::StripSuffix(key.substr(host.size()), "/"));
}

// Returns the entry of `section` whose key covers `image` most closely, or
// null.
json EntryFor(const json& file, const char* section,
              const ImageReference& image) {
  const std::string name = absl::StrCat(image.host, "/", image.path, "/");
  const json entries = file.value(section, json::object());
  json closest;
  size_t length = 0;
  for (const auto& [key, entry] : entries.items()) {
    const std::string scope = ScopeOf(key) + "/";
    if (!name.starts_with(scope) || scope.size() <= length) continue;
    closest = entry;
    length = scope.size();
  }
  return closest;
}

absl::StatusOr<RegistryLogin> AskHelper(const std::string& helper,
                                        const std::string& host) {
  const std::string program = "docker-credential-" + helper;
  const std::string server =
      host == kDockerHub ? "https://index.docker.io/v1/" : host;
  PENSTOCK_ASSIGN_OR_RETURN(
      const penstock::internal::Captured answer,
      penstock::internal::Consult({program, "get"}, server));
  if (absl::StrContains(answer.output, "credentials not found")) {
    return RegistryLogin{};
  }
  const json fields = json::parse(answer.output, nullptr, false);
  // What it printed may hold a secret.
  if (!answer.succeeded || !fields.is_object()) {
    return absl::UnauthenticatedError(
        absl::StrCat(Quoted(program), " gives no login for ", host));
  }
  const std::string user = fields.value("Username", "");
  return RegistryLogin{user == "<token>" ? "" : user,
                       fields.value("Secret", "")};
}

absl::StatusOr<RegistryLogin> LoginIn(const json& file,
                                      const ImageReference& image) {
  const json helper = EntryFor(file, "credHelpers", image);
  if (!helper.is_null()) return AskHelper(helper, image.host);
  if (const std::string store = file.value("credsStore", ""); !store.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(RegistryLogin login,
                              AskHelper(store, image.host));
    if (login.exists()) return login;
  }
  const json entry = EntryFor(file, "auths", image);
  if (entry.is_null()) return RegistryLogin{};
  if (std::string token = entry.value("identitytoken", ""); !token.empty()) {
    return RegistryLogin{.secret = std::move(token)};
  }
  std::string pair;
  if (!absl::Base64Unescape(entry.value("auth", ""), &pair)) {
    return penstock::internal::Invalid("the 'auth' of ", image.host,
                                       " is not Base64");
  }
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(pair, absl::MaxSplits(':', 1));
  return RegistryLogin{entry.value("username", parts.first),
                       entry.value("password", parts.second)};
}

}  // namespace

absl::StatusOr<RegistryLogin> FindRegistryLogin(const ImageReference& image) {
  for (const std::string& path : LoginFiles()) {
    if (access(path.c_str(), F_OK) != 0) continue;
    PENSTOCK_ASSIGN_OR_RETURN(const std::string text,
                              penstock::internal::ReadFile(path));
    if (text.empty()) continue;
    absl::StatusOr<RegistryLogin> login;
    try {
      login = LoginIn(json::parse(text), image);
    } catch (const json::exception&) {
      // The exception quotes the file, and so perhaps a secret.
      login = absl::InvalidArgumentError("this is not a JSON file of logins");
    }
    if (!login.ok()) return penstock::internal::At(path, login.status());
    if (login->exists()) return login;
  }
  return RegistryLogin{};
}

}  // namespace penstock::client
