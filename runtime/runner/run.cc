#include "penstock/runtime/runner/run.h"

#include <sched.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <future>
#include <optional>
#include <random>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/diagnostics/status_macros.h"
#include "penstock/compiler/ir/verifier.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/runtime/runner/internal/arguments.h"
#include "penstock/runtime/runner/internal/driver.h"
#include "penstock/runtime/runner/internal/plan.h"
#include "penstock/runtime/runner/internal/process_launcher.h"

namespace penstock::runner {
namespace {

namespace fs = std::filesystem;

int ProcessorCount() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1;
}

absl::StatusOr<internal::RunContext> NewContext(const std::string& pipeline,
                                                const RunOptions& options) {
  std::error_code error;
  const fs::path here = fs::current_path(error);
  if (error) {
    return absl::ErrnoToStatus(error.value(), "no working directory");
  }
  const absl::Time now = absl::Now();
  const std::string id =
      options.dry_run
          ? "dry-run"
          : absl::StrCat(
                absl::FormatTime("%Y%m%d-%H%M%S-", now, absl::UTCTimeZone()),
                absl::Hex(std::random_device()(), absl::kZeroPad8));
  const fs::path folder =
      fs::path(internal::AbsolutePath(options.root, here)) / "runs" / id;
  return internal::RunContext{
      .id = id,
      .pipeline = pipeline,
      .create_time =
          absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", now, absl::UTCTimeZone()),
      .working_directory = here,
      .folder = folder,
      .tasks_folder = folder / "tasks",
      .workspace = folder / "workspace",
      .dry_run = options.dry_run};
}

absl::Status CreateFolders(const internal::RunContext& context) {
  const fs::path runs = fs::path(context.folder).parent_path();
  std::error_code error;
  fs::create_directories(runs, error);
  if (error) {
    return absl::ErrnoToStatus(error.value(), "cannot create " + runs.string());
  }
  // These must be new, so that all that they hold is this run's.
  for (const std::string& folder :
       {context.folder, context.tasks_folder, context.workspace}) {
    if (mkdir(folder.c_str(), 0777) != 0) {
      return absl::ErrnoToStatus(errno, "cannot create " + folder);
    }
  }
  return absl::OkStatus();
}

}  // namespace

struct Run::Parts {
  internal::Plan plan;
  internal::RunContext context;
  std::string ir_file;
  std::unique_ptr<internal::Launcher> launcher;
  std::optional<internal::Driver> driver;
  std::shared_future<RunResult> result;
};

absl::StatusOr<std::unique_ptr<Run>> Run::Start(const ir::Document& document,
                                                RunOptions options) {
  if (options.jobs < 0) {
    return absl::InvalidArgumentError("the number of jobs cannot be negative");
  }
  Diagnostics diagnostics;
  ir::Verify(document, diagnostics);
  if (diagnostics.has_errors()) {
    return absl::InvalidArgumentError(
        absl::StripAsciiWhitespace(diagnostics.ToString(Severity::kError)));
  }

  auto parts = std::make_unique<Parts>();
  PENSTOCK_ASSIGN_OR_RETURN(parts->plan, internal::MakePlan(document));
  PENSTOCK_ASSIGN_OR_RETURN(parts->context,
                            NewContext(parts->plan.name, options));
  const internal::PlacementRules rules{options.host_access, options.on_host,
                                       options.in_images};
  PENSTOCK_ASSIGN_OR_RETURN(
      parts->launcher,
      internal::NewProcessLauncher(rules, options.engine, parts->context));
  parts->ir_file = parts->context.folder + "/pipeline.yaml";

  internal::Mistakes mistakes;
  internal::Bindings arguments =
      internal::ParseArguments(parts->plan.root(), options.params,
                               parts->context.working_directory, mistakes);
  if (!options.dry_run) parts->launcher->Check(parts->plan, mistakes);
  PENSTOCK_RETURN_IF_ERROR(internal::ToStatus(mistakes));
  if (options.on_ignored_setting) {
    for (const std::string& line :
         internal::IgnoredSettings(parts->plan, rules)) {
      options.on_ignored_setting(line);
    }
  }

  if (!options.dry_run) {
    PENSTOCK_RETURN_IF_ERROR(CreateFolders(parts->context));
    PENSTOCK_RETURN_IF_ERROR(ir::WriteDocument(document, parts->ir_file));
  }
  parts->driver.emplace(
      parts->plan, parts->context, std::move(arguments), *parts->launcher,
      internal::Driver::Options{
          .jobs = options.jobs > 0 ? options.jobs : ProcessorCount(),
          .now = absl::Now,
          .on_task = std::move(options.on_task)});
  parts->result = std::async(std::launch::async, &internal::Driver::Execute,
                             &*parts->driver);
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
