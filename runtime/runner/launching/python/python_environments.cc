#include "penstock/runtime/runner/launching/python/python_environments.h"

#include <unistd.h>

#include <map>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/runner/launching/python/install_script.h"
#include "penstock/runtime/runner/launching/python/installer.h"
#include "penstock/runtime/runner/launching/python/local_requirements.h"
#include "penstock/runtime/runner/launching/python/pip_calls.h"
#include "penstock/runtime/runner/launching/python/shared_folders.h"
#include "penstock/runtime/runner/launching/python/virtual_environment.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// The cache knows only what the task itself touches. So a task first opens the
// local files that its packages were made from, which the environment lists.
constexpr char kSourcesFile[] = "/sources";
constexpr char kTouchSources[] = R"(python3 -I -S -c '
import os, sys
for path in open(sys.argv[1], "rb").read().split(b"\0"):
    os.listdir(path) if os.path.isdir(path) else open(path).close()
' "$VIRTUAL_ENV/sources" && )";

Variables ByName(const std::vector<std::string>& environment) {
  Variables variables;
  for (const std::string& variable : environment) {
    variables.insert(absl::StrSplit(variable, absl::MaxSplits('=', 1)));
  }
  return variables;
}

std::string PathIn(const Variables& variables) {
  const auto found = variables.find("PATH");
  return found == variables.end() ? "/usr/bin:/bin" : found->second;
}

// Whether a command is like `sh -ec SCRIPT ...`.
bool IsShellScript(const std::vector<std::string>& command) {
  if (command.size() < 3) return false;
  const std::string shell = command[0].substr(command[0].rfind('/') + 1);
  return (shell == "sh" || shell == "bash") && command[1].starts_with('-') &&
         command[1].find_first_not_of("-ceux") == std::string::npos &&
         absl::StrContains(command[1], 'c');
}

// A new password for an index is no reason for a new environment.
std::string WithoutPassword(std::string word) {
  const size_t scheme = word.find("://");
  if (scheme == std::string::npos) return word;
  const size_t start = scheme + 3;
  const size_t at = word.substr(0, word.find('/', start)).rfind('@');
  if (at != std::string::npos && at >= start) word.erase(start, at + 1 - start);
  return word;
}

// Returns a digest of all that decides what an environment holds.
std::string EnvironmentName(const Interpreter& python,
                            const InstallScript& script,
                            const Variables& variables,
                            const std::string& sources_digest) {
  std::vector<std::string> parts = {"1", python.digest, sources_digest};
  for (const PipInstall& install : script.installs) {
    parts.emplace_back("install");
    for (const auto* words : {&install.options, &install.requirements}) {
      for (const std::string& word : *words)
        parts.push_back(WithoutPassword(word));
    }
  }
  for (const auto& [name, value] : variables) {
    if (name.starts_with("PIP_")) {
      parts.push_back(absl::StrCat(name, "=", WithoutPassword(value)));
    }
  }
  return penstock::internal::Digest(absl::StrJoin(parts, std::string(1, '\0')));
}

}  // namespace

struct PythonEnvironments::State {
  State(const RunContext& run, const Environment& environment, Keepers& keepers)
      : run(run), environment(environment), keepers(keepers) {}

  // Asks each time, since the user, or a task, may change their Python during
  // the run.
  absl::StatusOr<Interpreter> Ask(const std::string& python,
                                  const Variables& own, Stopper& stop) const {
    absl::StatusOr<Interpreter> answer =
        AskInterpreter(python, environment.ForTask(own), keepers, stop);
    PENSTOCK_RETURN_IF_ERROR(
        penstock::internal::At("cannot run " + python, answer.status()));
    return answer;
  }

  // pip gets the variables that a tool does, for its index and its proxy, but
  // must see the packages that the task will.
  Installer InstallerFor(const std::string& folder, const Variables& own,
                         const std::string& log, Stopper& stop) const {
    Variables variables = ByName(environment.ForTool(own));
    const Variables of_task = ByName(environment.ForTask(own));
    std::erase_if(variables, [&](const auto& variable) {
      return variable.first.starts_with("PYTHON") &&
             !of_task.contains(variable.first);
    });
    ActivateEnvironment(folder, PathIn(variables), variables);
    return {folder, run.root, std::move(variables), log, keepers, stop};
  }

  // Returns the folder of a complete environment that has what `script` asks
  // for.
  absl::StatusOr<std::string> Provide(const Interpreter& python,
                                      const InstallScript& script,
                                      const LocalFiles& sources,
                                      const Variables& own,
                                      const std::string& log, Stopper& stop) {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string digest,
                              DigestOfFiles(sources.files));
    std::string folder = absl::StrCat(
        run.scratch_root.empty() ? run.root : run.scratch_root, "/python/",
        EnvironmentName(python, script, ByName(environment.ForTool(own)),
                        digest));
    const auto fill = [&]() -> absl::Status {
      const Installer installer = InstallerFor(folder, own, log, stop);
      PENSTOCK_RETURN_IF_ERROR(LayOutEnvironment(python, folder));
      PENSTOCK_RETURN_IF_ERROR(installer.ProvidePip(python));
      for (const PipInstall& install : script.installs) {
        PENSTOCK_RETURN_IF_ERROR(
            penstock::internal::At("pip install", installer.Install(install)));
      }
      if (DigestOfFiles(sources.files).value_or("") != digest) {
        return absl::AbortedError(
            "the files of a local package changed while pip installed it");
      }
      PENSTOCK_RETURN_IF_ERROR(MakeScriptsMovable(folder));
      std::vector<std::string> paths = sources.folders;
      paths.insert(paths.end(), sources.files.begin(), sources.files.end());
      return penstock::internal::ReplaceFile(
          folder + kSourcesFile, absl::StrJoin(paths, std::string(1, '\0')));
    };
    PENSTOCK_RETURN_IF_ERROR(folders.Provide(folder, stop, fill));
    return folder;
  }

  const RunContext& run;
  const Environment& environment;
  Keepers& keepers;
  SharedFolders folders;
};

PythonEnvironments::PythonEnvironments(const RunContext& run,
                                       const Environment& environment,
                                       Keepers& keepers)
    : state_(std::make_unique<State>(run, environment, keepers)) {}

PythonEnvironments::~PythonEnvironments() = default;

absl::Status PythonEnvironments::Adapt(std::vector<std::string>& command,
                                       Variables& variables,
                                       const std::string& own,
                                       const std::string& log, Stopper& stop) {
  if (!FindPipCalls(command).installs) return absl::OkStatus();
  const Variables inherited = ByName(state_->environment.ForTask(variables));
  std::optional<InstallScript> script;
  if (IsShellScript(command))
    script = ParseInstallScript(command[2], inherited);
  const absl::StatusOr<Interpreter> python =
      state_->Ask(script ? script->python : "python3", variables, stop);
  if (!python.ok()) {
    if (script || stop.requests() > 0) return python.status();
    // The words may be no call at all. If they are one, pip refuses it.
    variables["PIP_REQUIRE_VIRTUALENV"] = "1";
    return absl::OkStatus();
  }

  const Variables own_variables = variables;
  std::string shared;
  std::string path = PathIn(inherited);
  if (script) {
    const LocalFiles sources =
        FindLocalFiles(script->installs, state_->run.root);
    PENSTOCK_ASSIGN_OR_RETURN(
        shared,
        state_->Provide(*python, *script, sources, own_variables, log, stop));
    ActivateEnvironment(shared, path, variables);
    path = variables["PATH"];
    const bool has_sources = !sources.files.empty();
    command[2] = absl::StrCat(has_sources ? kTouchSources : "", script->rest);
  }

  const PipCalls calls = FindPipCalls(command);
  if (!calls.installs) return absl::OkStatus();
  PENSTOCK_RETURN_IF_ERROR(LayOutEnvironment(*python, own, shared));
  if (shared.empty()) {
    // Without a pip, the task can install nothing, and it may not want to.
    state_->InstallerFor(own, own_variables, log, stop)
        .ProvidePip(*python)
        .IgnoreError();
  }
  ActivateEnvironment(own, path, variables);
  // The first word is otherwise looked for on the runner's own PATH.
  const std::string program = absl::StrCat(own, "/bin/", command.front());
  if (access(program.c_str(), X_OK) == 0) command.front() = program;
  // These overrule the settings with which a user sends packages elsewhere.
  variables["PIP_USER"] = "0";
  for (const char* name : {"PIP_PREFIX", "PIP_ROOT", "PIP_TARGET"}) {
    if (inherited.contains(name)) variables[name] = "";
  }
  if (IsShellScript(command)) command[2] = WithoutUserOption(command[2]);
  if (calls.names_another_python) {
    // That pip hands its work to this Python, and that Python finds the result.
    variables["PIP_PYTHON"] = own + "/bin/python3";
    variables["PIP_REQUIRE_VIRTUALENV"] = "1";
    const auto more = inherited.find("PYTHONPATH");
    variables["PYTHONPATH"] =
        absl::StrCat(SiteFolder(*python, own),
                     more == inherited.end() ? "" : ":" + more->second);
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
