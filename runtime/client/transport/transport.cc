#include "penstock/runtime/client/transport/transport.h"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "curl/curl.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"
#include "re2/re2.h"

namespace penstock::client::transport {
namespace {

constexpr size_t kMaxAnswerBytes = size_t{16} << 20;
constexpr size_t kMaxExcerptBytes = 400;

// The state of a call, over all of its attempts.
struct Progress {
  CURL* curl;
  const Call& call;
  Answer answer = {};
  bool has_reached_sink = false;
  // Why the receiver ended the transfer, if it did.
  absl::Status stopped = {};
};

int StatusOf(CURL* curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

size_t Receive(char* data, size_t, size_t size, void* context) {
  Progress& progress = *static_cast<Progress*>(context);
  if (progress.call.sink && StatusOf(progress.curl) / 100 == 2) {
    progress.has_reached_sink = true;
    progress.stopped = progress.call.sink({data, size});
  } else if (progress.answer.body.append(data, size).size() > kMaxAnswerBytes) {
    progress.stopped = absl::ResourceExhaustedError(
        absl::StrCat("the answer is longer than ", kMaxAnswerBytes, " bytes"));
  }
  return progress.stopped.ok() ? size : CURL_WRITEFUNC_ERROR;
}

int CheckTime(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const Settings*>(context)->is_out_of_time() ? 1 : 0;
}

// libcurl's own bundle is in the environment that it was installed in, which a
// release does not have. Null if the system has none either.
const char* Certificates(const Settings& settings) {
  if (!settings.ca_file.empty()) return settings.ca_file.c_str();
  for (const char* path :
       {static_cast<const char*>(std::getenv("SSL_CERT_FILE")),
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (path != nullptr && access(path, R_OK) == 0) return path;
  }
  return nullptr;
}

absl::Status Attempt(const Settings& settings, const Url& url,
                     Progress& progress) {
  CURL* const curl = progress.curl;
  const Call& call = progress.call;
  curl_slist* headers = nullptr;
  const absl::Cleanup release = [&] {
    curl_easy_reset(curl);  // Keeps the connections.
    curl_slist_free_all(headers);
  };
  CURLcode code = CURLE_OK;
  const auto set = [&](CURLoption option, auto value) {
    if (code == CURLE_OK) code = curl_easy_setopt(curl, option, value);
  };

  set(CURLOPT_URL, call.url.c_str());
  set(CURLOPT_CUSTOMREQUEST, call.method.c_str());
  set(CURLOPT_NOBODY, call.method == "HEAD" ? 1L : 0L);
  set(CURLOPT_USERAGENT, "penstock");
  set(CURLOPT_NOSIGNAL, 1L);
  const long seconds = static_cast<long>(
      std::clamp<int64_t>(absl::ToInt64Seconds(settings.timeout), 1, 86400));
  set(CURLOPT_CONNECTTIMEOUT, seconds);
  set(CURLOPT_QUICK_EXIT, 1L);  // Does not wait for a slow name server.
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, seconds);
  if (settings.is_out_of_time) {
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, &CheckTime);
    set(CURLOPT_XFERINFODATA, &settings);
  }
  // A proxy only tunnels TLS, but it would read a login in plain HTTP.
  if (!url.is_secure || url.is_loopback) set(CURLOPT_PROXY, "");
  if (const char* bundle = Certificates(settings)) set(CURLOPT_CAINFO, bundle);
  if (!settings.ca_file.empty()) {
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!call.signer.key_id.empty()) {
    set(CURLOPT_AWS_SIGV4,
        absl::StrCat("aws:amz:", call.signer.region, ":s3").c_str());
    set(CURLOPT_USERNAME, call.signer.key_id.c_str());
    set(CURLOPT_PASSWORD, call.signer.secret.c_str());
  }
  if (call.method == "POST" || call.method == "PUT") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    set(CURLOPT_POSTFIELDS, call.body.empty() ? "" : call.body.data());
  }
  for (const std::string& line : call.headers) {
    if (std::ranges::any_of(line, absl::ascii_iscntrl)) {
      return penstock::internal::Invalid("the header ",
                                         line.substr(0, line.find(':')),
                                         " holds a control character");
    }
    headers = curl_slist_append(headers, line.c_str());
  }
  set(CURLOPT_HTTPHEADER, headers);

  char detail[CURL_ERROR_SIZE] = "";
  set(CURLOPT_ERRORBUFFER, detail);
  set(CURLOPT_WRITEFUNCTION, &Receive);
  set(CURLOPT_WRITEDATA, &progress);
  progress.answer = {};
  if (code == CURLE_OK) code = curl_easy_perform(curl);
  PENSTOCK_RETURN_IF_ERROR(progress.stopped);
  if (code == CURLE_ABORTED_BY_CALLBACK) {
    return absl::DeadlineExceededError(url.origin + ": the time ran out");
  }
  if (code != CURLE_OK) {
    const bool is_lasting = code == CURLE_PEER_FAILED_VERIFICATION ||
                            code == CURLE_SSL_CACERT_BADFILE;
    return {is_lasting ? absl::StatusCode::kFailedPrecondition
                       : absl::StatusCode::kUnavailable,
            absl::StrCat(url.origin, ": ",
                         *detail != '\0' ? detail : curl_easy_strerror(code))};
  }

  progress.answer.status = StatusOf(curl);
  curl_header* header = nullptr;
  while ((header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) !=
         nullptr) {
    std::string& value =
        progress.answer.headers[absl::AsciiStrToLower(header->name)];
    absl::StrAppend(&value, value.empty() ? "" : ", ", header->value);
  }
  return absl::OkStatus();
}

bool IsBusy(int status) {
  return status == 429 || status == 500 || (status >= 502 && status <= 504);
}

// Copies and frees a string that libcurl made.
std::string Take(char* text, size_t size = std::string::npos) {
  if (text == nullptr) throw std::bad_alloc();
  const absl::Cleanup release = [text] { curl_free(text); };
  return size == std::string::npos ? std::string(text)
                                   : std::string(text, size);
}

}  // namespace

std::string Answer::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

absl::Status Answer::Refusal(std::string_view message) const {
  if (status == 401) return absl::UnauthenticatedError(message);
  if (status == 403) return absl::PermissionDeniedError(message);
  if (status == 404) return absl::NotFoundError(message);
  return IsBusy(status) ? absl::UnavailableError(message)
                        : absl::FailedPreconditionError(message);
}

Transport::Transport(Settings settings)
    : settings_(std::move(settings)),
      curl_(curl_easy_init(), curl_easy_cleanup) {}

absl::StatusOr<Answer> Transport::Send(const Call& call) {
  if (curl_ == nullptr) return absl::InternalError("cannot start libcurl");
  PENSTOCK_ASSIGN_OR_RETURN(const Url url, ParseUrl(call.url));
  Progress progress = {curl_.get(), call};
  absl::Duration delay = settings_.retry_delay;
  for (int attempt = 0;; ++attempt, delay *= 2) {
    const absl::Status status = Attempt(settings_, url, progress);
    const bool may_pass = status.ok() ? IsBusy(progress.answer.status)
                                      : absl::IsUnavailable(status);
    if (!may_pass || progress.has_reached_sink ||
        attempt >= settings_.retries) {
      PENSTOCK_RETURN_IF_ERROR(status);
      return std::move(progress.answer);
    }
    absl::SleepFor(delay);
  }
}

absl::StatusOr<Url> ParseUrl(const std::string& text, const std::string& base) {
  CURLU* const url = curl_url();
  const absl::Cleanup release = [url] { curl_url_cleanup(url); };
  if (!base.empty()) curl_url_set(url, CURLUPART_URL, base.c_str(), 0);
  const CURLUcode code =
      curl_url_set(url, CURLUPART_URL, text.c_str(), CURLU_DISALLOW_USER);
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    return curl_url_get(url, which, &value, flags) == CURLUE_OK ? Take(value)
                                                                : "";
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  if (code != CURLUE_OK || (scheme != "http" && scheme != "https")) {
    return absl::InvalidArgumentError(
        "not a URL that starts with https:// or http:// and holds no login");
  }
  const std::string host = absl::AsciiStrToLower(part(CURLUPART_HOST));
  return Url{.text = part(CURLUPART_URL),
             .origin = absl::StrCat(scheme, "://", host, ":",
                                    part(CURLUPART_PORT, CURLU_DEFAULT_PORT)),
             .host = host,
             .is_secure = scheme == "https",
             .is_loopback = RE2::FullMatch(
                 host, R"(localhost|127(\.\d{1,3}){3}|\[::1\])")};
}

std::string Encode(std::string_view text) {
  if (text.empty()) return "";  // To libcurl, a length of 0 means strlen().
  return Take(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
}

std::string Decode(std::string_view text) {
  if (text.empty()) return "";
  int size = 0;
  char* const bytes = curl_easy_unescape(nullptr, text.data(),
                                         static_cast<int>(text.size()), &size);
  return Take(bytes, size);
}

std::string Excerpt(std::string_view text,
                    const std::vector<std::string>& secrets) {
  std::string line(text);
  for (const std::string& secret : secrets) {
    if (secret.empty()) continue;
    absl::StrReplaceAll({{secret, "<secret>"}, {Encode(secret), "<secret>"}},
                        &line);
  }
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return std::string(
      penstock::internal::CutAtCharacter(line, kMaxExcerptBytes));
}

std::string Variable(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

}  // namespace penstock::client::transport
