#include "penstock/tools/cli/verbs/cluster/wait.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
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

// Prints each task whose state has changed. `states` holds the state that was
// last printed for each.
void SayChanges(const client::Run& run,
                std::map<std::string, std::string>& states) {
  for (const client::Task& task : ShownTasks(run)) {
    if (std::exchange(states[task.id], task.state) == task.state) continue;
    Say(absl::StrFormat("%-9s %s%s%s", absl::AsciiStrToLower(task.state),
                        task.name, After(Took(task.started, task.finished)),
                        task.error.empty() ? "" : ": " + task.error));
  }
}

}  // namespace

absl::Status Wait(client::Client& client, const ServerFlags& server,
                  client::Run& run) {
  if (!client::IsFinal(run.state)) {
    Say("Waiting. An interrupt leaves the run going; `cluster stop " + run.id +
        "` ends it.");
  }
  const absl::Duration patience =
      kTimeoutsOfPatience * absl::Seconds(server.timeout_seconds);
  absl::Time give_up = absl::InfiniteFuture();
  std::map<std::string, std::string> states;
  SayChanges(run, states);
  for (absl::Duration pause = kFirstPause; !client::IsFinal(run.state);
       pause = std::min(2 * pause, kLongestPause)) {
    absl::SleepFor(pause);
    const absl::Time asked = absl::Now();
    absl::StatusOr<client::Run> latest = client.GetRun(run.id);
    if (latest.ok()) {
      give_up = absl::InfiniteFuture();
      run = *std::move(latest);
      SayChanges(run, states);
      continue;
    }
    const absl::Status& failure = latest.status();
    const bool is_first = give_up == absl::InfiniteFuture();
    if (is_first) give_up = asked + patience;
    if (!MayPass(failure) || absl::Now() > give_up) {
      return absl::Status(
          failure.code(),
          absl::StrCat(failure.message(),
                       "\n  note: the run may still be going; `cluster show ",
                       run.id, " --wait` follows it"));
    }
    if (is_first) Say(absl::StrCat("Still trying: ", failure.message()));
  }

  const std::string end =
      absl::StrCat(run.id, " ", absl::AsciiStrToLower(run.state),
                   After(Took(run.created, run.finished)));
  if (run.state != "SUCCEEDED") {
    return absl::AbortedError(
        absl::StrCat("run ", end, run.error.empty() ? "" : ": ", run.error));
  }
  Say("Run " + end);
  return absl::OkStatus();
}

}  // namespace penstock::cli
