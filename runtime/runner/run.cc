#include "penstock/runtime/runner/run.h"

#include <algorithm>
#include <filesystem>
#include <future>
#include <optional>
#include <random>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/runtime/runner/boards/boards.h"
#include "penstock/runtime/runner/caching/stored_cache.h"
#include "penstock/runtime/runner/driver/driver.h"
#include "penstock/runtime/runner/launching/machine.h"
#include "penstock/runtime/runner/launching/process_launcher.h"
#include "penstock/runtime/runner/provenance/git.h"
#include "penstock/runtime/runner/provenance/inputs.h"
#include "penstock/runtime/runner/scheduling/argument_forecast.h"
#include "penstock/runtime/runner/scheduling/goal.h"
#include "penstock/runtime/runner/storage/database.h"
#include "penstock/runtime/runner/storage/journal.h"
#include "penstock/runtime/runner/storage/results.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/runtime/runner/supplies/supplies.h"
#include "penstock/runtime/runner/workflow/arguments.h"
#include "penstock/runtime/runner/workflow/workflow.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner {
namespace {

namespace fs = std::filesystem;

// Records that come in quick succession share one write to the store.
constexpr absl::Duration kJournalInterval = absl::Milliseconds(20);

absl::StatusOr<RunInfo> RunToResume(const RunInfo& fresh,
                                    const RunOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto store, Store::Open(options.root));
  PENSTOCK_ASSIGN_OR_RETURN(const RunInfo earlier,
                            store->FindRun(options.resume));
  if (earlier.state == State::kDamaged) {
    return internal::Invalid("run ", earlier.id,
                             " cannot be resumed: ", earlier.message,
                             "; start a new run");
  }
  if (earlier.pipeline != fresh.pipeline) {
    return internal::Invalid("run ", earlier.id, " is of the pipeline ",
                             Quoted(earlier.pipeline), ", not of ",
                             Quoted(fresh.pipeline));
  }
  if (earlier.state == State::kSucceeded) {
    return internal::Invalid(
        "run ", earlier.id,
        " has succeeded, and stays as it is; leave out --resume to start a new "
        "run, which reuses the results that still hold");
  }
  // Its inputs and commands may hold relative paths.
  if (earlier.working_directory != fresh.working_directory &&
      earlier.former_working_directory != fresh.working_directory) {
    return internal::Invalid("run ", earlier.id, " was started in ",
                             earlier.working_directory,
                             "; resume it from there");
  }
  RunInfo run = fresh;
  run.id = earlier.id;
  run.start_time = earlier.start_time;
  for (const auto& param : earlier.params) {
    if (std::ranges::count(fresh.params, param.first, [](const auto& given) {
          return given.first;
        }) == 0) {
      run.params.push_back(param);
    }
  }
  return run;
}

absl::StatusOr<RunInfo> DescribeRun(const std::string& pipeline,
                                    const RunOptions& options) {
  std::error_code error;
  RunInfo run{.id = "dry-run",
              .pipeline = pipeline,
              .start_time = absl::Now(),
              .params = options.params,
              .working_directory = fs::current_path(error)};
  if (error) {
    return absl::ErrnoToStatus(error.value(), "no working directory");
  }
  if (!options.resume.empty()) return RunToResume(run, options);
  if (!options.dry_run) {
    run.id = absl::StrCat(
        absl::FormatTime("%Y%m%d-%H%M%S-", run.start_time, absl::UTCTimeZone()),
        absl::Hex(std::random_device()(), absl::kZeroPad8));
  }
  return run;
}

internal::RunContext NewContext(const RunInfo& run, const fs::path& root,
                                const RunOptions& options) {
  const fs::path folder = root / "runs" / run.id;
  return {.id = run.id,
          .pipeline = run.pipeline,
          .create_time = absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", run.start_time,
                                          absl::UTCTimeZone()),
          .working_directory = run.working_directory,
          .root = root,
          .folder = folder,
          .tasks_folder = folder / internal::kTasksFolder,
          .workspace = folder / internal::kWorkspaceFolder,
          .checkpoints_folder = folder / internal::kCheckpointsFolder,
          .dry_run = options.dry_run,
          .starts = options.resume.empty() ? 1 : 2};
}

}  // namespace

struct Run::Parts {
  // A dry run gets no journal, and a database only if the root has one.
  absl::Status OpenStore(const std::string& root, const RunInfo& run) {
    using internal::Database;
    using internal::Journal;
    auto opened =
        Database::Open(root, context.dry_run ? Database::IfMissing::kFail
                                             : Database::IfMissing::kCreate);
    if (context.dry_run && absl::IsNotFound(opened.status()))
      return absl::OkStatus();
    PENSTOCK_ASSIGN_OR_RETURN(database, std::move(opened));
    if (!context.dry_run) {
      PENSTOCK_ASSIGN_OR_RETURN(journal, context.is_resumed()
                                             ? Journal::Resume(*database, run)
                                             : Journal::Begin(*database, run));
      context.starts = static_cast<int>(journal->starts());
    }
    PENSTOCK_ASSIGN_OR_RETURN(
        results, internal::Results::Open(*database, run.id, context.dry_run));
    return absl::OkStatus();
  }

  // If the store cannot keep digests, files are only read again.
  internal::DigestMemo::Storage DigestStorage() {
    return {.load =
                [this](const std::string& folder) {
                  return results != nullptr
                             ? results->LoadDigests(folder).value_or("")
                             : "";
                },
            .save =
                [this](const std::string& folder, const std::string& notes) {
                  if (journal != nullptr)
                    results->SaveDigests(folder, notes).IgnoreError();
                }};
  }

  RunResult Execute() {
    RunResult outcome = driver->Execute();
    launcher->EndSurvivors();
    if (journal == nullptr) return outcome;
    digests->Save();
    if (const absl::Status status = journal->End(outcome);
        !status.ok() && outcome.state == State::kSucceeded) {
      outcome = {State::kFailed, std::string(status.message())};
    }
    // A run that has succeeded is never resumed.
    if (outcome.state == State::kSucceeded) {
      penstock::internal::ForceRemove(context.checkpoints_folder).IgnoreError();
    }
    return outcome;
  }

  internal::Workflow workflow;
  internal::RunContext context;
  std::string ir_file;
  std::unique_ptr<internal::Database> database;
  std::unique_ptr<internal::Journal> journal;
  std::unique_ptr<internal::Results> results;
  std::optional<internal::Digests> digests;
  internal::CodeVersions versions;
  std::unique_ptr<internal::Supplies> supplies;
  std::unique_ptr<internal::Launcher> launcher;
  std::unique_ptr<internal::Cache> cache;
  std::optional<internal::ArgumentForecast> forecast;
  std::optional<internal::Boards> boards;
  std::optional<internal::Driver> driver;
  std::shared_future<RunResult> result;
};

absl::StatusOr<std::unique_ptr<Run>> Run::Start(const ir::Document& document,
                                                RunOptions options) {
  if (options.jobs < 0) {
    return absl::InvalidArgumentError("the number of jobs cannot be negative");
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      const internal::Capacity capacity,
      internal::FindCapacity(
          {options.cpus, options.memory_bytes, options.gpus}));
  Diagnostics diagnostics;
  ir::Verify(document, diagnostics);
  if (diagnostics.has_errors()) {
    return absl::InvalidArgumentError(
        absl::StripAsciiWhitespace(diagnostics.ToString(Severity::kError)));
  }

  auto parts = std::make_unique<Parts>();
  PENSTOCK_ASSIGN_OR_RETURN(
      parts->workflow,
      internal::MakeWorkflow(document, options.host_access.reuse));
  PENSTOCK_ASSIGN_OR_RETURN(RunInfo run,
                            DescribeRun(parts->workflow.name, options));
  const std::string root =
      internal::AbsolutePath(options.root, run.working_directory);
  parts->context = NewContext(run, root, options);
  parts->context.gpu_count = capacity.gpu_count();
  const internal::PlacementRules rules{options.host_access, options.on_host,
                                       options.in_images};
  PENSTOCK_ASSIGN_OR_RETURN(
      parts->supplies,
      internal::Supplies::Read(options.supplies, parts->workflow,
                               parts->context, rules, options.only_variables));
  parts->digests.emplace(root, parts->DigestStorage());
  PENSTOCK_ASSIGN_OR_RETURN(
      parts->launcher, internal::NewProcessLauncher(
                           {rules, options.engine, options.only_variables,
                            parts->supplies->Masks()},
                           parts->context, *parts->digests, parts->versions));
  const internal::ReuseRules reuse{options.use_cache, options.observe,
                                   options.force, options.reuse,
                                   options.unobserved};
  parts->ir_file = fs::path(parts->context.folder) / internal::kIrFile;

  internal::Mistakes mistakes;
  internal::Bindings arguments =
      internal::ParseArguments(parts->workflow.root(), run.params,
                               parts->context.working_directory, mistakes);
  reuse.Check(parts->workflow, mistakes);
  parts->supplies->Check(arguments, mistakes);
  internal::CheckGoal(options.until, parts->workflow, mistakes);
  if (!options.dry_run) parts->launcher->Prepare(parts->workflow, mistakes);
  PENSTOCK_RETURN_IF_ERROR(internal::ToStatus(mistakes));
  // A dry run starts no command, and shows even one that is too long.
  if (!options.dry_run) {
    parts->forecast.emplace(
        parts->workflow, parts->context,
        [&rules](const internal::Container& container) {
          const auto place = internal::Place(container, rules);
          return place.ok() &&
                 place->kind == internal::Placement::Kind::kProgram;
        });
    PENSTOCK_RETURN_IF_ERROR(parts->forecast->CheckRun(arguments));
  }
  if (options.on_ignored_setting) {
    for (const std::string& line :
         internal::IgnoredSettings(parts->workflow, rules)) {
      options.on_ignored_setting(line);
    }
  }

  run.inputs = internal::InputValues(parts->workflow.root(), arguments);
  if (!options.dry_run) run.git = internal::ReadGit(run.working_directory);
  PENSTOCK_RETURN_IF_ERROR(parts->OpenStore(root, run));
  if (!options.dry_run) {
    PENSTOCK_RETURN_IF_ERROR(ir::WriteDocument(document, parts->ir_file));
    // Only a replay reads this, and it can be told the programs instead.
    ir::WriteHostAccess(
        internal::AccessInUse(parts->workflow, rules, run.working_directory),
        fs::path(parts->context.folder) / internal::kHostAccessFile)
        .IgnoreError();
  }
  if (!options.dry_run && parts->context.is_resumed()) {
    PENSTOCK_RETURN_IF_ERROR(parts->launcher->RemoveLeftovers());
  }
  parts->cache = internal::NewStoredCache(reuse, parts->results.get(),
                                          parts->context, *parts->launcher,
                                          *parts->digests, parts->versions);
  internal::Journal* const journal = parts->journal.get();
  internal::Boards* const boards =
      options.dry_run ? nullptr
                      : &parts->boards.emplace(
                            parts->context.folder,
                            internal::Boards::Listener{
                                options.on_board, options.on_board_failure});
  parts->driver.emplace(
      parts->workflow, parts->context, std::move(arguments), *parts->launcher,
      internal::Driver::Options{
          .jobs = std::min(
              options.jobs > 0 ? options.jobs : internal::DefaultJobs(capacity),
              internal::MostAttemptsAtOnce()),
          .capacity = capacity,
          .now = absl::Now,
          .on_task =
              [journal,
               observer = std::move(options.on_task)](const TaskRecord& task) {
                if (journal != nullptr) journal->Record(task);
                if (observer) observer(task);
              },
          .on_attempt =
              [boards](const internal::Launch& launch) {
                if (boards != nullptr) boards->OnAttempt(launch);
              },
          .on_end =
              [boards](const internal::Launch& launch) {
                if (boards != nullptr) boards->OnEnd(launch);
              },
          .on_unobserved = std::move(options.on_unobserved),
          .on_oversized = std::move(options.on_oversized),
          .on_idle =
              [journal] {
                return journal != nullptr ? journal->Flush() : absl::OkStatus();
              },
          .idle_interval = kJournalInterval,
          .cache = parts->cache.get(),
          .forecast = parts->forecast ? &*parts->forecast : nullptr,
          .fail_fast = options.fail_fast,
          .needs_supplies = std::bind_front(&internal::Supplies::AreNeededBy,
                                            parts->supplies.get()),
          .supply = std::bind_front(&internal::Supplies::Provide,
                                    parts->supplies.get()),
          .until = options.until});
  parts->result = std::async(std::launch::async, &Parts::Execute, parts.get());
  return std::unique_ptr<Run>(new Run(std::move(parts)));
}

Run::Run(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Run::~Run() {
  Cancel();
  Cancel();
  parts_->result.wait();
}

const std::string& Run::id() const { return parts_->context.id; }

const std::string& Run::ir_file() const { return parts_->ir_file; }

const std::string& Run::tasks_folder() const {
  return parts_->context.tasks_folder;
}

void Run::Cancel() { parts_->driver->Cancel(); }

bool Run::WaitFor(absl::Duration timeout) const {
  // A longer time would overflow the standard library's clock.
  timeout = std::min(timeout, absl::Hours(24 * 365 * 100));
  return parts_->result.wait_for(absl::ToChronoNanoseconds(timeout)) ==
         std::future_status::ready;
}

const RunResult& Run::Wait() const { return parts_->result.get(); }

}  // namespace penstock::runner
