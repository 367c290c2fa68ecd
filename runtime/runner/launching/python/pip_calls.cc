#include "penstock/runtime/runner/launching/python/pip_calls.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace penstock::runner::internal {

PipCalls FindPipCalls(const std::vector<std::string>& command) {
  PipCalls calls;
  const auto has_install = [](const std::string& word) {
    return absl::StrContains(word, "install");
  };
  if (std::ranges::none_of(command, has_install)) return calls;

  // This splits both `pip install` and ["pip", "install"] into two words.
  const std::string text = absl::StrJoin(command, " ");
  const std::vector<std::string_view> words = absl::StrSplit(
      text, absl::ByAnyChar(" \t\n\\\"'`,;&|()[]"), absl::SkipEmpty());
  const auto is_pip = [](std::string_view word) {
    word.remove_prefix(word.rfind('/') + 1);
    return word == "-mpip" || word == "pip.main" ||
           (word.starts_with("pip") &&
            word.find_first_not_of("0123456789.", 3) == std::string_view::npos);
  };
  constexpr size_t kMostOptions = 4;
  bool makes_environment = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_module = i >= 2 && words[i - 1] == "-m";
    makes_environment |=
        words[i] == "virtualenv" ||
        (words[i] == "venv" && (is_module || (i > 0 && words[i - 1] == "uv")));
    if (!is_pip(words[i])) continue;
    const auto first = words.begin() + static_cast<std::ptrdiff_t>(i);
    const auto last = first + static_cast<std::ptrdiff_t>(
                                  std::min(words.size() - i, kMostOptions + 2));
    if (std::find(first, last, "install") == last) continue;
    calls.installs = true;
    const std::string_view program = is_module ? words[i - 2] : words[i];
    calls.names_another_python |=
        absl::StrContains(program, '/') || absl::StrContains(program, "3.");
  }
  calls.names_another_python &= !makes_environment;
  return calls;
}

std::string WithoutUserOption(std::string_view script) {
  std::vector<std::string> lines = absl::StrSplit(script, '\n');
  bool is_call = false;
  for (std::string& line : lines) {
    is_call |= FindPipCalls({line}).installs;
    if (is_call) {
      line = absl::StrReplaceAll(line + "\n", {{" --user ", " "},
                                               {" --user)", ")"},
                                               {" --user;", ";"},
                                               {" --user\n", "\n"}});
      line.pop_back();
    }
    is_call &= line.ends_with('\\');
  }
  return absl::StrJoin(lines, "\n");
}

}  // namespace penstock::runner::internal
