#include "penstock/tools/cli/verbs/run/run_command.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/cli/verbs/run/progress.h"

namespace penstock::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;
constexpr absl::Duration kTick = absl::Milliseconds(50);
// A wrapper such as timeout(1) signals its child and then its whole group. So
// soon after the first, a signal is no second request.
constexpr absl::Duration kEcho = absl::Milliseconds(200);

// Counts the signals that ask the program to stop, while it lives.
class Interrupts {
 public:
  Interrupts() {
    count_ = 0;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      Handle(signal, [](int) { ++count_; });
      // A program that was started with hang-ups ignored, as by nohup, keeps
      // ignoring them.
      if (signal == SIGHUP && previous_[signal].sa_handler == SIG_IGN) {
        std::signal(signal, SIG_IGN);
      }
    }
    // SIGPIPE would end this program when its output is closed, and leave the
    // tasks running.
    Handle(SIGPIPE, SIG_IGN);
    // If SIGCHLD were ignored, the exit statuses of tasks would be lost.
    Handle(SIGCHLD, SIG_DFL);
  }

  ~Interrupts() {
    for (const auto& [signal, action] : previous_) {
      sigaction(signal, &action, nullptr);
    }
  }

  int count() const { return count_; }

 private:
  void Handle(int signal, void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, &previous_[signal]);
  }

  static inline std::atomic<int> count_;
  std::map<int, struct sigaction> previous_;
};

void PrintErrors(std::string_view lines) {
  for (const std::string_view line : absl::StrSplit(lines, '\n')) {
    // The verifier's lines start with their severity already.
    const bool labelled = line.starts_with("error: ") || line.starts_with(' ');
    std::fprintf(stderr, "%s%s\n",
                 labelled ? "" : "error: ", Printable(line).c_str());
  }
}

void Print(std::string text) {
  if (isatty(STDOUT_FILENO) != 0) text = Printable(text);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

// Sets the run's `params`, or prints what is wrong and returns false.
bool SetInputs(const ir::Document& document, const InputFlags& inputs,
               runner::RunOptions& options) {
  InputTexts earlier;
  if (!options.resume.empty() && !inputs.empty()) {
    const auto store = runner::Store::Open(options.root);
    const absl::StatusOr<runner::RunInfo> run =
        store.ok() ? (*store)->FindRun(options.resume) : store.status();
    if (!run.ok()) {
      PrintErrors(run.status().message());
      return false;
    }
    // "last" must not come to mean another run meanwhile.
    options.resume = run->id;
    earlier = run->params;
  }
  Diagnostics diagnostics;
  options.params = inputs.Resolve(document, earlier, diagnostics);
  std::cerr << diagnostics.ToString();
  return !diagnostics.has_errors();
}

// Waits for the end of the run, and passes interrupts on to it.
const runner::RunResult& Follow(runner::Run& run, const Interrupts& interrupts,
                                Progress& progress) {
  int seen = 0;
  absl::Time last_cancel = absl::InfinitePast();
  while (!run.WaitFor(kTick)) {
    const int count = interrupts.count();
    if (std::exchange(seen, count) < count &&
        absl::Now() > last_cancel + kEcho) {
      progress.Say(
          last_cancel == absl::InfinitePast()
              ? "Canceling. Exit tasks still run; interrupt again to stop them."
              : "Stopping all tasks.");
      last_cancel = absl::Now();
      run.Cancel();
    }
    progress.Tick();
  }
  return run.Wait();
}

}  // namespace

int RunCommand(const ir::Document& document, const ir::HostAccess& host_access,
               const RunFlags& flags) {
  runner::RunOptions options{.root = flags.root,
                             .jobs = flags.jobs,
                             .cpus = flags.cpus,
                             .memory_bytes = flags.memory_bytes,
                             .gpus = flags.gpus,
                             .dry_run = flags.dry_run,
                             .resume = flags.resume,
                             .use_cache = !flags.no_cache,
                             .force = flags.force,
                             .reuse = flags.reuse,
                             .observe = !flags.no_observe,
                             .unobserved = flags.unobserved,
                             .fail_fast = flags.fail_fast,
                             .until = flags.until,
                             .host_access = host_access,
                             .on_host = flags.on_host,
                             .in_images = flags.in_images,
                             .engine = flags.engine};
  options.on_ignored_setting = [](const std::string& line) {
    std::fprintf(stderr, "note: %s\n", Printable(line).c_str());
  };
  if (!flags.only_env.empty()) {
    options.only_variables = std::vector<std::string>(
        absl::StrSplit(absl::StrJoin(flags.only_env, ","), ','));
  }
  if (const absl::Status usage = flags.inputs.Check(); !usage.ok()) {
    PrintErrors(usage.message());
    return kBadUsage;
  }
  if (!SetInputs(document, flags.inputs, options)) return kFailure;

  Progress progress(stderr);
  options.on_unobserved = [&](const std::string& line) {
    progress.Say("note: " + line);
  };
  options.on_oversized = options.on_unobserved;
  options.supplies = flags.supplies.Options();
  options.supplies.on_note = options.on_unobserved;
  options.on_board = [&](const std::string& folder) {
    progress.Say("To watch: " + ShellText({"tensorboard", "--logdir", folder}));
  };
  options.on_board_failure = [&](const std::string& line) {
    progress.Say("warning: " + line);
  };
  std::vector<std::string> tasks_json;
  // Which items a loop has is known only as it runs.
  std::vector<std::string> unmet = flags.force;
  options.on_task = [&](const runner::TaskRecord& task) {
    std::erase_if(unmet, [&](const auto& text) { return Selects(text, task); });
    progress.OnTask(task);
    if (task.state == runner::State::kRunning ||
        task.state == runner::State::kRetrying) {
      return;
    }
    if (flags.json) {
      tasks_json.push_back(TaskJson(task));
    } else if (task.state == runner::State::kPlanned) {
      Print(Printable(absl::StrCat(
          task.label, ": ",
          task.command.empty() ? "(no command)" : ShellText(task.command), "\n",
          task.cache_note.empty() ? "" : "  why: " + task.cache_note + "\n")));
    }
  };

  const Interrupts interrupts;
  const auto started = runner::Run::Start(document, std::move(options));
  if (!started.ok()) {
    PrintErrors(started.status().message());
    return kFailure;
  }
  runner::Run& run = **started;
  const runner::RunResult& result = Follow(run, interrupts, progress);

  std::fflush(stdout);
  if (!flags.dry_run) {
    for (const std::string& text : unmet)
      progress.Say("warning: --force " + Quoted(text) +
                   " named no task of this run");
    progress.Say(absl::StrCat("IR: ", run.ir_file(),
                              "\nTask logs: ", run.tasks_folder()));
    if (result.state != runner::State::kSucceeded)
      progress.Say("To carry on: --resume " + run.id());
  }
  progress.Finish(flags.dry_run ? "Dry run" : "Run " + run.id(), result);
  if (flags.json) {
    Print(RunJson(run.id(), result, tasks_json));
  } else if (!flags.dry_run) {
    Print(OutputsText(result.outputs));
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    PrintErrors(
        absl::StrCat("cannot write the result: ", std::strerror(errno)));
    return kFailure;
  }

  const bool did_as_asked = result.state == runner::State::kSucceeded ||
                            result.state == runner::State::kStopped;
  return did_as_asked ? 0 : kFailure;
}

}  // namespace penstock::cli
