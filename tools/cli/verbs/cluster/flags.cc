#include "penstock/tools/cli/verbs/cluster/flags.h"

#include <cstdlib>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::cli {
namespace {

void FallBackOn(const char* variable, std::string& value) {
  const char* found = std::getenv(variable);
  if (value.empty() && found != nullptr) value = found;
}

}  // namespace

void ServerFlags::AddTo(std::vector<Flag>& flags) {
  flags.insert(
      flags.end(),
      {{"--host", "URL", "Kubeflow Pipelines' address; or set PENSTOCK_HOST",
        &host},
       {"--namespace", "NAME",
        "Yours, on a multi-user server; or set PENSTOCK_NAMESPACE",
        &name_space},
       {"--token-file", "FILE",
        absl::StrCat("Holds a bearer token; or set ", kTokenVariable,
                     " to the token"),
        &token_file},
       {"--cookie-file", "FILE",
        absl::StrCat("Holds a session cookie as NAME=VALUE; or set ",
                     kCookieVariable, " to that"),
        &cookie_file},
       {"--ca-file", "FILE", "Certificates to trust in place of the usual ones",
        &ca_file},
       {"--timeout", "SECONDS", "The limit on each request; by default, 60",
        &timeout_seconds}});
}

absl::Status ServerFlags::Complete() {
  FallBackOn("PENSTOCK_HOST", host);
  FallBackOn("PENSTOCK_NAMESPACE", name_space);
  if (host.empty()) {
    return absl::InvalidArgumentError(
        "no cluster is named; give --host URL, or set PENSTOCK_HOST");
  }
  if (timeout_seconds == 0) {
    return absl::InvalidArgumentError("--timeout must be at least 1");
  }
  return absl::OkStatus();
}

void StartFlags::AddTo(std::vector<Flag>& flags) {
  flags.insert(
      flags.end(),
      {{"--experiment", "NAME",
        "Where the run goes, by default Default; made if it is missing",
        &experiment},
       {"--run-name", "TEXT",
        "What the run or schedule is called; by default, the pipeline's name "
        "and the time",
        &run_name},
       {"--pipeline-root", "URI",
        "Where artifacts go; by default, the pipeline's root or the cluster's",
        &pipeline_root},
       {"--service-account", "NAME", "The Kubernetes account of the tasks",
        &service_account},
       {"--cron", "FIELDS",
        "Make a schedule in place of a run: six fields, seconds first", &cron},
       {"--every", "DURATION",
        "Make a schedule in place of a run: such as 30m or 24h", &every},
       {"--max-concurrency", "N",
        "How many runs of the schedule may go at once; by default, 1",
        &max_concurrency},
       {"--no-catch-up", "", "Skip the runs that the schedule has missed",
        &no_catch_up},
       WaitFlag(wait),
       JsonFlag(json)});
}

absl::Status StartFlags::Check() const {
  const auto invalid = [](const auto&... parts) {
    return absl::InvalidArgumentError(absl::StrCat(parts...));
  };
  if (experiment.empty()) return invalid("--experiment needs a name");
  if (!is_schedule()) {
    return max_concurrency == 1 && !no_catch_up
               ? absl::OkStatus()
               : invalid(
                     "--max-concurrency and --no-catch-up need --cron or "
                     "--every");
  }
  if (wait) return invalid("a schedule has no end for --wait to wait for");
  if (max_concurrency < 1 || max_concurrency > 10) {
    return invalid("--max-concurrency must be from 1 to 10");
  }
  if (cron.size() + every.size() > 1) {
    return invalid("give one --cron or one --every");
  }
  if (cron.empty()) {
    const absl::Duration second = absl::Seconds(1);
    if (interval() >= second && interval() % second == absl::ZeroDuration()) {
      return absl::OkStatus();
    }
    return invalid("--every takes whole seconds, such as 90s, 30m or 24h, not ",
                   Quoted(every.front()));
  }
  // Kubeflow's schedules start with seconds, so it would read the minutes of a
  // five-field crontab line as seconds.
  const std::vector<std::string_view> fields =
      absl::StrSplit(cron.front(), absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (fields.size() == 6) return absl::OkStatus();
  return invalid(
      "--cron takes six fields, seconds first, such as '0 30 2 * * *', not ",
      Quoted(cron.front()));
}

absl::Duration StartFlags::interval() const {
  absl::Duration duration;
  return !every.empty() && absl::ParseDuration(every.front(), &duration)
             ? duration
             : absl::ZeroDuration();
}

Flag WaitFlag(bool& wait) {
  return {"--wait", "", "Show the tasks' progress, and exit by the result",
          &wait};
}

Flag JsonFlag(bool& json) { return {"--json", "", "Print JSON", &json}; }

int BadUsage(const absl::Status& failure) {
  ExitStatus(failure);
  return kExitBadUsage;
}

}  // namespace penstock::cli
