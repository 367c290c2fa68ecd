#include "penstock/tools/cli/verbs/events/events_verb.h"

#include <fnmatch.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/curves.h"
#include "penstock/runtime/tensorboard/reader.h"
#include "penstock/runtime/tensorboard/value.h"
#include "penstock/tools/cli/verb.h"
#include "penstock/tools/cli/verbs/events/print.h"
#include "penstock/tools/cli/verbs/events/trials.h"

namespace penstock::cli {
namespace {

using tensorboard::Value;
using tensorboard::ValueKind;

struct EventsFlags {
  std::string path;
  std::vector<std::string> runs;
  std::vector<std::string> tags;
  bool json = false;
  bool follow = false;
  bool summary = false;
  bool hparams = false;
  bool keep_abandoned = false;
};

// A name such as "loss[0]" matches itself, though it reads like a pattern.
bool Selects(const std::vector<std::string>& patterns, std::string_view name) {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return pattern == name ||
                  fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
         });
}

tensorboard::ReaderOptions Options(const EventsFlags& flags) {
  return {.keep_abandoned = flags.keep_abandoned,
          .wants_run = [&flags](std::string_view run) {
            return Selects(flags.runs, run);
          }};
}

int Conclude(const EventsFlags& flags, absl::Status status, bool found) {
  if (!std::cout.flush()) {
    status.Update(absl::UnavailableError("cannot write to standard output"));
  }
  if (status.ok() && !found) {
    const bool filtered = !flags.runs.empty() || !flags.tags.empty();
    std::cerr << "note: " << flags.path << " has no scalars"
              << (filtered ? " that match; --summary lists runs and tags" : "")
              << "\n";
  }
  return ExitStatus(status);
}

int PrintSummary(const EventsFlags& flags) {
  auto [curves, status] =
      tensorboard::ReadCurves(flags.path, /*max_points=*/1000, Options(flags));
  std::erase_if(curves, [&](const tensorboard::Curve& curve) {
    return !Selects(flags.tags, curve.tag);
  });
  if (!curves.empty()) std::cout << SummaryTable(curves);
  return Conclude(flags, status, !curves.empty());
}

// Runs and tags are selected last, since a row may draw on several folders.
int PrintTrials(const EventsFlags& flags) {
  TrialCollector collector;
  absl::Status status =
      tensorboard::Reader(flags.path, {.keep_abandoned = flags.keep_abandoned})
          .Read([&](const Value& value) { collector.Add(value); });
  status.Update(collector.status());
  std::vector<TrialRow> trials = collector.Rows();
  std::erase_if(trials, [&](const TrialRow& trial) {
    return !Selects(flags.runs, trial.run);
  });
  for (TrialRow& trial : trials) {
    std::erase_if(trial.metrics, [&](const auto& metric) {
      return !Selects(flags.tags, metric.first);
    });
  }
  if (!flags.summary) {
    std::cout << (flags.json ? TrialsJson(trials) : TrialsCsv(trials));
  } else if (!trials.empty()) {
    std::cout << TrialsTable(trials);
  }
  return Conclude(flags, status, !trials.empty());
}

int PrintRows(const EventsFlags& flags) {
  RowPrinter rows(std::cout,
                  flags.json ? RowFormat::kJsonArray : RowFormat::kCsv);
  bool found = false;
  const absl::Status status =
      tensorboard::Reader(flags.path, Options(flags)).Read([&](const Value& v) {
        if (v.kind != ValueKind::kScalar || !Selects(flags.tags, v.tag)) return;
        rows.Print(v);
        found = true;
      });
  rows.Finish();
  return Conclude(flags, status, found);
}

// Waits a moment. Returns false if nobody reads the output any more.
bool Pause() {
  pollfd output = {.fd = STDOUT_FILENO};
  return poll(&output, 1, /*timeout=*/250) <= 0;
}

int Follow(const EventsFlags& flags) {
  RowPrinter rows(std::cout,
                  flags.json ? RowFormat::kJsonLines : RowFormat::kCsv);
  tensorboard::Reader reader(flags.path, Options(flags));
  absl::Status previous;
  bool caught_up = false;
  do {
    // A writer records each resumption twice, so a note that repeats the last
    // one is not printed.
    std::string last_note;
    const absl::Status status = reader.Read([&](const Value& value) {
      if (value.kind == ValueKind::kScalar && Selects(flags.tags, value.tag)) {
        rows.Print(value);
      } else if (value.kind == ValueKind::kResume && caught_up) {
        const std::string note =
            "note: run " + std::string(value.run) + " resumes at step " +
            std::to_string(value.step) +
            ", and abandons its earlier points from there on\n";
        if (note != last_note) std::cerr << note;
        last_note = note;
      }
    });
    if (!status.ok() && status != previous) {
      std::cerr << "warning: " << status.message() << "\n";
    }
    previous = status;
    caught_up = true;
  } while (std::cout.flush() && Pause());
  return Conclude(flags, absl::OkStatus(), /*found=*/true);
}

int Run(const EventsFlags& flags) {
  if (flags.summary && (flags.json || flags.follow)) {
    std::cerr << "error: --summary goes with neither --json nor --follow\n";
    return kExitBadUsage;
  }
  if (flags.hparams && flags.follow) {
    std::cerr << "error: --hparams does not go with --follow\n";
    return kExitBadUsage;
  }
  if (flags.hparams) return PrintTrials(flags);
  if (flags.summary) return PrintSummary(flags);
  return flags.follow ? Follow(flags) : PrintRows(flags);
}

}  // namespace

Verb EventsVerb() {
  const auto flags = std::make_shared<EventsFlags>();
  return {
      .name = "events",
      .help = "Print the scalars of a TensorBoard log folder, as CSV",
      .flags = {{"DIR", "", "A log folder, or one event file", &flags->path,
                 true},
                {"--run", "PATTERN", "Only these runs, such as 'sweep/*'",
                 &flags->runs},
                {"--tag", "PATTERN", "Only these tags", &flags->tags},
                {"--json", "", "Print JSON; with --follow, an object a line",
                 &flags->json},
                {"-f,--follow", "", "Go on printing as the folder grows",
                 &flags->follow},
                {"--summary", "", "Print a row and a small curve for each tag",
                 &flags->summary},
                {"--hparams", "",
                 "Print each run's hyperparameters and final metrics",
                 &flags->hparams},
                {"--keep-abandoned", "",
                 "Include the points that a resumed run abandoned",
                 &flags->keep_abandoned}},
      .run = [flags] { return Run(*flags); }};
}

}  // namespace penstock::cli
