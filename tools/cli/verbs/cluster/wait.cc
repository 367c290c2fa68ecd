#include "penstock/tools/cli/verbs/cluster/wait.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "penstock/runtime/runner/labels.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/verbs/cluster/print.h"

namespace penstock::cli {
namespace {

// The pause between requests starts short, so that a quick failure shows at
// once, and then doubles.
constexpr absl::Duration kFirstPause = absl::Milliseconds(50);
constexpr absl::Duration kLongestPause = absl::Seconds(5);
constexpr int kTimeoutsOfPatience = 5;

// Whether asking again could give another answer.
bool MayPass(const absl::Status& failure) {
  return !absl::IsNotFound(failure) && !absl::IsPermissionDenied(failure) &&
         !absl::IsUnauthenticated(failure) && !absl::IsInvalidArgument(failure);
}

std::string After(const std::string& took) {
  return took.empty() ? "" : " after " + took;
}

// Prints each task whose state has changed since the last call.
class Changes {
 public:
  void Tell(const RunReport& report) {
    for (const client::TaskView& task : report.tasks) {
      const std::string attempt =
          task.pods.size() > 1 && !task.in_driver
              ? absl::StrCat(" (attempt ", task.pods.size(), ")")
              : "";
      const std::string now = task.state + attempt;
      if (std::exchange(told_[task.full_path], now) == now) continue;
      std::string text = absl::StrFormat(
          "%-9s %s%s%s%s\n", absl::AsciiStrToLower(task.state),
          runner::LabelOfPath(task.path), After(Took(task)), attempt,
          task.message.empty() ? "" : ": " + task.message);
      if (task.state == "FAILED") {
        text += report.failures.at(task.full_path).tail;
      }
      Say(std::string(absl::StripSuffix(text, "\n")));
    }
  }

 private:
  std::map<std::string, std::string> told_;
};

// Kubernetes tries to pull an image for ever, so the run would never end.
class ImageWatch {
 public:
  absl::Status Check(const RunReport& report, absl::Duration patience) {
    for (const client::TaskView& task : report.tasks) {
      if (!task.lacks_image()) continue;
      const absl::Time since =
          since_.try_emplace(task.full_path, absl::Now()).first->second;
      if (absl::Now() - since < patience) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "task ", Quoted(runner::LabelOfPath(task.path)),
          " cannot start: ", task.message,
          "\n  note: the cluster keeps trying to pull the image; `cluster "
          "stop ",
          report.run.id, "` ends the run"));
    }
    return absl::OkStatus();
  }

 private:
  std::map<std::string, absl::Time> since_;
};

absl::Status Refresh(client::Client& client, RunReport& report) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::Run run,
                            client.GetRun(report.run.id));
  return report.Update(client, run);
}

absl::Status Conclude(const RunReport& report) {
  const client::Run& run = report.run;
  const std::string end =
      absl::StrCat(run.id, " ", absl::AsciiStrToLower(run.state),
                   After(Took(run.created, run.finished)));
  if (run.state != "SUCCEEDED") {
    return absl::AbortedError(absl::StrCat(
        "run ", end, report.cause.empty() ? "" : ": ", report.cause));
  }
  if (!report.cause.empty()) {
    return absl::AbortedError(
        absl::StrCat("the server says that run ", end, ", but ", report.cause));
  }
  std::map<std::string, int> counts;
  for (const client::TaskView& task : report.tasks) {
    ++counts[task.failure_is_allowed ? "failed (allowed)"
                                     : absl::AsciiStrToLower(task.state)];
  }
  Say(absl::StrCat(
      "Run ", end, counts.empty() ? "" : ": ",
      absl::StrJoin(counts, ", ", [](std::string* out, const auto& count) {
        absl::StrAppend(out, count.second, " ", count.first);
      })));
  return absl::OkStatus();
}

}  // namespace

absl::Status Wait(client::Client& client, const ServerFlags& server,
                  RunReport& report) {
  const std::string id = report.run.id;
  if (!client::IsFinal(report.run.state)) {
    Say("Waiting. An interrupt leaves the run going; `cluster stop " + id +
        "` ends it.");
  }
  const absl::Duration patience =
      kTimeoutsOfPatience * absl::Seconds(server.timeout_seconds);
  absl::Time give_up = absl::InfiniteFuture();
  Changes changes;
  ImageWatch images;
  changes.Tell(report);
  for (absl::Duration pause = kFirstPause; !client::IsFinal(report.run.state);
       pause = std::min(2 * pause, kLongestPause)) {
    absl::SleepFor(pause);
    const absl::Time asked = absl::Now();
    const absl::Status failure = Refresh(client, report);
    if (failure.ok()) {
      give_up = absl::InfiniteFuture();
      changes.Tell(report);
      PENSTOCK_RETURN_IF_ERROR(images.Check(report, patience));
      continue;
    }
    const bool is_first = give_up == absl::InfiniteFuture();
    if (is_first) give_up = asked + patience;
    if (!MayPass(failure) || absl::Now() > give_up) {
      return absl::Status(
          failure.code(),
          absl::StrCat(failure.message(),
                       "\n  note: the run may still be going; `cluster show ",
                       id, " --wait` follows it"));
    }
    if (is_first) Say(absl::StrCat("Still trying: ", failure.message()));
  }
  return Conclude(report);
}

}  // namespace penstock::cli
