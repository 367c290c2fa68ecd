#include "penstock/runtime/runner/driver/driver.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/runtime/component/contract/cluster.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/scheduling/connectors.h"
#include "penstock/runtime/runner/workflow/templates.h"
#include "penstock/sdk/base/full_disk.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// While the waiting tasks leave a job free, this many are searched for one that
// fits.
constexpr size_t kMostWaitingTasks = 1000;

// How long to wait after the failed attempt in `record`, if another follows.
std::optional<absl::Duration> RetryDelay(const RetryPolicy* policy,
                                         const TaskRecord& record) {
  if (policy == nullptr || record.attempts > policy->max_retries) {
    return std::nullopt;
  }
  absl::Duration delay;
  if (policy->backoff > absl::ZeroDuration()) {
    delay = policy->backoff * std::pow(policy->factor, record.attempts - 1);
  }
  if (record.duration + delay >= policy->window) return std::nullopt;
  return delay;
}

// Makes unknown the outputs that a dry run has no value for.
void AddUnknowns(const Component& component, Bindings& outputs) {
  for (const auto& [name, output] : component.output_parameters) {
    outputs.parameters.try_emplace(name, Unknown());
  }
  for (const auto& [name, output] : component.output_artifacts) {
    outputs.artifacts.try_emplace(name, Unknown());
  }
}

}  // namespace

Driver::Driver(const Workflow& workflow, const RunContext& context,
               Bindings arguments, Launcher& launcher, Options options)
    : context_(context),
      launcher_(launcher),
      options_(std::move(options)),
      scheduler_(
          workflow, context, std::move(arguments),
          [this](const TaskRecord& record) { Report(record); }, options_.until),
      queue_(options_.capacity, options_.jobs) {
  scheduler_.UseForecast(options_.forecast);
}

Driver::~Driver() {
  // Jobs remain only if an exception left Execute(), and threads may use them.
  for (const auto& [id, job] : jobs_) {
    job.launch.stop.Request();
    job.launch.stop.Request();
  }
  while (running_ > 0)
    running_ -= launcher_.Wait(absl::InfiniteDuration()).size();
}

RunResult Driver::Execute() {
  absl::Time next_idle = absl::InfinitePast();
  while (true) {
    do {
      ApplyCancel();
    } while (StartOne());
    if (scheduler_.result() && in_background_ == 0) return Result();
    const absl::Time now = options_.now();
    const bool idle_is_due = now >= next_idle;
    if (options_.on_idle && idle_status_.ok() && idle_is_due) {
      next_idle = now + options_.idle_interval;
      idle_status_ = options_.on_idle();
      if (!idle_status_.ok()) Halt();
    }
    if (halt_pending_) continue;

    absl::Time wake = idle_is_due ? absl::InfiniteFuture() : next_idle;
    if (!retries_.empty()) wake = std::min(wake, retries_.begin()->first);
    std::vector<Exit> exits = launcher_.Wait(wake - now);
    running_ -= exits.size();
    for (Exit& exit : exits) {
      Job& job = jobs_.at(exit.id);
      job.footprint.Add(std::move(exit.footprint));
      job.rest_of_footprint = std::move(exit.rest_of_footprint);
      OnExit(job, std::move(exit.outputs));
    }
    RunContinuations();
  }
}

// Calls `work` on another thread, and afterwards `then` on the loop's.
void Driver::InBackground(std::function<void()> work,
                          std::function<void()> then) {
  ++in_background_;
  workers_.Post(
      [this, work = std::move(work), then = std::move(then)]() mutable {
        try {
          work();
        } catch (const std::bad_alloc&) {
          // The task then runs, or leaves no result for later runs.
        }
        {
          const std::lock_guard lock(mutex_);
          continuations_.push_back(std::move(then));
        }
        launcher_.Wake();
      });
}

void Driver::RunContinuations() {
  std::unique_lock lock(mutex_);
  const auto continuations = std::exchange(continuations_, {});
  lock.unlock();
  for (const std::function<void()>& then : continuations) {
    --in_background_;
    then();
  }
}

void Driver::Cancel() {
  ++cancels_asked_;
  launcher_.Wake();
}

void Driver::ApplyCancel() {
  if (std::exchange(halt_pending_, false)) StopCanceledJobs();
  for (; cancels_applied_ < cancels_asked_; ++cancels_applied_) {
    scheduler_.Cancel(cancels_applied_ == 0 ? Canceled::kAllButExitTasks
                                            : Canceled::kEverything);
    StopCanceledJobs();
  }
}

void Driver::StopCanceledJobs() {
  std::erase_if(retries_, [&](const auto& retry) {
    Job& job = jobs_.at(retry.second);
    if (!scheduler_.IsCanceled(job.in_exit_task)) return false;
    Finish(job, absl::CancelledError());
    return true;
  });
  queue_.RemoveIf([&](TaskId id) {
    Job& job = jobs_.at(id);
    if (!scheduler_.IsCanceled(job.in_exit_task)) return false;
    if (job.launch.record.attempts == 0) job.launch.record.log.clear();
    Finish(job, absl::CancelledError());
    return true;
  });
  for (const auto& [id, job] : jobs_) {
    if (scheduler_.IsCanceled(job.in_exit_task)) job.launch.stop.Request();
  }
}

// Stops all but exit tasks, because of a failure.
void Driver::Halt() {
  if (scheduler_.IsCanceled(/*in_exit_task=*/false)) return;
  scheduler_.Cancel(Canceled::kAllButExitTasks);
  halted_ = halt_pending_ = true;
}

RunResult Driver::Result() const {
  RunResult result = *scheduler_.result();
  if (halted_) result.state = State::kFailed;
  if (!idle_status_.ok()) result.message = idle_status_.message();
  return result;
}

// No two starts of a run share a name, so no orphan can write to this folder.
std::string Driver::NewFolder(const std::string& name) {
  return absl::StrCat(
      context_.tasks_folder, "/",
      context_.is_resumed() ? absl::StrCat(context_.starts, ".") : "",
      absl::Dec(++containers_seen_, absl::kZeroPad4), "-", SafeFileName(name));
}

// Whether there was anything to start.
bool Driver::StartOne() {
  while (!retries_.empty() && retries_.begin()->first <= options_.now()) {
    const Job& job = jobs_.at(retries_.extract(retries_.begin()).mapped());
    queue_.Add(job.ticket, job.launch.id, job.launch.request);
  }
  if (std::optional<ResourceQueue::Grant> grant = queue_.Take()) {
    Job& job = jobs_.at(grant->task);
    job.launch.gpus = std::move(grant->gpus);
    Attempt(job);
    return true;
  }
  // The cache works on some tasks while others run, so that no processor waits
  // for it. With one job, each task still sees all that those before it did.
  const bool looks_ahead = options_.cache != nullptr && options_.jobs > 1;
  const bool seeks_a_fit =
      running_ < options_.jobs && queue_.waiting() < kMostWaitingTasks;
  const int64_t in_hand =
      running_ + in_background_ +
      (seeks_a_fit ? 0 : static_cast<int64_t>(queue_.waiting()));
  if (in_hand >= int64_t{options_.jobs} * (looks_ahead ? 3 : 1)) return false;
  std::optional<ReadyTask> task = scheduler_.Next();
  if (!task) return false;
  Supply(*std::move(task));
  return true;
}

// Dispatches a task once it has its secrets, volumes and downloads.
void Driver::Supply(ReadyTask task) {
  if (!options_.needs_supplies || !options_.needs_supplies(task)) {
    Dispatch(std::move(task));
    return;
  }
  Job& job = jobs_[task.id];
  job.in_exit_task = task.in_exit_task;
  const auto shared = std::make_shared<ReadyTask>(std::move(task));
  const auto supply = [this, &job, shared] {
    absl::Status& lack = shared->inputs.lack;
    if (!lack.ok()) return;
    // This stays if the call ends with an exception.
    lack = absl::ResourceExhaustedError("the runner is out of memory");
    lack = options_.supply(*shared, job.launch);
  };
  const auto dispatch = [this, shared] { Dispatch(std::move(*shared)); };
  if (context_.dry_run) {
    supply();
    dispatch();
  } else {
    InBackground(supply, dispatch);
  }
}

// Finishes the task at once if it needs no process, and else lines it up.
void Driver::Dispatch(ReadyTask task) {
  Job& job = jobs_[task.id];
  job.retry = task.retry;
  job.in_exit_task = task.in_exit_task;
  Launch& launch = job.launch;
  launch.may_be_retried = task.retry != nullptr;
  launch.id = task.id;
  launch.identity = task.identity;
  launch.component = task.task->component;
  TaskRecord& record = launch.record;
  record.name = task.task->name;
  record.path = task.path;
  record.label = task.label;
  record.is_added = task.task->is_added;
  record.start_time = options_.now();

  absl::StatusOr<Ports> outputs;
  if (launch.component->importer) {
    outputs = Import(task);
  } else {
    launch.folder = NewFolder(record.name);
    launch.checkpoint =
        CheckpointFolderFor(context_, record.name, task.identity,
                            *launch.component, task.inputs.ports);
    const absl::Status status = ExpandCommand(
        {context_, record.name, task.identity}, task.inputs, launch);
    outputs =
        status.ok() ? absl::StatusOr<Ports>(PlannedOutputs(launch)) : status;
    if (status.ok() && options_.cache != nullptr)
      options_.cache->Consider(task, launch);
  }
  if (!launch.may_be_reused) {
    Proceed(job, std::move(task), std::move(outputs));
    return;
  }
  const auto shared = std::make_shared<ReadyTask>(std::move(task));
  const auto look_up = [this, &job, shared] {
    if (options_.cache->Reuse(*shared, job.launch, job.fingerprint)) {
      job.launch.record.state = State::kCached;
    } else if (!context_.dry_run) {
      launcher_.Anticipate(job.launch);
    }
  };
  const auto proceed = [this, &job, shared, outputs] {
    Proceed(job, std::move(*shared), outputs);
  };
  // A dry run lists its tasks in the same order every time.
  if (context_.dry_run) {
    look_up();
    proceed();
  } else {
    InBackground(look_up, proceed);
  }
}

// Goes on with a task once the cache has answered. `outputs` are those that it
// has without running, or why it cannot run.
void Driver::Proceed(Job& job, ReadyTask task, absl::StatusOr<Ports> outputs) {
  Launch& launch = job.launch;
  TaskRecord& record = launch.record;
  record.need_names = std::move(task.inputs.need_names);
  record.defaulted = std::move(task.inputs.defaulted);
  record.inputs = std::move(task.inputs.ports);
  if (launch.checkpoint != nullptr) launch.checkpoint->PassIn(record.inputs);
  for (const std::string& name : task.inputs.unknown) {
    record.inputs.parameters.erase(name);
    record.inputs.artifacts.erase(name);
  }
  if (record.state == State::kCached) {
    if (options_.on_end) options_.on_end(launch);
    Close(job);
    return;
  }
  if (launch.stop.requests() > 0) outputs = absl::CancelledError();
  // A dry run goes on past a task that only lacks an input.
  if (!outputs.ok() &&
      (task.in_doubt ||
       (context_.dry_run && absl::IsFailedPrecondition(outputs.status())))) {
    record.message =
        absl::StrCat("fails if it runs: ", outputs.status().message());
    outputs = Ports();
  }
  if (outputs.ok()) TellIfOversized(launch);
  if (!outputs.ok() || launch.component->importer || context_.dry_run) {
    Finish(job, std::move(outputs));
    return;
  }
  record.log = launch.log();
  launch.environment = launch.component->container->environment;
  launch.environment[penstock::internal::kLocalRunVariable] = "1";
  // Python would hold back what it prints to a file, and lose it if killed.
  launch.environment.try_emplace("PYTHONUNBUFFERED", "1");
  launch.environment["KFP_POD_NAME"] =
      record.name.substr(0, record.name.find('\0'));
  launch.environment["KFP_POD_UID"] =
      absl::StrCat(context_.id, "-", task.identity);
  job.ticket = queue_.NewTicket();
  queue_.Add(job.ticket, launch.id, launch.request);
}

absl::StatusOr<Ports> Driver::Import(const ReadyTask& task) const {
  PENSTOCK_RETURN_IF_ERROR(task.inputs.lack);
  if (!task.inputs.unknown.empty()) return Ports();
  const Component& component = *task.task->component;
  const TaskIdentity identity{context_, task.task->name, task.identity};
  std::optional<std::string> missing;
  const auto find_input = [&](const std::string& name) -> const Json* {
    const auto found = task.inputs.ports.parameters.find(name);
    if (found != task.inputs.ports.parameters.end()) return &found->second;
    missing = name;
    return nullptr;
  };
  const auto uri = ExpandConstant(component.importer->uri, identity, find_input)
                       .get<std::string>();
  if (missing) return Invalid("input ", Quoted(*missing), " has no value");
  if (uri.empty()) return Invalid("the URI to import is empty");
  const Artifact artifact{
      ResolveUri(uri, context_.working_directory), component.importer->type,
      ExpandConstant(component.importer->metadata, identity, find_input)};
  // A task that a dry run did not start might have written the file.
  if (!context_.dry_run || !task.has_upstream) {
    PENSTOCK_RETURN_IF_ERROR(CheckExists(artifact.uri));
  }
  Ports outputs;
  for (const auto& [name, output] : component.output_artifacts) {
    outputs.artifacts[name].items.push_back(artifact);
  }
  return outputs;
}

void Driver::Attempt(Job& job) {
  TaskRecord& record = job.launch.record;
  if (job.retry != nullptr) {
    job.launch.environment["KFP_RETRY_INDEX"] = absl::StrCat(record.attempts);
  }
  if (record.attempts == 0) record.start_time = options_.now();
  if (job.launch.gpus) record.gpus = *job.launch.gpus;
  ++record.attempts;
  record.state = State::kRunning;
  record.message.clear();
  Report(record);
  if (options_.on_attempt) options_.on_attempt(job.launch);
  if (const absl::Status status = launcher_.Start(job.launch); status.ok()) {
    ++running_;
  } else {
    OnExit(job, status);
  }
}

void Driver::OnExit(Job& job, absl::StatusOr<Ports> outputs) {
  TaskRecord& record = job.launch.record;
  const absl::Time now = options_.now();
  queue_.Release(job.ticket);
  record.duration = now - record.start_time;
  record.usage = job.launch.usage;
  if (scheduler_.IsCanceled(job.in_exit_task)) {
    // A task that exits with status 0 when told to stop has not done its work.
    outputs = absl::CancelledError();
  } else if (!outputs.ok()) {
    // On a full disk, the task's log may lack the line that says so.
    if (penstock::internal::IsOnFullDisk(context_.folder)) {
      outputs = absl::Status(
          outputs.status().code(),
          absl::StrCat(outputs.status().message(), "; the disk of ",
                       context_.folder, " is full"));
    }
    if (const auto delay = RetryDelay(job.retry, record)) {
      record.state = State::kRetrying;
      record.message = outputs.status().message();
      Report(record);
      retries_.emplace(now + *delay, job.launch.id);
      return;
    }
  }
  Finish(job, std::move(outputs));
}

void Driver::Finish(Job& job, absl::StatusOr<Ports> outputs) {
  if (options_.on_end) options_.on_end(job.launch);
  TaskRecord& record = job.launch.record;
  if (!outputs.ok()) {
    // What keeps a task from being attempted is a fault of the pipeline.
    record.failure_is_allowed = job.launch.component->may_fail &&
                                record.attempts > 0 &&
                                !scheduler_.IsCanceled(job.in_exit_task);
    Conclude(job, outputs.status());
    return;
  }
  record.state = context_.dry_run ? State::kPlanned : State::kSucceeded;
  record.outputs = *std::move(outputs);
  const bool has_outputs =
      !record.outputs.parameters.empty() || !record.outputs.artifacts.empty();
  if (options_.cache == nullptr || record.attempts == 0 ||
      !(has_outputs || job.launch.may_be_reused)) {
    Close(job);
    return;
  }
  const auto status = std::make_shared<absl::Status>();
  InBackground(
      [this, &job, status] {
        if (job.rest_of_footprint)
          job.footprint.Add(std::exchange(job.rest_of_footprint, nullptr)());
        *status =
            options_.cache->Keep(job.launch, job.fingerprint, job.footprint);
      },
      [this, &job, status] {
        TellIfUnobserved(job);
        Conclude(job, *status);
      });
}

void Driver::TellIfUnobserved(const Job& job) {
  if (const std::string& reason = job.footprint.unobserved;
      !reason.empty() && job.launch.is_observed && options_.on_unobserved &&
      !std::exchange(told_of_unobserved_, true)) {
    options_.on_unobserved(absl::StrCat(
        "task ", Quoted(job.launch.record.label), " cannot be observed, since ",
        reason, ". Such tasks run every time, unless --reuse names them."));
  }
}

void Driver::TellIfOversized(const Launch& launch) {
  const std::string excess = DescribeExcess(launch.request, options_.capacity);
  if (excess.empty() || !options_.on_oversized) return;
  // Without its items, the label is the same in each iteration of a loop.
  const std::string& label = launch.record.label;
  const auto [sentence, is_new] = told_of_oversized_.insert(
      absl::StrCat("task ", Quoted(label.substr(0, label.find('['))),
                   " asks for ", excess, ", so it runs alone"));
  if (is_new) options_.on_oversized(*sentence);
}

void Driver::Conclude(Job& job, const absl::Status& status) {
  TaskRecord& record = job.launch.record;
  if (!status.ok()) {
    const bool canceled = scheduler_.IsCanceled(job.in_exit_task);
    record.state = canceled ? State::kCanceled : State::kFailed;
    record.message = canceled ? "the run was canceled" : status.message();
    if (record.failure_is_allowed)
      record.message += "; this failure is allowed";
    record.outputs = {};
  }
  Close(job);
}

// Passes on the final state in the job's record, and frees the job.
void Driver::Close(Job& job) {
  const auto owner = jobs_.extract(job.launch.id);
  const TaskRecord& record = job.launch.record;
  const Component& component = *job.launch.component;
  Bindings bindings = record.failure_is_allowed ? Placeholders(component)
                                                : ToBindings(record.outputs);
  if (record.state == State::kPlanned) AddUnknowns(component, bindings);
  if (component.may_fail) {
    bindings.parameters[ir::kSucceededOutput] =
        record.state == State::kPlanned
            ? Unknown()
            : Share({.parameter = !record.failure_is_allowed});
  }
  Report(record);
  if (record.state == State::kSucceeded) RemoveCheckpoint(job.launch);
  const bool succeeded =
      record.failure_is_allowed ||
      (record.state != State::kFailed && record.state != State::kCanceled);
  scheduler_.Finish(job.launch.id, succeeded ? State::kSucceeded : record.state,
                    record.message, std::move(bindings));
}

// A large folder takes long to remove. But a run without a cache does all its
// work in order, on one thread.
void Driver::RemoveCheckpoint(Launch& launch) {
  const std::shared_ptr<const CheckpointFolder> folder =
      std::move(launch.checkpoint);
  if (folder == nullptr) return;
  if (options_.cache == nullptr) {
    folder->Remove();
  } else {
    InBackground([folder] { folder->Remove(); }, [] {});
  }
}

void Driver::Report(const TaskRecord& record) {
  if (options_.on_task) options_.on_task(record);
  if (options_.fail_fast && record.state == State::kFailed &&
      !record.failure_is_allowed) {
    Halt();
  }
}

}  // namespace penstock::runner::internal
