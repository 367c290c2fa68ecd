#include "penstock/tools/cli/verbs/runs/replay_verb.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/replaying/replay.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/inputs/fields.h"
#include "penstock/tools/cli/inputs/input_flags.h"
#include "penstock/tools/cli/pipeline_source.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/cli/terminal/foreground.h"
#include "penstock/tools/cli/verbs/run/supply_flags.h"

namespace penstock::cli {
namespace {

struct ReplayFlags {
  std::string root = ".penstock";
  std::string run = "last";
  std::string task;
  std::vector<std::string> params;
  std::string host_access;
  SupplyFlags supplies;
  runner::ReplayOptions options;
};

struct ReplayedTask {
  runner::RunInfo run;
  runner::TaskRecord task;
};

absl::Status SeveralTasks(const std::string& text,
                          const std::vector<runner::TaskRecord>& tasks) {
  constexpr size_t kMostListed = 10;
  std::string message = absl::StrCat(Quoted(text), " names ", tasks.size(),
                                     " tasks; give --task one of these:");
  for (size_t i = 0; i < std::min(tasks.size(), kMostListed); ++i) {
    absl::StrAppend(&message, "\n  ", tasks[i].label, "  ",
                    runner::StateName(tasks[i].state));
  }
  if (tasks.size() > kMostListed) message += "\n  `runs show` lists the rest";
  return absl::InvalidArgumentError(message);
}

// The store is closed again before the task starts, which may take hours.
absl::StatusOr<ReplayedTask> FindTaskToReplay(const ReplayFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto store, runner::Store::Open(flags.root));
  PENSTOCK_ASSIGN_OR_RETURN(runner::RunInfo run, store->FindRun(flags.run));
  std::vector<runner::TaskRecord> tasks;
  std::vector<runner::TaskRecord> exact;
  std::set<std::string> labels;
  PENSTOCK_RETURN_IF_ERROR(
      store->ForEachTask(run.id, [&](const runner::TaskRecord& task) {
        labels.insert(task.label);
        if (task.path == flags.task || task.label == flags.task) {
          exact.push_back(task);
        }
        if (runner::Selects(flags.task, task)) tasks.push_back(task);
      }));
  // A whole name wins over the names that only contain it.
  if (!exact.empty()) tasks = std::move(exact);
  if (tasks.size() > 1) return SeveralTasks(flags.task, tasks);
  if (tasks.empty()) {
    const std::string hint =
        DidYouMean(flags.task, {labels.begin(), labels.end()});
    return absl::NotFoundError(
        absl::StrCat("run ", run.id, " has no task ", Quoted(flags.task), "; ",
                     hint.empty() ? "`runs show` lists them" : hint));
  }
  return ReplayedTask{std::move(run), std::move(tasks.front())};
}

// Turns each "trial.rate=0.5" into a value for all of `trial`, whose other
// fields are the kept ones. The task itself checks the result's type.
absl::StatusOr<InputTexts> WithWholeValues(const InputTexts& params,
                                           const runner::Ports& kept) {
  InputTexts whole;
  for (const auto& [typed, text] : params) {
    const size_t end = typed.find_first_of(".[");
    const auto input = kept.parameters.find(typed.substr(0, end));
    if (end == typed.npos || input == kept.parameters.end()) {
      whole.emplace_back(typed, text);
      continue;
    }
    const std::string& name = input->first;
    auto so_far =
        std::ranges::find(whole, name, &InputTexts::value_type::first);
    if (so_far == whole.end())
      so_far = whole.emplace(so_far, name, input->second.dump());
    auto value = nlohmann::json::parse(so_far->second, nullptr,
                                       /*allow_exceptions=*/false);
    if (value.is_discarded())
      return internal::Invalid("input ", Quoted(name), " is not JSON");
    PENSTOCK_RETURN_IF_ERROR(
        internal::At("--param " + typed,
                     SetField(name, Type(), typed.substr(end), text, value)));
    so_far->second = value.dump();
  }
  return whole;
}

// Returns the exit status.
absl::StatusOr<int> ReplayAtTerminal(const ReplayFlags& flags,
                                     const PipelineSource* own) {
  runner::ReplayOptions options = flags.options;
  PENSTOCK_ASSIGN_OR_RETURN(const ReplayedTask found, FindTaskToReplay(flags));
  PENSTOCK_ASSIGN_OR_RETURN(options.params,
                            WithWholeValues(options.params, found.task.inputs));
  if (!flags.host_access.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(options.host_access,
                              ir::ReadHostAccess(flags.host_access));
  }
  std::optional<CompiledPipeline> pipeline;
  if (own != nullptr) {
    pipeline = own->Load(Severity::kError);
    if (!pipeline) return kExitFailure;
    options.document = &pipeline->document();
    options.own_access = pipeline->host_access();
  }
  options.on_note = [](const std::string& line) { std::cerr << line << "\n"; };
  options.supplies = flags.supplies.Options();
  options.supplies.on_note = [](const std::string& line) {
    std::cerr << "note: " << line << "\n";
  };
  std::optional<int> status;
  options.run_process = [&](const auto& command, const auto& variables,
                            const auto& prepare) -> absl::StatusOr<int> {
    PENSTOCK_ASSIGN_OR_RETURN(status,
                              RunInForeground(command, variables, prepare));
    return *status;
  };

  const absl::StatusOr<runner::Ports> outputs =
      runner::Replay(found.run, found.task, options);
  const std::string subject = "task " + Quoted(found.task.label);
  if (outputs.ok()) {
    std::cout << OutputsText(*outputs);
    return 0;
  }
  if (!status) {
    return internal::At("cannot replay " + subject, outputs.status());
  }
  // A debugger has shown how the task ended, and has a status of its own.
  if (!options.under.empty()) return *status;
  std::cerr << "error: " << subject << " failed: " << outputs.status().message()
            << SignalNote(*status) << "\n";
  return *status != 0 ? *status : kExitFailure;
}

}  // namespace

Verb ReplayVerb(const std::string& downloader, const PipelineSource* own) {
  const auto flags = std::make_shared<ReplayFlags>();
  runner::ReplayOptions& options = flags->options;
  if (const char* folder = std::getenv("TMPDIR"); folder && *folder != '\0') {
    options.scratch_parent = folder;
  }
  const Flag::Parser under = [&options](const std::string& text) {
    const absl::StatusOr<std::vector<std::string>> words = SplitWords(text);
    if (words.ok()) options.under = *words;
    return words.status();
  };
  const auto run = [flags, own] {
    for (const std::string& param : flags->params) {
      const size_t equals = param.find('=');
      if (equals == std::string::npos) {
        std::cerr << "error: --param takes NAME=VALUE, not " << Quoted(param)
                  << "\n";
        return kExitBadUsage;
      }
      flags->options.params.emplace_back(param.substr(0, equals),
                                         param.substr(equals + 1));
    }
    const absl::StatusOr<int> status = ReplayAtTerminal(*flags, own);
    return status.ok() ? *status : ExitStatus(status.status());
  };
  Verb verb = {
      "replay",
      "Start one task again with its kept inputs, away from the store",
      {{"RUN", "", "An id, the start of one, or `last`", &flags->run},
       {"-t,--task", "TASK", "The task, by its name or path", &flags->task,
        true},
       {"--under", "COMMAND", "What starts the task, such as 'gdb --args'",
        under},
       {"--param", "NAME=VALUE", "Replace an input of the task",
        &flags->params},
       {"--scratch", "DIR", "Where to make the scratch folder",
        &options.scratch_parent},
       {"--host-access", "FILE", "Programs in place of those that the run used",
        &flags->host_access},
       {"--on-host", "", "Run a container's command straight on this machine",
        &options.on_host},
       {"--engine", "PROGRAM",
        "podman, docker or none; by default, the first that works",
        &options.engine},
       {"--root", "DIR", "The folder that keeps runs", &flags->root}},
      run};
  flags->supplies.downloader = downloader;
  flags->supplies.AddTo(verb.flags);
  return verb;
}

}  // namespace penstock::cli
