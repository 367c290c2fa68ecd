#include "penstock/tools/cli/verb.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <variant>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/version.h"
#include "penstock/tools/cli/completion.h"
#include "penstock/tools/cli/printable_output.h"

namespace penstock::cli {
namespace {

// The parser reads a value in brackets as a list, or as an escape. So it gets
// each word that ends with a bracket with a zero byte after it, which no
// argument can hold, and each flag takes that off again.
void Shield(std::string& word) {
  if (word.ends_with(']')) word += '\0';
}

std::string Unshielded(std::string value) {
  if (value.ends_with('\0')) value.pop_back();
  return value;
}

// Passes each value to `take` as it was typed. The parser's own conversion to a
// vector would give "{}" a meaning. A named flag takes one value each time, so
// it cannot swallow a file's name.
CLI::Option* AddRepeated(CLI::App& app, const Flag& flag,
                         const std::function<void(std::string)>& take) {
  return app
      .add_option_function<std::vector<std::string>>(
          flag.names, [](const std::vector<std::string>&) {}, flag.help)
      ->allow_extra_args(!flag.names.starts_with('-'))
      ->each(take);
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag, bool* target) {
  return app.add_flag(flag.names, *target, flag.help);
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag, int* target) {
  return app.add_option(flag.names, *target, flag.help)
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag, std::string* target) {
  CLI::Option* option =
      app.add_option(flag.names, *target, flag.help)->capture_default_str();
  return flag.choices.empty() ? option
                              : option->check(CLI::IsMember(flag.choices));
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag,
                       std::vector<std::string>* target) {
  return AddRepeated(app, flag, [target](const std::string& value) {
    target->push_back(value);
  });
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag,
                       std::map<std::string, std::string>* target) {
  return AddRepeated(app, flag, [&flag, target](const std::string& pair) {
    // The pair is split at its last '=', since the name may be a URL with a
    // query.
    const size_t split = pair.rfind('=');
    if (split == std::string::npos) {
      throw CLI::ValidationError(
          absl::StrCat("expected ", flag.value_name, ", not ", Quoted(pair)));
    }
    (*target)[pair.substr(0, split)] = pair.substr(split + 1);
  });
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag,
                       const Flag::Parser& parser) {
  const auto take = [&flag, &parser](const std::string& value) {
    if (const absl::Status status = parser(value); !status.ok()) {
      throw CLI::ValidationError(flag.names, std::string(status.message()));
    }
  };
  return app.add_option_function<std::string>(flag.names, take, flag.help);
}

void AddVerb(const Verb& verb, CLI::App& app) {
  for (const Flag& flag : verb.flags) {
    std::visit([&](const auto& target) { return AddOption(app, flag, target); },
               flag.target)
        ->transform(Unshielded)
        ->type_name(flag.value_name)
        ->required(flag.required);
  }
  for (const Verb& inner : verb.verbs) {
    AddVerb(inner, *app.add_subcommand(inner.name, inner.help));
  }
  if (!verb.verbs.empty()) app.require_subcommand(1);
}

// Finds the verb that `words` name, and inserts default verbs on the way. Null,
// with the reason printed, if a word is no verb.
const Verb* FindVerb(const Verb& program, std::vector<std::string>& words) {
  const Verb* verb = &program;
  for (size_t i = 0; !verb->verbs.empty(); ++i) {
    if (!verb->program.empty() &&
        (i == words.size() ||
         std::ranges::count(verb->verbs, words[i], &Verb::name) == 0)) {
      break;
    }
    if (i == words.size() || words[i].starts_with('-')) {
      const bool asks_for_text =
          i < words.size() &&
          (words[i] == "-h" || words[i] == "--help" || words[i] == "--version");
      if (asks_for_text || verb->default_verb.empty()) break;
      words.insert(words.begin() + static_cast<int>(i), verb->default_verb);
    }
    const auto inner = std::ranges::find(verb->verbs, words[i], &Verb::name);
    if (inner == verb->verbs.end()) {
      std::vector<std::string> names;
      for (const Verb& known : verb->verbs) names.push_back(known.name);
      const std::string way_out = DidYouMean(words[i], names);
      std::cerr << "error: " << verb->name << " has no verb "
                << Quoted(words[i]) << "; "
                << (way_out.empty() ? "see --help" : way_out) << "\n";
      return nullptr;
    }
    verb = &*inner;
  }
  return verb;
}

// The parser stops at --help before it has stored any flag.
void StoreFlags(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (option->count() > 0) option->run_callback();
  }
  for (CLI::App* inner : app.get_subcommands()) StoreFlags(*inner);
}

}  // namespace

int RunProgram(const Verb& program, int argc, const char* const* argv) {
  const PrintableOutput messages(std::cerr);
  std::optional<PrintableOutput> results;
  if (isatty(STDOUT_FILENO) != 0) results.emplace(std::cout);

  CLI::App app(program.help, program.name);
  app.set_version_flag("--version",
                       absl::StrCat("Penstock ", internal::kVersion));
  AddVerb(program, app);

  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words[0] == kCompleteWord)
    return PrintCompletions(program, std::span(words).subspan(1));
  const Verb* verb = FindVerb(program, words);
  if (verb == nullptr) return kExitBadUsage;
  if (!verb->program.empty()) return HandOver(verb->program, argv + 1);
  if (words.empty()) {
    std::cerr << app.help();
    return kExitBadUsage;
  }
  const std::function<int()>* work = &verb->run;
  std::ranges::for_each(words, Shield);
  std::ranges::reverse(words);
  try {
    try {
      app.parse(words);
    } catch (const CLI::CallForHelp&) {
      if (!verb->more_help) throw;
      std::cout << app.help();
      StoreFlags(app);
      work = &verb->more_help;
    }
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    std::cerr << "error: " << error.what() << "; see --help\n";
    return kExitBadUsage;
  }

  // `bazel run` starts a program among its runfiles, so it returns to the
  // folder in which the user typed the command.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
    if (chdir(folder) != 0) {
      return ExitStatus(absl::ErrnoToStatus(errno, folder));
    }
    unsetenv("BUILD_WORKING_DIRECTORY");
  }
  try {
    const int status = (*work)();
    if (std::cout.flush()) return status;
  } catch (const std::bad_alloc&) {
    return ExitStatus(absl::ResourceExhaustedError("out of memory"));
  }
  return ExitStatus(absl::DataLossError("cannot write to standard output"));
}

std::string PathBeside(const std::string& program) {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/self/exe", error)
      .replace_filename(program);
}

int HandOver(const std::string& program, const char* const* argv) {
  const std::string path = PathBeside(program);
  execv(path.c_str(), const_cast<char* const*>(argv));
  return ExitStatus(absl::ErrnoToStatus(errno, "cannot start " + path));
}

int ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  std::cerr << "error: " << status.message() << "\n";
  return kExitFailure;
}

}  // namespace penstock::cli
