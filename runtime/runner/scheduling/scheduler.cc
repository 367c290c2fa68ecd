#include "penstock/runtime/runner/scheduling/scheduler.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/runtime/runner/scheduling/connectors.h"
#include "penstock/runtime/runner/scheduling/goal.h"
#include "penstock/runtime/runner/scheduling/item_labels.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// A group that does not run is reported task by task up to this many. Shared
// components can make that number exponential in the size of the IR.
constexpr size_t kMaxOmittedTasks = 100'000;

Outcome CanceledOutcome(bool started) {
  return {.state = State::kCanceled,
          .started = started,
          .failure = std::make_shared<std::string>("the run was canceled")};
}

// A group ends as its worst member did, with the first failure of that kind.
void Merge(const Outcome& member, Outcome& group) {
  const bool worse = member.state == State::kFailed
                         ? group.state != State::kFailed
                         : member.state == State::kCanceled &&
                               group.state == State::kSucceeded;
  if (!worse) return;
  group.state = member.state;
  group.failure = member.failure;
}

template <typename T>
T Pop(std::deque<T>& queue) {
  T front = queue.front();
  queue.pop_front();
  return front;
}

}  // namespace

// The root, an instance of a task, or one iteration of a loop.
struct Scheduler::Frame {
  // This frame and those around it but the root, from the inside out.
  std::vector<const Frame*> Chain() const {
    std::vector<const Frame*> chain;
    for (const Frame* at = this; at->parent != nullptr; at = at->parent) {
      chain.push_back(at);
    }
    return chain;
  }

  LabelParts Parts() const {
    const std::vector<const Frame*> chain = Chain();
    LabelParts parts;
    for (const Frame* frame : std::views::reverse(chain)) {
      if (frame->parent->items) {
        parts.AddItem(frame->item_label);
      } else {
        parts.Add(*frame->task);
      }
    }
    return parts;
  }

  // A group of the compiler's own has a label only if it fails by itself, and
  // then that has its name.
  std::string Label() const {
    LabelParts parts = Parts();
    if (task->role != GroupRole::kUsers || task->is_hidden) {
      absl::StrAppend(&parts.names, parts.names.empty() ? "" : "/",
                      task->title);
    }
    return MakeLabel(parts.names, parts.items);
  }

  std::string Path() const {
    const std::vector<const Frame*> chain = Chain();
    std::string path;
    for (auto at = chain.rbegin(); at != chain.rend(); ++at) {
      const Frame& frame = **at;
      if (frame.task->is_hidden) continue;
      if (!frame.parent->items) {
        absl::StrAppend(&path, path.empty() ? "" : "/", frame.task->name);
      } else if (frame.parent->items->known) {
        absl::StrAppend(&path, "[", frame.slot, "]");
      } else {
        path += "[*]";
      }
    }
    return path;
  }

  // Is like Path, but has the name of a hidden step too.
  std::string PathForFailure() const {
    const std::string path = Path();
    if (!task->is_hidden) return path;
    return absl::StrCat(path, path.empty() ? "" : "/", task->name);
  }

  TaskId id = 0;
  TaskId identity = 0;
  Frame* parent = nullptr;
  // Its index among the parent's tasks or iterations.
  size_t slot = 0;
  int depth = 0;
  const Task* task = nullptr;  // Null for the root.
  const Component* component = nullptr;
  const RetryPolicy* retry = nullptr;
  bool in_exit_task = false;
  bool has_upstream = false;
  bool in_doubt = false;
  Portion portion = Portion::kAll;
  Bindings inputs;
  Outcome outcome;
  // The tasks, or the open iterations, that have not ended.
  size_t unfinished = 0;

  // Of a DAG, for each task: whether and how it ended, and for how many it
  // still waits.
  std::vector<bool> has_ended;
  std::vector<Outcome> tasks;
  std::vector<size_t> waiting;
  // This is empty unless only a part of the DAG is needed.
  std::vector<Portion> portions;

  // Of a loop.
  PayloadPtr items;
  size_t item_count = 0;
  // The outputs of each iteration that was opened.
  std::vector<Bindings> iterations;
  std::unique_ptr<ItemLabels> item_labels;

  // Of an iteration of a user's loop.
  std::string item_label;
};

Scheduler::Scheduler(const Workflow& workflow, const RunContext& context,
                     Bindings arguments,
                     std::function<void(const TaskRecord&)> report,
                     std::string goal)
    : context_(context),
      root_(workflow.root()),
      report_(std::move(report)),
      goal_(std::move(goal)) {
  Frame& root = NewFrame(nullptr, 0, nullptr);
  root.inputs = std::move(arguments);
  if (!goal_.empty()) root.portion = Portion::kPart;
  if (absl::Status status = Enter(root); !status.ok()) {
    result_ = {State::kFailed, std::string(status.message())};
  }
}

Scheduler::~Scheduler() = default;

std::optional<ReadyTask> Scheduler::Next() {
  while (true) {
    if (!ended_.empty()) {
      Close(*Pop(ended_));
    } else if (!unblocked_.empty()) {
      const auto [dag, slot] = Pop(unblocked_);
      Admit(*dag, slot);
    } else if (!ready_.empty()) {
      if (std::optional<ReadyTask> task = Prepare(*Pop(ready_))) return task;
    } else if (!open_loops_.empty()) {
      Iterate(*open_loops_.begin()->second);
    } else {
      return std::nullopt;
    }
  }
}

void Scheduler::Finish(TaskId id, State state, const std::string& message,
                       Bindings outputs) {
  Frame& frame = *frames_.at(id);
  if (state == State::kCanceled) {
    End(frame, CanceledOutcome(/*started=*/true));
  } else if (state == State::kFailed) {
    End(frame, {.state = state,
                .failure = std::make_shared<std::string>(absl::StrCat(
                    "task '", frame.Label(), "' failed: ", message))});
  } else {
    AddUriOutputs(*frame.component, outputs);
    End(frame, {.outputs = std::move(outputs)});
  }
}

bool Scheduler::IsCanceled(bool in_exit_task) const {
  return canceled_ >=
         (in_exit_task ? Canceled::kEverything : Canceled::kAllButExitTasks);
}

Scheduler::Frame& Scheduler::NewFrame(Frame* parent, size_t slot,
                                      const Task* task) {
  Frame& frame = *(frames_[next_id_] = std::make_unique<Frame>());
  frame.id = next_id_++;
  frame.component = &root_;
  if (parent == nullptr) return frame;
  frame.parent = parent;
  frame.slot = slot;
  frame.depth = parent->depth + 1;
  frame.identity = std::hash<std::string>()(absl::StrCat(
      parent->identity, "/", task->name, "/", parent->items ? slot : 0));
  frame.task = task;
  frame.component = task->component;
  frame.retry = task->retry ? &*task->retry : parent->retry;
  frame.in_exit_task = parent->in_exit_task || task->is_exit_task;
  frame.in_doubt = parent->in_doubt;
  frame.portion =
      parent->portions.empty() ? parent->portion : parent->portions[slot];
  frame.has_upstream = parent->has_upstream || !task->upstream.empty();
  // A hidden group has begun only once a task of the user's has.
  frame.outcome.started = !task->is_hidden;
  return frame;
}

// Decides what becomes of a task whose upstream tasks have all ended.
void Scheduler::Admit(Frame& dag, size_t slot) {
  const Task& task = dag.component->tasks[slot];
  Frame& frame = NewFrame(&dag, slot, &task);
  const std::optional<Outcome> obstacle = Obstacle(dag, task);
  // A hidden step starts nothing by itself, and an exit task may need it. But
  // where a hidden group cannot start, the user's tasks in it count as
  // canceled, as they would without it. A hook holds exit tasks, which are only
  // skipped.
  const bool hides_blocked_tasks =
      obstacle && task.component->is_dag() && !task.runs_after_failure;
  if (frame.portion == Portion::kNone) {
    LeaveOut(frame);
  } else if ((!task.is_hidden || hides_blocked_tasks) &&
             IsCanceled(frame.in_exit_task)) {
    Omit(frame, CanceledOutcome(/*started=*/false), "the run was canceled");
  } else if (obstacle) {
    Omit(frame, *obstacle,
         obstacle->failure ? "a task before it did not succeed"
                           : "a task before it was skipped");
  } else if (absl::Status status = Begin(frame); !status.ok()) {
    Fail(frame, status);
  }
}

// How `task` ends, if its upstream tasks keep it from running.
std::optional<Outcome> Scheduler::Obstacle(const Frame& dag,
                                           const Task& task) const {
  std::optional<Outcome> obstacle;
  for (const size_t slot : task.upstream) {
    const Outcome& upstream = dag.tasks[slot];
    // An exit task has nothing to clean up after what never began.
    if (task.runs_after_failure && upstream.started) return std::nullopt;
    if (upstream.state != State::kSucceeded &&
        !(obstacle && obstacle->failure)) {
      obstacle = {.state = State::kSkipped,
                  .started = false,
                  .failure = upstream.failure};
    }
  }
  return obstacle;
}

absl::Status Scheduler::Begin(Frame& frame) {
  const Task& task = *frame.task;
  const Frame& dag = *frame.parent;
  PENSTOCK_ASSIGN_OR_RETURN(
      frame.inputs, BindInputs(task, {context_, task.name, frame.identity},
                               *dag.component, dag.inputs, dag.tasks));
  frame.outcome.undecided = std::ranges::any_of(
      task.upstream, [&](size_t slot) { return dag.tasks[slot].undecided; });
  if (task.condition) {
    PENSTOCK_ASSIGN_OR_RETURN(const Verdict verdict,
                              Evaluate(*task.condition, frame.inputs));
    if (verdict == Verdict::kFalse && task.decides_rounds) {
      // The rounds that were not needed are of no interest.
      frame.outcome.undecided = false;
      End(frame, {.state = State::kSkipped, .started = false});
      return absl::OkStatus();
    }
    if (verdict == Verdict::kFalse) {
      Omit(frame, {.state = State::kSkipped, .started = false},
           absl::StrContains(task.condition->text, ir::kNeedInputPrefix)
               ? "a task before it did not succeed"
           : task.role == GroupRole::kStructure
               ? "its branch was not taken"
               : absl::StrCat("the condition of ", Quoted(task.title),
                              " is false"));
      return absl::OkStatus();
    }
    frame.outcome.undecided |= verdict == Verdict::kUndecided;
  }
  frame.in_doubt |= frame.outcome.undecided;
  return task.iterator ? OpenLoop(frame) : Enter(frame);
}

// Calls the frame's component with the frame's inputs.
absl::Status Scheduler::Enter(Frame& frame) {
  if (frame.task != nullptr && IsConnector(*frame.task))
    return RunConnector(frame);
  if (!frame.component->is_dag()) {
    ready_.push_back(&frame);
    return absl::OkStatus();
  }
  PENSTOCK_RETURN_IF_ERROR(EnterDag(*frame.component, frame.inputs));
  const std::vector<Task>& tasks = frame.component->tasks;
  if (frame.portion == Portion::kPart)
    frame.portions =
        PortionsFor(goal_, *frame.component, frame.Path(), frame.Parts());
  frame.unfinished = tasks.size();
  frame.has_ended.resize(tasks.size());
  frame.tasks.resize(tasks.size());
  for (size_t slot = 0; slot < tasks.size(); ++slot) {
    frame.waiting.push_back(tasks[slot].upstream.size());
    if (tasks[slot].upstream.empty()) unblocked_.emplace_back(&frame, slot);
  }
  if (tasks.empty()) ended_.push_back(&frame);
  return absl::OkStatus();
}

absl::Status Scheduler::RunConnector(Frame& frame) {
  PENSTOCK_ASSIGN_OR_RETURN(
      std::optional<Bindings> outputs,
      ConnectorOutputs(*frame.component, frame.inputs, context_));
  if (outputs) {
    AddUriOutputs(*frame.component, *outputs);
    End(frame, {.started = false, .outputs = *std::move(outputs)});
  } else {
    End(frame, {.state = State::kSkipped,
                .started = false,
                .failure = frame.parent->outcome.failure});
  }
  return absl::OkStatus();
}

absl::Status Scheduler::OpenLoop(Frame& loop) {
  const Iterator& iterator = *loop.task->iterator;
  PENSTOCK_ASSIGN_OR_RETURN(loop.items, LoopItems(iterator, loop.inputs));
  loop.item_count = !loop.items->known        ? 1
                    : iterator.over_artifacts ? loop.items->artifacts.size()
                                              : loop.items->parameter.size();
  PENSTOCK_RETURN_IF_ERROR(CheckLoopLength(loop));
  if (!loop.task->is_hidden)
    loop.item_labels = std::make_unique<ItemLabels>(iterator, *loop.items);
  Reconsider(loop);
  return absl::OkStatus();
}

absl::Status Scheduler::CheckLoopLength(const Frame& loop) const {
  if (forecast_ == nullptr || !forecast_->has_work() || loop.task->is_hidden) {
    return absl::OkStatus();
  }
  std::vector<OpenDag> around;
  for (const Frame* at = &loop; at->parent != nullptr; at = at->parent) {
    const Frame& dag = *at->parent;
    // The parent of an iteration is its loop, which is no DAG.
    if (dag.items) continue;
    around.push_back(
        {*dag.component, dag.inputs, dag.has_ended, dag.tasks, at->slot});
  }
  return forecast_->CheckLoop(around, loop.item_count);
}

void Scheduler::Iterate(Frame& loop) {
  const size_t index = loop.iterations.size();
  if (!loop.task->is_hidden && IsCanceled(loop.in_exit_task)) {
    loop.item_count = index;
    Merge(CanceledOutcome(/*started=*/true), loop.outcome);
    Reconsider(loop);
    return;
  }
  loop.iterations.emplace_back();
  ++loop.unfinished;
  Reconsider(loop);

  const Iterator& iterator = *loop.task->iterator;
  Frame& frame = NewFrame(&loop, index, loop.task);
  frame.inputs = loop.inputs;
  if (loop.item_labels) frame.item_label = loop.item_labels->Of(index);
  Payload item{.known = loop.items->known};
  if (iterator.over_artifacts) {
    if (item.known) item.artifacts.push_back(loop.items->artifacts[index]);
    frame.inputs.artifacts[iterator.item_input] = Share(std::move(item));
  } else {
    if (item.known) item.parameter = loop.items->parameter[index];
    // A description of artifacts brings them along.
    if (index < loop.items->artifacts.size()) {
      item.artifacts.push_back(loop.items->artifacts[index]);
    }
    frame.inputs.parameters[iterator.item_input] = Share(std::move(item));
  }
  if (absl::Status status = Enter(frame); !status.ok()) Fail(frame, status);
}

// Notes whether a loop may open another iteration, must wait, or has ended.
void Scheduler::Reconsider(Frame& loop) {
  const size_t limit = loop.task->iterator->parallelism;
  const bool has_more = loop.iterations.size() < loop.item_count;
  const std::pair key(-loop.depth, loop.id);
  if (has_more && (limit == 0 || loop.unfinished < limit)) {
    open_loops_.try_emplace(key, &loop);
    return;
  }
  open_loops_.erase(key);
  if (has_more || loop.unfinished > 0) return;
  if (loop.outcome.state == State::kSucceeded) {
    loop.outcome.outputs = Collect(*loop.component, loop.iterations);
  }
  ended_.push_back(&loop);
}

std::optional<ReadyTask> Scheduler::Prepare(Frame& leaf) {
  if (IsCanceled(leaf.in_exit_task)) {
    Omit(leaf, CanceledOutcome(/*started=*/false), "the run was canceled");
    return std::nullopt;
  }
  if (!goal_.empty() && Selects(goal_, leaf.Path(), leaf.Label())) {
    has_reached_goal_ = true;
  } else if (leaf.portion == Portion::kPart) {
    LeaveOut(leaf);
    return std::nullopt;
  }
  absl::StatusOr<LeafInputs> inputs = EnterLeaf(*leaf.component, leaf.inputs);
  if (!inputs.ok()) {
    Fail(leaf, inputs.status());
    return std::nullopt;
  }
  return ReadyTask{.id = leaf.id,
                   .identity = leaf.identity,
                   .path = leaf.Path(),
                   .label = leaf.Label(),
                   .task = leaf.task,
                   .inputs = *std::move(inputs),
                   .retry = leaf.retry,
                   .in_exit_task = leaf.in_exit_task,
                   .has_upstream = leaf.has_upstream,
                   .in_doubt = leaf.in_doubt};
}

void Scheduler::Fail(Frame& frame, const absl::Status& status) {
  const std::string message(status.message());
  report_({.name = frame.task->name,
           .path = frame.PathForFailure(),
           .label = frame.Label(),
           .state = State::kFailed,
           .message = message});
  Finish(frame.id, State::kFailed, message, {});
}

// Ends a frame that will not run, and reports each leaf under it.
void Scheduler::Omit(Frame& frame, Outcome outcome, const std::string& reason) {
  TaskRecord record{
      .path = frame.Path(), .state = outcome.state, .message = reason};
  // A task, with the lengths of the texts of the group that holds it.
  struct Entry {
    const Task* task;
    size_t path = 0;
    size_t names = 0;
    size_t items = 0;
  };
  LabelParts label = frame.Parts();
  std::vector<Entry> stack = {{frame.task}};
  for (size_t count = 0; !stack.empty() && count < kMaxOmittedTasks; ++count) {
    const auto [task, path, names, items] = stack.back();
    stack.pop_back();
    if (count > 0) {
      record.path.resize(path);
      if (!task->is_hidden) {
        absl::StrAppend(&record.path, path == 0 ? "" : "/", task->name);
      }
      label.names.resize(names);
      label.items.resize(items);
      label.Add(*task);
    }
    if (!task->component->is_dag() && !task->is_hidden) {
      record.name = task->name;
      record.label = MakeLabel(label.names, label.items);
      record.is_added = task->is_added;
      report_(record);
    }
    for (const Task& inner : std::views::reverse(task->component->tasks)) {
      stack.push_back(
          {&inner, record.path.size(), label.names.size(), label.items.size()});
    }
  }
  frame.outcome.undecided = false;
  End(frame, std::move(outcome));
}

void Scheduler::LeaveOut(Frame& frame) {
  has_left_out_ = true;
  Omit(frame, {.state = State::kSkipped, .started = false},
       absl::StrCat("it is not needed for ", Quoted(goal_)));
}

// The result of a run in which nothing failed, but tasks were left out.
RunResult Scheduler::ResultAtGoal() const {
  // A dry run does not know the items of every loop.
  if (has_reached_goal_ || context_.dry_run) {
    return {State::kStopped, absl::StrCat("tasks that ", Quoted(goal_),
                                          " does not need were left out")};
  }
  return {State::kFailed,
          absl::StrCat("the run did not reach ", Quoted(goal_),
                       ": it was skipped, or no iteration has that name")};
}

void Scheduler::End(Frame& frame, Outcome outcome) {
  outcome.undecided = frame.outcome.undecided;
  frame.outcome = std::move(outcome);
  ended_.push_back(&frame);
}

// Hands the outcome of a frame that has ended to its parent, and frees it.
void Scheduler::Close(Frame& frame) {
  const auto owner = frames_.extract(frame.id);
  Outcome& outcome = frame.outcome;
  if (frame.parent == nullptr) {
    const bool canceled =
        canceled_ != Canceled::kNothing && outcome.state != State::kSucceeded;
    result_ = {canceled ? State::kCanceled : outcome.state,
               outcome.failure ? *outcome.failure : "",
               ToPorts(root_, outcome.outputs)};
    if (has_left_out_ && result_->state == State::kSucceeded)
      result_ = ResultAtGoal();
    // A loop may have collected only some of its results.
    if (has_left_out_) result_->outputs = {};
    return;
  }
  Frame& parent = *frame.parent;
  parent.outcome.started |= outcome.started;
  // As on a cluster, a hidden hook that fails holds up none of the steps that
  // wait only for what it watches. It still fails the scope around them.
  const bool passes_parent =
      frame.task->is_hidden && frame.task->runs_after_failure &&
      parent.parent != nullptr && parent.outcome.state == State::kSucceeded;
  Merge(outcome, passes_parent ? parent.parent->outcome : parent.outcome);
  --parent.unfinished;
  if (parent.items) {
    if (!parent.items->known) {
      // One iteration stood for any number.
      for (auto* side :
           {&outcome.outputs.parameters, &outcome.outputs.artifacts}) {
        for (auto& [name, value] : *side) value = Unknown();
      }
    }
    parent.iterations[frame.slot] = std::move(outcome.outputs);
    Reconsider(parent);
    return;
  }
  parent.has_ended[frame.slot] = true;
  parent.tasks[frame.slot] = std::move(outcome);
  for (const size_t slot : frame.task->downstream) {
    if (--parent.waiting[slot] == 0) unblocked_.emplace_back(&parent, slot);
  }
  if (parent.unfinished == 0) {
    parent.outcome.outputs = DagOutputs(*parent.component, parent.tasks);
    ended_.push_back(&parent);
  }
}

}  // namespace penstock::runner::internal
