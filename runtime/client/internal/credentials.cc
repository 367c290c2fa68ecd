#include "penstock/runtime/client/internal/credentials.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/client/internal/http.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

constexpr std::size_t kMaxSecretBytes = 64 << 10;
constexpr std::size_t kMaxMessageBytes = 4000;
// A cookie's value that is shorter than this is a setting and not a secret, and
// hiding it would garble messages.
constexpr std::size_t kMinSecretBytes = 6;

// A secret, and the words by which a message names where it came from.
struct Secret {
  std::string text;
  std::string subject;
};

// Returns the secret that is given as `value` or in the file `path`, without
// the space around it. Its text is empty if neither is given.
absl::StatusOr<Secret> ReadSecret(const std::string& value,
                                  const std::string& path,
                                  std::string_view noun) {
  using penstock::internal::Invalid;
  if (value.empty() && path.empty()) return Secret();
  Secret secret = {value, absl::StrCat("the ", noun)};
  if (!path.empty()) {
    if (!value.empty()) {
      return Invalid("give a ", noun, " or a ", noun, " file, not both");
    }
    // A user may have put the secret itself where its file belongs, so messages
    // show the path only once it is known to be a file.
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
      return Invalid(
          "cannot read the ", noun, " file: ",
          error ? error.message()
                : "it must be a regular file, as it is read for each request");
    }
    PENSTOCK_ASSIGN_OR_RETURN(
        secret.text, penstock::internal::ReadFile(path, kMaxSecretBytes));
    secret.subject = absl::StrCat(path, ": ", secret.subject);
  }
  secret.text = std::string(absl::StripAsciiWhitespace(
      absl::StripPrefix(secret.text, "\xEF\xBB\xBF")));
  if (secret.text.empty()) return Invalid(secret.subject, " is blank");
  return secret;
}

absl::StatusOr<std::string> CurrentToken(const Options& options) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const Secret token,
      ReadSecret(options.token, options.token_file, "token"));
  if (std::ranges::all_of(token.text, absl::ascii_isgraph)) return token.text;
  return penstock::internal::Invalid(
      token.subject,
      " must be one word of ASCII, with no 'Bearer' in front of it");
}

absl::StatusOr<std::string> CurrentCookie(const Options& options) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const Secret cookie,
      ReadSecret(options.cookie, options.cookie_file, "cookie"));
  if (cookie.text.empty()) return "";
  // A browser's tools copy the header with its name.
  static const LazyRE2 kHeader = {
      R"((?i:cookie: *)?((?:[\w.-]+=[!-:<-~]*(?:; *|$))+))"};
  std::string pairs;
  if (RE2::FullMatch(cookie.text, *kHeader, &pairs)) return pairs;
  return penstock::internal::Invalid(
      cookie.subject,
      " must be one line of NAME=VALUE, with '; ' between several, such as "
      "oauth2_proxy_kubeflow=VALUE");
}

}  // namespace

absl::StatusOr<Credentials> CurrentCredentials(const Options& options) {
  Credentials credentials;
  PENSTOCK_ASSIGN_OR_RETURN(credentials.token, CurrentToken(options));
  PENSTOCK_ASSIGN_OR_RETURN(credentials.cookie, CurrentCookie(options));
  return credentials;
}

std::string Redacted(std::string_view text, const Credentials& credentials) {
  std::vector<std::pair<std::string, std::string_view>> hidden;
  const auto hide = [&](std::string_view secret, std::string_view mark) {
    if (secret.empty()) return;
    hidden.emplace_back(secret, mark);
    hidden.emplace_back(Escape(secret), mark);
  };
  hide(credentials.token, "<token>");
  hide(credentials.cookie, "<cookie>");
  for (std::string_view pair : absl::StrSplit(credentials.cookie, ';')) {
    const std::string_view value = pair.substr(pair.find('=') + 1);
    if (value.size() >= kMinSecretBytes) hide(value, "<cookie>");
  }
  std::string line = absl::StrReplaceAll(text, hidden);
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  if (line.size() <= kMaxMessageBytes) return line;
  // A long message loses its middle. The server wraps its errors, so the cause
  // stands at the end.
  const auto character_start = [&](std::size_t at) {
    return penstock::internal::CutAtCharacter(line, at).size();
  };
  const std::size_t from = character_start(kMaxMessageBytes / 2);
  const std::size_t to = character_start(line.size() - kMaxMessageBytes / 2);
  return line.replace(from, to - from, " ... ");
}

}  // namespace penstock::client::internal
