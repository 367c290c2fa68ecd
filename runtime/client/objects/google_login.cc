#include "penstock/runtime/client/objects/google_login.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client::objects {
namespace {

using nlohmann::json;
using transport::Encode;
using transport::Variable;

constexpr char kAccessTokenVariable[] = "CLOUDSDK_AUTH_ACCESS_TOKEN";

// Returns the path of the user's login, or an empty string.
std::string LoginFile() {
  std::string path = Variable("GOOGLE_APPLICATION_CREDENTIALS");
  if (!path.empty()) return path;
  path = Variable("CLOUDSDK_CONFIG");
  if (path.empty()) path = Variable("HOME") + "/.config/gcloud";
  path += "/application_default_credentials.json";
  return access(path.c_str(), F_OK) == 0 ? path : "";
}

std::string Field(const json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get<std::string>()
                                                     : "";
}

absl::StatusOr<std::string> SignWithRsa(const std::string& pem,
                                        const std::string& text) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  char no_passphrase[] = "";  // Without one, OpenSSL would ask the terminal.
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, no_passphrase),
      EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(
      EVP_MD_CTX_new(), EVP_MD_CTX_free);
  size_t size = key == nullptr ? 0 : EVP_PKEY_get_size(key.get());
  std::string signature(size, '\0');
  if (key == nullptr ||
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr,
                         key.get()) != 1 ||
      EVP_DigestSign(context.get(),
                     reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()),
                     text.size()) != 1) {
    return absl::InvalidArgumentError("'private_key' is not an RSA key in PEM");
  }
  return signature.substr(0, size);
}

// Returns the OAuth form that asks `url` for a token.
absl::StatusOr<std::string> TokenForm(const json& login,
                                      const std::string& url) {
  const std::string type = Field(login, "type");
  if (type == "authorized_user") {
    std::string form = "grant_type=refresh_token";
    for (const char* name : {"client_id", "client_secret", "refresh_token"}) {
      absl::StrAppend(&form, "&", name, "=", Encode(Field(login, name)));
    }
    return form;
  }
  if (type != "service_account") {
    return penstock::internal::Invalid(
        "this is not the JSON login of a user or a service account; set ",
        kAccessTokenVariable,
        " to what `gcloud auth print-access-token` prints");
  }
  const int64_t now = absl::ToUnixSeconds(absl::Now());
  const json claims = {
      {"iss", Field(login, "client_email")},
      {"scope", "https://www.googleapis.com/auth/devstorage.read_write"},
      {"aud", url},
      {"iat", now},
      {"exp", now + 3600}};
  const std::string text =
      absl::StrCat(absl::WebSafeBase64Escape(R"({"alg":"RS256","typ":"JWT"})"),
                   ".", absl::WebSafeBase64Escape(claims.dump()));
  PENSTOCK_ASSIGN_OR_RETURN(const std::string signature,
                            SignWithRsa(Field(login, "private_key"), text));
  return absl::StrCat(
      "grant_type=", Encode("urn:ietf:params:oauth:grant-type:jwt-bearer"),
      "&assertion=", text, ".", absl::WebSafeBase64Escape(signature));
}

absl::StatusOr<std::string> AskForToken(const json& login,
                                        transport::Transport& transport) {
  std::string address = Field(login, "token_uri");
  if (address.empty()) address = "https://oauth2.googleapis.com/token";
  const absl::StatusOr<transport::Url> url = transport::ParseUrl(address);
  if (!url.ok() || !(url->is_secure || url->is_loopback)) {
    return absl::InvalidArgumentError("'token_uri' is not an https URL");
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::string form, TokenForm(login, address));
  PENSTOCK_ASSIGN_OR_RETURN(
      const transport::Answer answer,
      transport.Send({.method = "POST", .url = address, .body = form}));
  const json fields = json::parse(answer.body, nullptr, false);
  const std::string token = Field(fields, "access_token");
  if (answer.ok() && !token.empty()) return token;
  return absl::UnauthenticatedError(absl::StrCat(
      url->origin, " refuses this login with ", answer.status, " ",
      Quoted(transport::Excerpt(
          Field(fields, "error"),
          {Field(login, "refresh_token"), Field(login, "client_secret")}))));
}

}  // namespace

bool GoogleLogin::Exists() {
  return !Variable(kAccessTokenVariable).empty() || !LoginFile().empty();
}

absl::StatusOr<std::string> GoogleLogin::Token(
    transport::Transport& transport) {
  if (absl::Now() < renewal_) return token_;
  const std::string given = Variable(kAccessTokenVariable);
  const std::string path = LoginFile();
  if (!given.empty() || path.empty()) return given;
  const absl::StatusOr<std::string> text = penstock::internal::ReadFile(path);
  // To callers, kNotFound would mean that the object is missing.
  if (!text.ok()) return absl::UnauthenticatedError(text.status().message());
  const absl::StatusOr<std::string> token =
      AskForToken(json::parse(*text, nullptr, false), transport);
  if (!token.ok()) return penstock::internal::At(path, token.status());
  // Google's tokens last for an hour.
  renewal_ = absl::Now() + absl::Minutes(30);
  return token_ = *token;
}

}  // namespace penstock::client::objects
