#include "penstock/runtime/client/internal/token.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/client/internal/http.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::client::internal {
namespace {

constexpr std::size_t kMaxTokenBytes = 64 << 10;
constexpr std::size_t kMaxMessageBytes = 4000;

absl::StatusOr<std::string> Checked(std::string_view text,
                                    std::string_view subject) {
  text = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  if (text.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(subject, " is blank"));
  }
  if (!std::ranges::all_of(text, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(absl::StrCat(
        subject,
        " must be one word of ASCII, with no 'Bearer' in front of it"));
  }
  return std::string(text);
}

}  // namespace

absl::StatusOr<std::string> CurrentToken(const Options& options) {
  const std::string& path = options.token_file;
  if (path.empty()) {
    if (options.token.empty()) return "";
    return Checked(options.token, "the token");
  }
  if (!options.token.empty()) {
    return absl::InvalidArgumentError("give a token or a token file, not both");
  }
  // A user may have put the token itself where its file belongs, so messages
  // show the path only once it is known to be a file.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot read the token file: ",
        error ? error.message()
              : "it must be a regular file, as it is read for each request"));
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text,
                            penstock::internal::ReadFile(path, kMaxTokenBytes));
  return Checked(text, path + ": the token");
}

std::string Redacted(std::string_view text, std::string_view token) {
  std::string line(text);
  if (!token.empty()) {
    absl::StrReplaceAll({{token, "<token>"}, {Escape(token), "<token>"}},
                        &line);
  }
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
