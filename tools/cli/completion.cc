#include "penstock/tools/cli/completion.h"

#include <algorithm>
#include <iostream>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_split.h"

namespace penstock::cli {
namespace {

constexpr char kBashScript[] = R"sh(_penstock() {
  COMPREPLY=($("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _penstock penstock
)sh";

constexpr char kZshScript[] = R"sh(_penstock() {
  local -a found
  found=($("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null))
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _penstock penstock
)sh";

const Verb* InnerVerb(const Verb& verb, std::string_view name) {
  const auto found = std::ranges::find(verb.verbs, name, &Verb::name);
  return found == verb.verbs.end() ? nullptr : &*found;
}

// `verb` has no verbs of its own, and `words` are those after it.
std::vector<std::string> FlagCandidates(const Verb& verb,
                                        std::span<const std::string> words) {
  std::vector<std::string> names = {"--help"};
  std::vector<std::string> arguments;
  for (const Flag& flag : verb.flags) {
    if (!flag.names.starts_with('-')) {
      arguments.insert(arguments.end(), flag.choices.begin(),
                       flag.choices.end());
    }
    for (const std::string_view name : absl::StrSplit(flag.names, ',')) {
      if (words.size() > 1 && words[words.size() - 2] == name &&
          !std::holds_alternative<bool*>(flag.target)) {
        return flag.choices;
      }
      if (name.starts_with("--")) names.emplace_back(name);
    }
  }
  return words.back().starts_with('-') ? names : arguments;
}

void PrintMatches(const std::vector<std::string>& candidates,
                  const std::string& typed) {
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(typed)) std::cout << candidate << "\n";
  }
  std::cout.flush();
}

// Only the verb's own program knows the rest.
int AskProgramOf(const Verb& verb, std::span<const std::string> words) {
  std::vector<const char*> argv = {verb.name.c_str(), kCompleteWord};
  for (const std::string& word : words) argv.push_back(word.c_str());
  argv.push_back(nullptr);
  return HandOver(verb.program, argv.data());
}

}  // namespace

int PrintCompletions(const Verb& program, std::span<const std::string> words) {
  if (words.empty()) return kExitBadUsage;
  if (words.size() > 1) {
    if (const Verb* inner = InnerVerb(program, words[0]))
      return PrintCompletions(*inner, words.subspan(1));
  }
  if (!program.program.empty()) return AskProgramOf(program, words);
  if (program.verbs.empty()) {
    PrintMatches(FlagCandidates(program, words), words.back());
    return 0;
  }
  const Verb* usual = InnerVerb(program, program.default_verb);
  if (usual != nullptr && words[0].starts_with('-'))
    return PrintCompletions(*usual, words);
  if (words.size() > 1) return 0;
  std::vector<std::string> names;
  names.reserve(program.verbs.size() + 1);
  for (const Verb& verb : program.verbs) names.push_back(verb.name);
  if (words[0].starts_with('-')) names.emplace_back("--help");
  PrintMatches(names, words[0]);
  return 0;
}

Verb CompletionVerb() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .help = "Print a script with which a shell completes verbs and flags",
          .flags = {{.names = "SHELL",
                     .help = "The shell that is to read it",
                     .target = shell.get(),
                     .required = true,
                     .choices = {"bash", "zsh"}}},
          .run = [shell] {
            std::cout << (*shell == "bash" ? kBashScript : kZshScript);
            return 0;
          }};
}

}  // namespace penstock::cli
