#include "penstock/tools/cli/verbs/cluster/start.h"

#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/cli/verbs/cluster/print.h"
#include "penstock/tools/cli/verbs/cluster/wait.h"

namespace penstock::cli {
namespace {

template <typename Find, typename Make>
auto FindOrMake(const Find& find, const Make& make) {
  auto found = find();
  if (!absl::IsNotFound(found.status())) return found;
  auto made = make();
  if (!absl::IsAlreadyExists(made.status()) &&
      !absl::IsUnknown(made.status())) {
    return made;
  }
  // It may exist by now, if someone else made it first or the server's answer
  // was lost.
  found = find();
  return found.ok() ? found : made;
}

// Equal IR has one version. A server that keeps versions as Kubernetes objects
// needs names that differ between pipelines too, of at most 127 bytes.
std::string VersionName(const Submission& submission) {
  return absl::StrCat(submission.pipeline.substr(0, 110), "-",
                      penstock::internal::ShortDigest(submission.ir));
}

absl::StatusOr<client::PipelineVersion> Upload(client::Client& client,
                                               const Submission& submission) {
  client::Upload upload = {.name = submission.pipeline,
                           .description = submission.description,
                           .ir = submission.ir};
  PENSTOCK_ASSIGN_OR_RETURN(
      const client::Pipeline pipeline,
      FindOrMake([&] { return client.FindPipeline(upload.name); },
                 [&] { return client.UploadPipeline(upload); }));
  // The server names a first version itself, which says nothing of its content.
  upload.name = VersionName(submission);
  return FindOrMake(
      [&] { return client.FindVersion(pipeline.id, upload.name); },
      [&] { return client.UploadVersion(pipeline.id, upload); });
}

void Announce(const Submission& submission, const std::string& verb,
              const std::string& page, const std::string& name,
              const std::string& id, const std::string& owner = "") {
  const std::string_view site = absl::StripSuffix(
      absl::StripSuffix(submission.server.host, "/"), "/apis/v2beta1");
  Say(absl::StrCat(verb, " ", Quoted(name), ": ", site, "/#/", page,
                   "/details/", owner, id));
  if (!submission.start.json) std::cout << Printable(id) << "\n" << std::flush;
}

absl::Status UploadOnly(client::Client& client, const Submission& submission) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::PipelineVersion version,
                            Upload(client, submission));
  Announce(submission, "Version", "pipelines", version.name, version.id,
           version.pipeline_id + "/version/");
  if (submission.start.json) PrintJson(version);
  return absl::OkStatus();
}

}  // namespace

absl::Status Start(client::Client& client, const Submission& submission) {
  const StartFlags& flags = submission.start;
  if (flags.upload_only) return UploadOnly(client, submission);
  PENSTOCK_ASSIGN_OR_RETURN(
      const client::Experiment experiment,
      FindOrMake([&] { return client.FindExperiment(flags.experiment); },
                 [&] { return client.CreateExperiment(flags.experiment); }));
  PENSTOCK_ASSIGN_OR_RETURN(const client::PipelineVersion version,
                            Upload(client, submission));
  Say(absl::StrCat("Version ", version.name, ", in the experiment ",
                   Quoted(experiment.name)));

  client::RunRequest request = {
      .name = flags.run_name.empty()
                  ? submission.pipeline + absl::FormatTime("-%Y%m%d-%H%M%S",
                                                           absl::Now(),
                                                           absl::UTCTimeZone())
                  : flags.run_name,
      .experiment_id = experiment.id,
      .pipeline_id = version.pipeline_id,
      .version_id = version.id,
      .parameters = submission.parameters,
      .pipeline_root = flags.pipeline_root,
      .service_account = flags.service_account};
  if (!submission.run_ir.empty()) {
    request.description = "Version " + version.name;
    request.ir = submission.run_ir;
    request.pipeline_id = request.version_id = "";
  }
  if (flags.is_schedule()) {
    PENSTOCK_ASSIGN_OR_RETURN(
        const client::RecurringRun schedule,
        client.CreateRecurringRun(
            request, {.cron = flags.cron.empty() ? "" : flags.cron.front(),
                      .interval = flags.interval(),
                      .max_concurrency = flags.max_concurrency,
                      .catch_up = !flags.no_catch_up}));
    Announce(submission, "Scheduled", "recurringrun", schedule.name,
             schedule.id);
    if (!flags.cron.empty()) {
      Say("The cron line is in the time zone of the cluster's schedule "
          "controller, which is UTC in a stock install.");
    }
    if (flags.json) PrintJson(schedule);
    return absl::OkStatus();
  }

  PENSTOCK_ASSIGN_OR_RETURN(const client::Run run, client.CreateRun(request));
  Announce(submission, "Started", "runs", run.name, run.id);
  RunReport report = {run};
  absl::Status status;
  if (flags.wait) status = Wait(client, submission.server, report);
  if (flags.json) PrintJson(report);
  return status;
}

}  // namespace penstock::cli
