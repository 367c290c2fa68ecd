#include "penstock/runtime/runner/launching/python/install_script.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace penstock::runner::internal {
namespace {

// The SDK's lines that get pip, and those for `use_venv`. An environment makes
// both needless.
constexpr std::string_view kGetPip = R"sh(if ! [ -x "$(command -v pip)" ]; then
    python3 -m ensurepip || python3 -m ensurepip --user || apt-get install python3-pip
fi
)sh";
constexpr std::string_view kUseVenv = R"sh(tmp=$(mktemp -d)
python3 -m venv "$tmp/venv" --system-site-packages
. "$tmp/venv/bin/activate"
)sh";

struct ShellCommand {
  std::vector<std::string> words;
  // Whether it follows ||.
  bool is_fallback = false;
};

// Splits a script of simple commands. It gives up on all other syntax.
class ShellSplitter {
 public:
  ShellSplitter(std::string_view script, const Variables& variables)
      : rest_(script), variables_(variables) {}

  std::optional<std::vector<ShellCommand>> Split() {
    std::vector<ShellCommand> commands(1);
    const auto end_command = [&] {
      if (!commands.back().words.empty()) commands.emplace_back();
    };
    while (!rest_.empty()) {
      if (Take(" ") || Take("\t") || Take("\\\n")) continue;
      if (Take("#")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (Take("||")) {
        end_command();
        commands.back().is_fallback = true;
      } else if (Take("&&") || Take("\n") || Take(";") || Take("(") ||
                 Take(")")) {
        end_command();
      } else if (!ReadWord(commands.back().words.emplace_back())) {
        return std::nullopt;
      }
    }
    end_command();
    if (commands.back().is_fallback) return std::nullopt;
    commands.pop_back();
    return commands;
  }

 private:
  bool Take(std::string_view text) { return absl::ConsumePrefix(&rest_, text); }

  bool ReadWord(std::string& word) {
    const size_t size_before = rest_.size();
    char quote = 0;
    while (!rest_.empty()) {
      const char c = rest_.front();
      if (quote == 0 && absl::StrContains(" \t\n;()&|", c)) break;
      rest_.remove_prefix(1);
      if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
        quote = quote == 0 ? c : '\0';
      } else if (quote != '\'' && c == '$') {
        if (!ReadVariable(word)) return false;
      } else if (quote != '\'' &&
                 absl::StrContains(quote == 0 ? "`\\<>*?~{" : "`\\", c)) {
        return false;
      } else {
        word += c;
      }
    }
    return quote == 0 && rest_.size() < size_before;
  }

  bool ReadVariable(std::string& word) {
    const bool has_braces = Take("{");
    std::string name;
    while (!rest_.empty() &&
           (absl::ascii_isalnum(rest_[0]) || rest_[0] == '_')) {
      name += rest_[0];
      rest_.remove_prefix(1);
    }
    const auto found = variables_.find(name);
    if (found == variables_.end() || (has_braces && !Take("}"))) return false;
    word += found->second;
    return found->second.find_first_of(" \t\n*?") == std::string::npos;
  }

  std::string_view rest_;
  const Variables& variables_;
};

bool IsOneOf(std::string_view word,
             std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

std::optional<PipInstall> ParsePipArguments(
    std::span<const std::string> words) {
  PipInstall install;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    std::string name = word.substr(0, word.find('='));
    const bool has_value = name.size() < word.size();
    if (name == "-i") name = "--index-url";
    if (name == "-f") name = "--find-links";
    if (name == "-r") name = "--requirement";
    if (name == "-c") name = "--constraint";
    if (!word.starts_with('-')) {
      if (!word.empty()) install.requirements.push_back(word);
    } else if (IsOneOf(word, {"--force-reinstall", "--ignore-installed",
                              "--no-build-isolation", "--no-cache-dir",
                              "--no-dependencies", "--no-deps", "--no-index",
                              "--pre", "--prefer-binary", "--require-hashes",
                              "--upgrade", "-U"})) {
      install.options.push_back(word);
    } else if (IsOneOf(name,
                       {"--constraint", "--extra-index-url", "--find-links",
                        "--index-url", "--no-binary", "--only-binary",
                        "--requirement", "--retries", "--timeout",
                        "--trusted-host", "--upgrade-strategy"})) {
      if (!has_value && ++i == words.size()) return std::nullopt;
      install.options.push_back(absl::StrCat(
          name, "=", has_value ? word.substr(word.find('=') + 1) : words[i]));
    } else if (!IsOneOf(
                   word,
                   {"--break-system-packages", "--disable-pip-version-check",
                    "--no-warn-script-location", "--quiet", "--user", "-q"})) {
      return std::nullopt;
    }
  }
  return install;
}

// Adds one command to `script`, and returns whether it was understood.
bool AddInstall(const ShellCommand& command, InstallScript& script) {
  std::span<const std::string> words = command.words;
  const auto take = [&](std::initializer_list<std::string_view> choices) {
    if (words.empty() || !IsOneOf(words.front(), choices)) return false;
    words = words.subspan(1);
    return true;
  };
  const bool exports = take({"export"});
  take({"PIP_DISABLE_PIP_VERSION_CHECK=1"});
  if (words.empty() || exports) return words.empty();

  std::string python = "python3";
  if (!take({"pip", "pip3"})) {
    python = words.front();
    if (!take({"python", "python3"}) || !take({"-m"}) || !take({"pip"})) {
      return false;
    }
  }
  if (!take({"install"})) return false;
  std::optional<PipInstall> install = ParsePipArguments(words);
  if (!install) return false;
  if (command.is_fallback) {
    return !script.installs.empty() && script.installs.back() == *install;
  }
  if (script.python.empty()) script.python = python;
  script.installs.push_back(*std::move(install));
  return script.python == python;
}

}  // namespace

std::optional<InstallScript> ParseInstallScript(std::string_view script,
                                                const Variables& variables) {
  InstallScript result;
  script = absl::StripTrailingAsciiWhitespace(script);
  for (const std::string_view rest : {R"("$0" "$@")", R"("$0" "$*")"}) {
    if (result.rest.empty() && absl::ConsumeSuffix(&script, rest)) {
      result.rest = rest;
    }
  }
  const std::string_view head =
      script.substr(0, script.find_last_not_of(' ') + 1);
  const bool is_own_command =
      head.ends_with("&&") || head.ends_with('\n') || head.ends_with(';');
  if (result.rest.empty() || !is_own_command) return std::nullopt;

  const std::string installs =
      absl::StrReplaceAll(head, {{kGetPip, ""}, {kUseVenv, ""}});
  const auto commands = ShellSplitter(installs, variables).Split();
  if (!commands) return std::nullopt;
  for (const ShellCommand& command : *commands) {
    if (!AddInstall(command, result)) return std::nullopt;
  }
  if (result.installs.empty()) return std::nullopt;
  return result;
}

}  // namespace penstock::runner::internal
