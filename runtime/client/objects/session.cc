#include "penstock/runtime/client/objects/session.h"

#include <cstddef>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/client/objects/aws_login.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client::objects {
namespace {

constexpr char kEmulatorVariable[] = "STORAGE_EMULATOR_HOST";
constexpr char kGoogleAdvice[] =
    "run `gcloud auth application-default login`, or set "
    "GOOGLE_APPLICATION_CREDENTIALS";
constexpr char kAmazonAdvice[] =
    "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, as `aws configure "
    "export-credentials --format env` does";

// A region becomes part of a host's name.
bool IsRegion(const std::string& text) {
  return RE2::FullMatch(text, "[A-Za-z0-9_-]+");
}

std::string KeyPath(const Address& address) {
  return "/" +
         absl::StrReplaceAll(transport::Encode(address.key), {{"%2F", "/"}});
}

absl::StatusOr<std::string> PathStyleUrl(const std::string& endpoint,
                                         const Address& address) {
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::At(
      "the store's endpoint", transport::ParseUrl(endpoint).status()));
  return absl::StrCat(absl::StripSuffix(endpoint, "/"), "/", address.bucket,
                      address.key.empty() ? "" : KeyPath(address));
}

absl::StatusOr<std::string> AmazonUrl(const std::string& region,
                                      const Address& address) {
  const std::string host = absl::StrCat("s3.", region, ".amazonaws.com",
                                        region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificates do not cover a bucket with a dot in its name.
  if (!RE2::FullMatch(address.bucket, "[a-z0-9-]+")) {
    return PathStyleUrl("https://" + host, address);
  }
  return absl::StrCat("https://", address.bucket, ".", host, KeyPath(address));
}

}  // namespace

absl::StatusOr<Address> ParseAddress(std::string_view uri) {
  static const LazyRE2 kUri = {R"((?s)(s3|minio|gs)://(\w[\w.-]*)(?:/(.*))?)",
                               RE2::Latin1};
  Address address;
  if (!RE2::FullMatch(uri, *kUri, &address.scheme, &address.bucket,
                      &address.key)) {
    return absl::InvalidArgumentError(
        "not like s3://BUCKET/KEY, minio://BUCKET/KEY or gs://BUCKET/KEY");
  }
  // In a URL, these would lead to another object.
  const std::string path = absl::StrCat("/", address.key, "/");
  if (absl::StrContains(path, "/./") || absl::StrContains(path, "/../")) {
    return absl::InvalidArgumentError(
        "a key cannot have '.' or '..' as a part");
  }
  return address;
}

std::vector<std::string_view> Elements(std::string_view xml,
                                       std::string_view name) {
  const std::string open = absl::StrCat("<", name, ">");
  const std::string close = absl::StrCat("</", name, ">");
  std::vector<std::string_view> found;
  for (size_t from = xml.find(open); from != xml.npos;
       from = xml.find(open, from)) {
    from += open.size();
    found.push_back(xml.substr(from, xml.find(close, from) - from));
  }
  return found;
}

std::string TextOf(std::string_view xml, std::string_view name) {
  const std::vector<std::string_view> found = Elements(xml, name);
  if (found.empty()) return "";
  return absl::StrReplaceAll(found.front(), {{"&amp;", "&"},
                                             {"&lt;", "<"},
                                             {"&gt;", ">"},
                                             {"&quot;", "\""},
                                             {"&#34;", "\""},
                                             {"&apos;", "'"},
                                             {"&#39;", "'"}});
}

Session::Session(std::string endpoint, const transport::Settings& settings)
    : endpoint_(std::move(endpoint)), transport_(settings) {}

absl::Status Session::CheckSetUp(const Address& address) const {
  const auto no_login = [](const char* advice) {
    return absl::UnauthenticatedError(
        absl::StrCat("there is no login, so ", advice));
  };
  if (address.scheme == "gs") {
    const bool is_emulated = !transport::Variable(kEmulatorVariable).empty();
    return is_emulated || GoogleLogin::Exists() ? absl::OkStatus()
                                                : no_login(kGoogleAdvice);
  }
  PENSTOCK_ASSIGN_OR_RETURN(const AwsLogin login, FindAwsLogin(address.scheme));
  if (!endpoint_.empty() || !login.endpoint.empty()) return absl::OkStatus();
  if (address.scheme == "minio") {
    return absl::FailedPreconditionError(
        "no endpoint is named for minio://; give --store-endpoint URL, or set "
        "AWS_ENDPOINT_URL");
  }
  return login.key_id.empty() ? no_login(kAmazonAdvice) : absl::OkStatus();
}

absl::StatusOr<Session::Prepared> Session::ForGoogle(const Address& address,
                                                     transport::Call call) {
  std::string endpoint = transport::Variable(kEmulatorVariable);
  if (endpoint.empty()) {
    endpoint = "https://storage.googleapis.com";
  } else if (!absl::StrContains(endpoint, "://")) {
    endpoint.insert(0, "http://");
  }
  PENSTOCK_ASSIGN_OR_RETURN(call.url, PathStyleUrl(endpoint, address));
  PENSTOCK_ASSIGN_OR_RETURN(const transport::Url url,
                            transport::ParseUrl(call.url));
  // Whoever reads a token can use it, so it crosses no network in plain text.
  if (!url.is_secure && !url.is_loopback) return Prepared{std::move(call)};
  PENSTOCK_ASSIGN_OR_RETURN(const std::string token, google_.Token(transport_));
  if (token.empty()) {
    return Prepared{.call = std::move(call), .advice = kGoogleAdvice};
  }
  call.headers.push_back("Authorization: Bearer " + token);
  return Prepared{std::move(call), {token}};
}

absl::StatusOr<Session::Prepared> Session::ForS3(const Address& address,
                                                 transport::Call call) {
  PENSTOCK_ASSIGN_OR_RETURN(const AwsLogin login, FindAwsLogin(address.scheme));
  const std::string& endpoint = endpoint_.empty() ? login.endpoint : endpoint_;
  if (address.scheme == "minio") PENSTOCK_RETURN_IF_ERROR(CheckSetUp(address));
  const std::string& region =
      regions_.try_emplace(address.bucket, login.region).first->second;
  if (!IsRegion(region)) {
    return penstock::internal::Invalid(Quoted(region), " is not a region");
  }
  PENSTOCK_ASSIGN_OR_RETURN(call.url, endpoint.empty()
                                          ? AmazonUrl(region, address)
                                          : PathStyleUrl(endpoint, address));
  if (login.key_id.empty()) {
    return Prepared{.call = std::move(call), .advice = kAmazonAdvice};
  }
  call.signer = {region, login.key_id, login.secret};
  if (!login.session_token.empty()) {
    call.headers.push_back("x-amz-security-token: " + login.session_token);
  }
  return Prepared{std::move(call), {login.secret, login.session_token}};
}

absl::StatusOr<transport::Answer> Session::Send(const Address& address,
                                                const std::string& query,
                                                const transport::Call& call) {
  for (bool is_first = true;; is_first = false) {
    PENSTOCK_ASSIGN_OR_RETURN(Prepared prepared, address.scheme == "gs"
                                                     ? ForGoogle(address, call)
                                                     : ForS3(address, call));
    if (!query.empty()) absl::StrAppend(&prepared.call.url, "?", query);
    PENSTOCK_ASSIGN_OR_RETURN(transport::Answer answer,
                              transport_.Send(prepared.call));
    // A store that fails after it has sent its status says so in the body.
    if (answer.ok() && Elements(answer.body, "Error").empty()) return answer;

    const std::string region = answer.Header("x-amz-bucket-region");
    if (is_first && IsRegion(region) && region != regions_[address.bucket]) {
      regions_[address.bucket] = region;
      continue;
    }
    std::string message = absl::StrCat("the store answers ", answer.status);
    const std::string cause = TextOf(answer.body, "Message");
    if (!cause.empty()) {
      absl::StrAppend(&message, ": ",
                      transport::Excerpt(cause, prepared.secrets));
    }
    if (answer.status == 401 || answer.status == 403) {
      absl::StrAppend(&message,
                      prepared.advice.empty()
                          ? "; check the login and its rights"
                          : "; there is no login, so ",
                      prepared.advice);
    }
    return answer.Refusal(message);
  }
}

}  // namespace penstock::client::objects
