#include "penstock/runtime/client/internal/http.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "curl/curl.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::client::internal {
namespace {

constexpr std::string_view kApiPath = "/apis/v2beta1";

// libcurl's own bundle is in the environment that it was installed in, which a
// release or an image does not have. Null if the system has none either.
const char* SystemCertificates() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt",
                           "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return nullptr;
}

// Returns a part of the URL, or an empty string if it has no such part.
std::string Part(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return "";
  const absl::Cleanup release = [text] { curl_free(text); };
  return text;
}

// Returns `host` without the API's path. The errors do not quote `host`, which
// may hold a password.
absl::StatusOr<std::string> HostUrl(std::string_view host) {
  const std::string text(absl::StripAsciiWhitespace(host));
  if (text.empty()) {
    return absl::InvalidArgumentError(
        "no host is given; name the server's URL, such as "
        "https://kfp.example/pipeline");
  }
  const std::string lower = absl::AsciiStrToLower(text);
  if (!lower.starts_with("http://") && !lower.starts_with("https://")) {
    return absl::InvalidArgumentError(
        "the host must start with https:// or http://");
  }
  CURLU* url = curl_url();
  const absl::Cleanup release = [url] { curl_url_cleanup(url); };
  const CURLUcode code =
      text.find('\0') != std::string::npos
          ? CURLUE_MALFORMED_INPUT
          : curl_url_set(url, CURLUPART_URL, text.c_str(), CURLU_DISALLOW_USER);
  if (code == CURLUE_USER_NOT_ALLOWED) {
    return absl::InvalidArgumentError(
        "the host must hold no user or password; give a token instead");
  }
  if (code != CURLUE_OK) {
    return absl::InvalidArgumentError(
        absl::StrCat("the host is not a URL: ", curl_url_strerror(code)));
  }
  if (text.find_first_of("?#") != std::string::npos) {
    return absl::InvalidArgumentError(
        "the host must have no '?' or '#' part; give the URL in front of it");
  }
  const std::string whole = Part(url, CURLUPART_URL);
  std::string_view base = whole;
  while (base.ends_with('/')) base.remove_suffix(1);
  return std::string(absl::StripSuffix(base, kApiPath));
}

struct Transfer {
  CURL* curl;
  std::size_t max_bytes;
  std::FILE* file = nullptr;  // For Request::save_as.
  Response response = {};
  bool too_long = false;
  int write_error = 0;
};

int OnConnected(void* transfer, char*, char*, int, int) {
  static_cast<Transfer*>(transfer)->response.sent = true;
  return CURL_PREREQFUNC_OK;
}

int StatusOf(CURL* curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::size_t OnHeader(char* data, std::size_t, std::size_t size, void* context) {
  AddHeader(std::string_view(data, size),
            static_cast<Transfer*>(context)->response.headers);
  return size;
}

std::size_t OnData(char* data, std::size_t, std::size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  if (transfer.file != nullptr && StatusOf(transfer.curl) == 200) {
    if (std::fwrite(data, 1, size, transfer.file) == size) return size;
    transfer.write_error = errno;
    return CURL_WRITEFUNC_ERROR;
  }
  std::string& body = transfer.response.body;
  transfer.too_long = size > transfer.max_bytes - body.size();
  if (transfer.too_long) return CURL_WRITEFUNC_ERROR;
  body.append(data, size);
  return size;
}

absl::Status Failure(CURLcode code, std::string_view detail) {
  if (detail.empty()) detail = curl_easy_strerror(code);
  switch (code) {
    case CURLE_OK:
      return absl::OkStatus();
    case CURLE_OPERATION_TIMEDOUT:
      return absl::DeadlineExceededError(detail);
    case CURLE_PEER_FAILED_VERIFICATION:
      return absl::FailedPreconditionError(
          absl::StrCat("cannot verify the server's certificate: ", detail,
                       "; if a private authority signed it, give a CA file"));
    case CURLE_SSL_CACERT_BADFILE:
      return absl::InvalidArgumentError(
          absl::StrCat("the CA file must hold PEM certificates: ", detail));
    default:
      return absl::UnavailableError(detail);
  }
}

Response CannotSave(const Request& request, int error) {
  return {.failure =
              absl::ErrnoToStatus(error, "cannot write " + request.save_as)};
}

const char* MediaType(Protocol protocol) {
  switch (protocol) {
    case Protocol::kGrpc:
      return "application/grpc";
    case Protocol::kGrpcWeb:
      return "application/grpc-web+proto";
    default:
      return "application/json";
  }
}

std::string Info(CURL* curl, CURLINFO info) {
  const char* text = nullptr;
  curl_easy_getinfo(curl, info, &text);
  return text == nullptr ? "" : text;
}

}  // namespace

std::string Escape(std::string_view text) {
  if (text.empty()) return "";  // To libcurl, a length of 0 means strlen().
  char* escaped =
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size()));
  if (escaped == nullptr) throw std::bad_alloc();
  const absl::Cleanup release = [escaped] { curl_free(escaped); };
  return escaped;
}

void AddHeader(std::string_view line,
               std::map<std::string, std::string>& headers) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return;
  headers[absl::AsciiStrToLower(line.substr(0, colon))] =
      absl::StripAsciiWhitespace(line.substr(colon + 1));
}

void Http::Close::operator()(void* curl) const { curl_easy_cleanup(curl); }

absl::StatusOr<Http> Http::Create(const Options& options) {
  Http http;
  http.options_ = options;
  PENSTOCK_ASSIGN_OR_RETURN(http.host_url_, HostUrl(options.host));
  if (options.timeout <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError("the time-out must be more than zero");
  }
  if (!options.ca_file.empty()) {
    if (!options.verify_tls) {
      return absl::InvalidArgumentError(
          "a CA file has no use when TLS verification is off");
    }
    PENSTOCK_RETURN_IF_ERROR(
        penstock::internal::ReadFile(options.ca_file).status());
  }
  http.curl_.reset(curl_easy_init());
  if (http.curl_ == nullptr) return absl::InternalError("cannot start libcurl");
  return http;
}

std::string Http::UrlOf(const Request& request) const {
  std::string_view base = host_url_;
  if (request.base == Base::kOrigin) {
    base = base.substr(0, base.find('/', base.find("//") + 2));
  }
  return absl::StrCat(base, request.base == Base::kApi ? kApiPath : "",
                      request.path);
}

Response Http::Send(const Request& request, const Credentials& credentials) {
  CURL* curl = curl_.get();
  curl_slist* headers = nullptr;
  curl_mime* form = nullptr;
  const absl::Cleanup release = [&] {
    curl_easy_reset(curl);  // Keeps the connections.
    curl_slist_free_all(headers);
    curl_mime_free(form);
  };
  CURLcode code = CURLE_OK;
  const auto set = [&](CURLoption option, auto value) {
    if (code == CURLE_OK) code = curl_easy_setopt(curl, option, value);
  };
  const auto add_header = [&](const std::string& line) {
    headers = curl_slist_append(headers, line.c_str());
  };

  const std::string url = absl::StrCat(
      UrlOf(request), request.query.empty() ? "" : "?", request.query);
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_USERAGENT, "penstock");
  set(CURLOPT_NOSIGNAL, 1L);
  const long milliseconds = static_cast<long>(
      std::clamp<int64_t>(absl::ToInt64Milliseconds(options_.timeout), 1,
                          std::numeric_limits<int>::max()));
  if (request.save_as.empty()) {
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_TIMEOUT_MS, milliseconds);
  } else {
    set(CURLOPT_CONNECTTIMEOUT_MS, milliseconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, (milliseconds + 999) / 1000);
  }
  // If a kept connection closes with no answer, libcurl sends the request
  // again by itself, even a POST.
  if (request.effect != Effect::kNone) set(CURLOPT_FRESH_CONNECT, 1L);
  // A proxy only tunnels TLS, but it would read the token in plain HTTP.
  if (host_url_.starts_with("http://")) set(CURLOPT_PROXY, "");

  set(CURLOPT_SSL_VERIFYPEER, options_.verify_tls ? 1L : 0L);
  set(CURLOPT_SSL_VERIFYHOST, options_.verify_tls ? 2L : 0L);
  if (!options_.ca_file.empty()) {
    set(CURLOPT_CAINFO, options_.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  } else if (const char* bundle = SystemCertificates()) {
    set(CURLOPT_CAINFO, bundle);
  }

  const std::string type = MediaType(request.protocol);
  add_header("Accept: " + type);
  if (request.protocol == Protocol::kGrpc) {
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE});
    add_header("TE: trailers");
  }
  add_header("Expect:");
  if (!credentials.token.empty()) {
    add_header("Authorization: Bearer " + credentials.token);
  }
  if (!credentials.cookie.empty()) add_header("Cookie: " + credentials.cookie);
  if (!request.file.empty()) {
    form = curl_mime_init(curl);
    curl_mimepart* part = curl_mime_addpart(form);
    curl_mime_name(part, "uploadfile");
    curl_mime_filename(part, "pipeline.yaml");
    curl_mime_data(part, request.file.data(), request.file.size());
    set(CURLOPT_MIMEPOST, form);
  } else if (request.method == "POST") {
    add_header("Content-Type: " + type);
    set(CURLOPT_POSTFIELDSIZE_LARGE,
        static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.c_str());
  }
  set(CURLOPT_HTTPHEADER, headers);

  Transfer transfer = {
      .curl = curl,
      .max_bytes = std::max(options_.max_response_bytes, request.max_bytes)};
  if (!request.save_as.empty()) {
    transfer.file = std::fopen(request.save_as.c_str(), "wbe");
    if (transfer.file == nullptr) return CannotSave(request, errno);
  }
  char detail[CURL_ERROR_SIZE] = "";
  set(CURLOPT_ERRORBUFFER, detail);
  set(CURLOPT_PREREQFUNCTION, &OnConnected);
  set(CURLOPT_PREREQDATA, &transfer);
  set(CURLOPT_HEADERFUNCTION, &OnHeader);
  set(CURLOPT_HEADERDATA, &transfer);
  set(CURLOPT_WRITEFUNCTION, &OnData);
  set(CURLOPT_WRITEDATA, &transfer);
  if (code == CURLE_OK) code = curl_easy_perform(curl);
  if (transfer.file != nullptr && std::fclose(transfer.file) != 0) {
    transfer.write_error = errno;
  }
  if (transfer.write_error != 0) {
    return CannotSave(request, transfer.write_error);
  }

  Response& response = transfer.response;
  response.failure =
      transfer.too_long
          ? absl::ResourceExhaustedError(absl::StrCat(
                "the answer is longer than ", transfer.max_bytes, " bytes"))
          : Failure(code, detail);
  response.status = StatusOf(curl);
  response.content_type = Info(curl, CURLINFO_CONTENT_TYPE);
  response.location = Info(curl, CURLINFO_REDIRECT_URL);
  return std::move(response);
}

}  // namespace penstock::client::internal
