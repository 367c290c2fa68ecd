#include "penstock/tools/cli/verbs/runs/runs_verb.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "penstock/tools/cli/verbs/runs/commands.h"
#include "penstock/tools/cli/verbs/runs/history_verbs.h"
#include "penstock/tools/cli/verbs/runs/replay_verb.h"

namespace penstock::cli {

Verb RunsVerb(const std::string& downloader,
              const PipelineSource* own_pipeline) {
  const auto flags = std::make_shared<RunsFlags>();
  const auto verb =
      [&](std::string name, std::string help,
          absl::Status (*command)(runner::Store&, const RunsFlags&),
          std::vector<Flag> own) {
        own.push_back(
            {"--root", "DIR", "The folder that keeps runs", &flags->root});
        return Verb{std::move(name), std::move(help), std::move(own),
                    [flags, command] {
                      const auto store = runner::Store::Open(flags->root);
                      return ExitStatus(store.ok() ? command(**store, *flags)
                                                   : store.status());
                    }};
      };
  const Flag run = {"RUN", "", "An id, the start of one, or `last`",
                    &flags->run};
  const Flag task = {"-t,--task", "TASK",
                     "Only this task or group, by its name or path",
                     &flags->task};
  const Flag failed = {"--failed", "", "Only tasks that failed",
                       &flags->failed};
  const Flag json = {"--json", "", "Print JSON", &flags->json};
  return {
      .name = "runs",
      .help = "List, show, compare, report on and delete local runs",
      .verbs = {verb("list", "List runs, the newest first", ListRuns, {json}),
                verb("show", "Show a run and its tasks", ShowRun,
                     {run, task, failed, json}),
                verb("logs", "Print the logs of a run's tasks", PrintLogs,
                     {run,
                      task,
                      failed,
                      {"-f,--follow", "",
                       "Print lines as they come, until the run ends",
                       &flags->follow}}),
                verb("outputs", "Print the outputs of a run or of one task",
                     PrintOutputs, {run, task, json}),
                verb("report", "Write a run as one HTML file", WriteReport,
                     {run,
                      {"-o,--output", "OUT", "By default, report-RUN.html",
                       &flags->output}}),
                CompareVerb(), WhichVerb(),
                ReplayVerb(downloader, own_pipeline),
                verb("delete", "Delete runs and their files", DeleteRuns,
                     {{"RUN", "", run.help, &flags->runs, true}}),
                verb("clean", "Delete the files that no run needs", CleanRuns,
                     {{"--keep", "N",
                       "Also delete all but the newest N ended runs of each "
                       "pipeline and its last success; 0 keeps none",
                       &flags->keep},
                      {"--dry-run", "", "Only say what would be deleted",
                       &flags->dry_run}})},
      .default_verb = "list"};
}

}  // namespace penstock::cli
