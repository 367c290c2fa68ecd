// The `penstock-cluster` program, to which `cluster` and `submit` hand over.
// The verb is its argv[0]. It also downloads the remote inputs of local runs.

#include <cstdlib>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/client/client.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/verb.h"
#include "penstock/tools/cli/verbs/cluster/commands.h"
#include "penstock/tools/cli/verbs/cluster/fetch.h"
#include "penstock/tools/cli/verbs/cluster/flags.h"
#include "penstock/tools/cli/verbs/cluster/ship.h"
#include "penstock/tools/cli/verbs/cluster/start.h"
#include "penstock/tools/cli/verbs/cluster/submission.h"

namespace penstock::cli {
namespace {

using client::Client;

// Returns the secret in a variable, unless a file is named for it.
std::string SecretIn(const char* variable, const std::string& file) {
  const char* secret = file.empty() ? std::getenv(variable) : nullptr;
  return secret == nullptr ? "" : secret;
}

// Makes a client from the flags, does the work with it, and returns the exit
// status.
int WithClient(const ServerFlags& flags, const std::string& metadata_host,
               const std::function<absl::Status(Client&)>& command,
               int retries = client::Options().retries) {
  absl::StatusOr<Client> client = Client::Create(client::WithPodCredentials(
      {.host = flags.host,
       .name_space = flags.name_space,
       .token = SecretIn(kTokenVariable, flags.token_file),
       .token_file = flags.token_file,
       .ca_file = flags.ca_file,
       .timeout = absl::Seconds(flags.timeout_seconds),
       .retries = retries,
       .cookie = SecretIn(kCookieVariable, flags.cookie_file),
       .cookie_file = flags.cookie_file,
       .metadata_host = metadata_host}));
  return ExitStatus(client.ok() ? command(*client) : client.status());
}

int SubmitMain(int argc, char** argv) {
  std::string file;
  const auto run = [&] {
    absl::StatusOr<Submission> submission = ReadSubmission(file);
    if (!submission.ok()) return ExitStatus(submission.status());
    return WithClient(submission->server, "", [&](Client& client) {
      PENSTOCK_RETURN_IF_ERROR(Ship(*submission));
      return Start(client, *submission);
    });
  };
  return RunProgram(
      {.name = "submit", .flags = {{"FILE", "", "", &file, true}}, .run = run},
      argc, argv);
}

int PrintServerVersion(const std::string& file) {
  const absl::StatusOr<Submission> submission = ReadSubmission(file);
  if (!submission.ok()) return ExitStatus(submission.status());
  return WithClient(
      submission->server, "",
      [](Client& client) {
        const absl::StatusOr<std::string> version = client.ServerVersion();
        std::cout << version.value_or("");
        return version.status();
      },
      /*retries=*/0);
}

int ClusterMain(int argc, char** argv) {
  ClusterFlags flags;
  const auto verb = [&](std::string name, std::string help,
                        absl::Status (*command)(Client&, const ClusterFlags&),
                        std::vector<Flag> own) {
    flags.server.AddTo(own);
    return Verb{std::move(name), std::move(help), std::move(own),
                [&flags, command] {
                  const absl::Status usage = flags.server.Complete();
                  if (!usage.ok()) return BadUsage(usage);
                  return WithClient(
                      flags.server, flags.metadata_host,
                      [&](Client& client) { return command(client, flags); });
                }};
  };
  const Flag run = {"RUN", "", "Its ID or its name", &flags.subject, true};
  const Flag schedule = {"SCHEDULE", "", run.help, &flags.subject, true};
  const Flag experiment = {"--experiment", "NAME",
                           "Only those of this experiment", &flags.experiment};
  const Flag state = {
      .names = "--state",
      .value_name = "STATE",
      .help = "Only those in this state",
      .target = &flags.state,
      .choices = {"PENDING", "RUNNING", "PAUSED", "CANCELING", "SUCCEEDED",
                  "FAILED", "SKIPPED", "CANCELED"}};
  const Flag limit = {"--limit", "N", "How many; by default 20, and 0 is all",
                      &flags.limit};
  const Flag task = {"-t,--task", "TASK",
                     "Only this task or group, by its name or path",
                     &flags.task};
  const Verb logs =
      verb("logs", "Print the logs of a run's tasks", PrintRunLogs,
           {run,
            task,
            {"--failed", "", "Only tasks that failed", &flags.failed},
            {"--whole-pod", "", "Also the lines that Kubeflow adds",
             &flags.whole_pod}});
  const Verb outputs = verb(
      "outputs", "Print the outputs of a run or of one task", PrintRunOutputs,
      {run,
       task,
       {"-o,--output", "DIR", "Also copy the artifacts into this folder",
        &flags.folder},
       {"--metadata-host", "URL",
        "ML Metadata's address, if the host does not serve it",
        &flags.metadata_host},
       {"--store-endpoint", "URL",
        "What serves s3:// and minio://; or set AWS_ENDPOINT_URL",
        &flags.store_endpoint},
       JsonFlag(flags.json)});
  // The program that has the pipeline does this verb. It stands here for the
  // help.
  const Verb upload = {.name = "upload", .help = kUploadHelp, .run = [] {
                         return BadUsage(absl::InvalidArgumentError(
                             "use `penstock cluster upload FILE`"));
                       }};
  const Flag wait = WaitFlag(flags.wait);
  const Flag json = JsonFlag(flags.json);
  const Verb schedules = {
      .name = "schedules",
      .help = "Manage the schedules that `submit --cron` or `--every` makes",
      .verbs = {verb("list", "List schedules, the newest first", ListSchedules,
                     {experiment, json}),
                verb("enable", "Let a schedule start runs", EnableSchedule,
                     {schedule}),
                verb("disable", "Keep a schedule from starting runs",
                     DisableSchedule, {schedule}),
                verb("delete", "Delete a schedule, and end its runs",
                     DeleteSchedule, {schedule})},
      .default_verb = "list"};
  return RunProgram(
      {.name = "cluster",
       .help = "The runs and schedules of a Kubeflow cluster.",
       .verbs = {verb("list", "List runs, the newest first", ListRuns,
                      {experiment, state, limit, json}),
                 verb("show", "Show a run and its tasks", ShowRun,
                      {run, wait, json}),
                 logs, outputs, verb("stop", "Stop a run", StopRun, {run}),
                 verb("retry", "Carry on a failed run", RetryRun, {run, wait}),
                 upload, schedules},
       .default_verb = "list"},
      argc, argv);
}

}  // namespace
}  // namespace penstock::cli

int main(int argc, char** argv) {
  if (const auto status = penstock::cli::AnswerFetch({argv + 1, argv + argc}))
    return *status;
  if (argc == 3 && std::string_view(argv[1]) == penstock::cli::kAskForVersion) {
    return penstock::cli::PrintServerVersion(argv[2]);
  }
  return std::string_view(argv[0]) == "submit"
             ? penstock::cli::SubmitMain(argc, argv)
             : penstock::cli::ClusterMain(argc, argv);
}
