#include "penstock/runtime/client/internal/api.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/internal/credentials.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

using Code = absl::StatusCode;
using nlohmann::json;

constexpr absl::Duration kMaxRetryDelay = absl::Seconds(30);
constexpr char kWrongHost[] =
    "; check that the host is the URL in front of /apis/v2beta1";

struct Outcome {
  Code code = Code::kOk;
  std::string message = {};
  bool transient = false;  // Another try may go better.
  bool unsure = false;     // The server may have done what was asked.
};

Code CodeOfHttpStatus(int status) {
  switch (status) {
    case 400:
      return Code::kInvalidArgument;
    case 401:
      return Code::kUnauthenticated;
    case 403:
      return Code::kPermissionDenied;
    case 404:
      return Code::kNotFound;
    case 409:
      return Code::kAlreadyExists;
    case 413:
    case 429:
      return Code::kResourceExhausted;
    case 502:
    case 503:
      return Code::kUnavailable;
    case 408:
    case 504:
      return Code::kDeadlineExceeded;
    default:
      return status >= 500 ? Code::kInternal : Code::kFailedPrecondition;
  }
}

// Describes an answer whose body does not come from the API, such as a
// gateway's error page.
std::string Describe(const Response& response) {
  if (!absl::StrContainsIgnoreCase(response.content_type, "html")) {
    return response.body.empty() ? "an empty answer" : response.body;
  }
  static const LazyRE2 kTitle = {"(?i)<title[^>]*>([^<]+)<"};
  std::string title;
  return RE2::PartialMatch(response.body, *kTitle, &title)
             ? absl::StrCat("an HTML page titled '", title, "'")
             : "an HTML page";
}

// Returns the API's own error message, or null if `body` has none. The upload
// endpoints report errors in a different form from the others.
const std::string* OwnMessage(const json& body) {
  for (const char* key : {"message", "error_message"}) {
    const auto found = body.find(key);
    if (found != body.end() && found->is_string()) {
      return &found->get_ref<const std::string&>();
    }
  }
  return nullptr;
}

Outcome Refusal(const Response& response, const json& body) {
  const int status = response.status;
  const std::string* own = OwnMessage(body);
  Outcome outcome = {
      .code = CodeOfHttpStatus(status),
      .message = own != nullptr ? *own : Describe(response),
      .transient =
          status == 408 || status == 429 || (status >= 500 && status != 501),
      .unsure = status > 501 || (status == 500 && own == nullptr)};
  if (const auto code = body.find("code");
      code != body.end() && code->is_number_unsigned()) {
    // Abseil's status codes have the same numbers as gRPC's. The server's
    // kUnknown is not passed on, since this client gives that code its own
    // meaning.
    const auto number = code->get<uint64_t>();
    if (number > static_cast<int>(Code::kUnknown) &&
        number <= static_cast<int>(Code::kUnauthenticated)) {
      outcome.code = static_cast<Code>(number);
    }
  }
  // A caller takes kNotFound to mean that the API lacks the object.
  if (status == 404 && own == nullptr) {
    outcome.code = Code::kFailedPrecondition;
    outcome.message += kWrongHost;
  }
  return outcome;
}

Outcome Interpret(const Response& response, Api::RawReader read) {
  if (const absl::Status& failure = response.failure; !failure.ok()) {
    return {.code = failure.code(),
            .message = std::string(failure.message()),
            .transient = absl::IsUnavailable(failure) ||
                         absl::IsDeadlineExceeded(failure),
            .unsure = response.sent};
  }
  Outcome outcome;
  if (response.status >= 400) {
    outcome = Refusal(response, json::parse(response.body, nullptr, false));
  } else if (response.status >= 300) {
    // The query of a sign-in page can hold secrets.
    const std::string& to = response.location;
    outcome = {
        Code::kFailedPrecondition,
        absl::StrCat(
            "a redirect to '", to.substr(0, to.find_first_of("?#")),
            "', which is not followed; give the API's own URL "
            "as the host, or a fresh token or cookie that the gateway takes")};
  } else if (const absl::Status status = read(response); !status.ok()) {
    outcome = {.code = status.code(),
               .message = std::string(status.message()),
               .unsure = true};
  } else {
    return {};
  }
  outcome.message =
      absl::StrCat("HTTP ", response.status, ": ", outcome.message);
  return outcome;
}

}  // namespace

absl::StatusOr<Api> Api::Create(Options options) {
  PENSTOCK_ASSIGN_OR_RETURN(Http http, Http::Create(options));
  PENSTOCK_RETURN_IF_ERROR(CurrentCredentials(options).status());
  if (options.retries < 0 || options.retry_delay < absl::ZeroDuration()) {
    return absl::InvalidArgumentError(
        "the number of retries and their delay cannot be negative");
  }
  return Api(std::move(options), std::move(http));
}

absl::Status Api::Call(const Request& request, Reader read) {
  return CallRaw(request, [&](const Response& response) {
    const json body = json::parse(response.body, nullptr, false);
    if (body.is_object()) return read(body);
    return absl::FailedPreconditionError(absl::StrCat(
        "expected a JSON object, got ", Describe(response), kWrongHost));
  });
}

absl::Status Api::CallRaw(const Request& request, RawReader read) {
  bool may_have_changed = false;
  const auto fail = [&](Code code, std::string_view message) {
    return absl::Status(
        may_have_changed ? Code::kUnknown : code,
        absl::StrCat(request.method, " ", http_.UrlOf(request), ": ", message,
                     may_have_changed
                         ? "; the change may or may not have been made"
                         : ""));
  };
  bool renewed = false;
  for (int retry = 0;;) {
    const absl::StatusOr<Credentials> credentials =
        CurrentCredentials(options_);
    if (!credentials.ok()) {
      return fail(Code::kUnauthenticated, credentials.status().message());
    }
    const Response response = http_.Send(request, *credentials);
    const Outcome outcome = Interpret(response, read);
    if (outcome.code == Code::kOk) return absl::OkStatus();
    if (may_have_changed && request.method == "DELETE" &&
        outcome.code == Code::kNotFound) {
      return absl::OkStatus();  // An earlier try did it.
    }
    may_have_changed |= outcome.unsure && request.effect != Effect::kNone;

    if (outcome.code == Code::kUnauthenticated && !outcome.unsure && !renewed &&
        CurrentCredentials(options_).value_or(*credentials) != *credentials) {
      renewed = true;
      continue;
    }
    const bool safe = request.effect != Effect::kOnce || !response.sent;
    if (!outcome.transient || !safe || retry == options_.retries) {
      return fail(outcome.code, Redacted(outcome.message, *credentials));
    }
    Pause(retry++);
  }
}

absl::Status Api::Call(const Request& request) {
  return Call(request, [](const json&) { return absl::OkStatus(); });
}

void Api::Pause(int retry) const {
  absl::SleepFor(std::min(options_.retry_delay * (1 << std::min(retry, 20)),
                          std::max(options_.retry_delay, kMaxRetryDelay)));
}

}  // namespace penstock::client::internal
