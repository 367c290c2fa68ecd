#include "penstock/runtime/runner/scheduling/argument_forecast.h"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/runner/scheduling/connectors.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::runner::internal {
namespace {

// Past these bounds a walk takes tasks to be in doubt, and so refuses nothing
// more. Shared components can make a walk exponential in the size of the IR.
constexpr size_t kMaxForecastDepth = 100;
constexpr size_t kMaxForecastSteps = 300'000;
// A loop whose items decide what runs is followed item by item for this many
// steps: before the run, and for each item of a loop that opens.
constexpr size_t kItemStepsAtStart = 100'000;
constexpr size_t kItemStepsPerItem = 20;
// A loop that collects less is not worth a walk through all that follows it.
constexpr size_t kSmallCollectionBytes = 2048;
// Nested loops multiply, and this keeps their products from overflowing.
constexpr size_t kMaxForecastSize = size_t{1} << 30;

// The JSON of an artifact in a list, without what differs between artifacts.
constexpr std::string_view kBareArtifact =
    R"({"metadata":{},"name":"","type":{"schemaTitle":"",)"
    R"("schemaVersion":"0.0.1"},"uri":""})";

// The least that a value can be: so many items, with so many bytes of JSON
// between them. A parameter that no loop collected is one item.
struct Least {
  void Add(const Least& other, size_t times) {
    times = std::min(times, kMaxForecastSize);
    items = std::min(items + other.items * times, kMaxForecastSize);
    bytes = std::min(bytes + other.bytes * times, kMaxForecastSize);
  }

  size_t items = 0;
  size_t bytes = 0;
};

size_t ShortestJson(Type type) {
  if (type == Type::kBoolean) return std::string_view("true").size();
  const bool has_delimiters =
      type == Type::kString || type == Type::kList || type == Type::kStruct;
  return has_delimiters ? 2 : 1;
}

}  // namespace

// One forecast. It passes values on as a dry run does, and keeps beside each
// unknown one the least that it can be.
class ArgumentForecast::Walk {
 public:
  Walk(const ArgumentForecast& forecast, size_t item_steps)
      : forecast_(forecast), item_steps_(item_steps) {}

  // The first task that was found to be doomed.
  const absl::Status& verdict() const { return verdict_; }

  // Returns the outputs of a DAG that has not begun.
  std::optional<Bindings> Call(const Component& dag, Bindings inputs) {
    if (!EnterDag(dag, inputs).ok()) return std::nullopt;
    std::vector<Outcome> outcomes(dag.tasks.size());
    const bool checks = checks_;
    for (const size_t slot : InOrder(dag)) {
      checks_ = checks;
      outcomes[slot] = Foresee(dag, inputs, outcomes, dag.tasks[slot]);
    }
    return DagOutputs(dag, outcomes);
  }

  // Returns the outputs of the loop that is about to open.
  Bindings OpeningLoop(const OpenDag& open) {
    checks_ = false;
    const Task& loop = open.dag.tasks[open.slot];
    return Foresee(open.dag, open.inputs, open.outcomes, loop).outputs;
  }

  // Returns the outputs of a running DAG, given those of its task `open.slot`.
  // It checks only the tasks that come after that one.
  Bindings Continue(const OpenDag& open, const Bindings& outputs) {
    std::vector<Outcome> outcomes = open.outcomes;
    std::vector<bool> follows(outcomes.size());
    follows[open.slot] = true;
    outcomes[open.slot] = {.outputs = outputs};
    for (const size_t slot : InOrder(open.dag)) {
      if (slot == open.slot || open.has_ended[slot]) continue;
      const Task& task = open.dag.tasks[slot];
      checks_ = std::ranges::any_of(
          task.upstream, [&](size_t before) { return follows[before]; });
      follows[slot] = checks_;
      outcomes[slot] = Foresee(open.dag, open.inputs, outcomes, task);
    }
    return DagOutputs(open.dag, outcomes);
  }

  // Returns what a loop collects if it has each of `iterations` so many times.
  Bindings Collected(
      const Component& body,
      const std::vector<std::pair<Bindings, size_t>>& iterations) {
    Bindings outputs;
    const auto collect = [&](const auto& names, PayloadMap Bindings::* side) {
      for (const auto& [name, output] : names) {
        Least all;
        for (const auto& [iteration, times] : iterations) {
          all.Add(LeastOf(Find(iteration.*side, name)), times);
        }
        (outputs.*side)[name] = AtLeast(all, /*collected=*/true);
      }
    };
    collect(body.output_parameters, &Bindings::parameters);
    collect(body.output_artifacts, &Bindings::artifacts);
    return outputs;
  }

  // Returns the least length of the text that all of `values` take together.
  size_t TextBytes(const Bindings& values) {
    size_t bytes = 0;
    for (const auto& [name, value] : values.parameters) {
      bytes += ParameterBytes(value);
    }
    for (const auto& [name, value] : values.artifacts) {
      bytes += ArtifactBytes(name, value);
    }
    return bytes;
  }

 private:
  // Returns the tasks in an order in which each follows its upstream tasks.
  static std::vector<size_t> InOrder(const Component& dag) {
    std::vector<size_t> order;
    std::vector<size_t> waiting;
    for (const Task& task : dag.tasks) {
      if (task.upstream.empty()) order.push_back(waiting.size());
      waiting.push_back(task.upstream.size());
    }
    for (size_t i = 0; i < order.size(); ++i) {
      for (const size_t next : dag.tasks[order[i]].downstream) {
        if (--waiting[next] == 0) order.push_back(next);
      }
    }
    return order;
  }

  PayloadPtr AtLeast(const Least& least, bool collected = false) {
    PayloadPtr value = Share({.known = false, .collected = collected});
    least_[value] = least;
    return value;
  }

  Least LeastOf(const PayloadPtr& value) {
    if (!value) return {};
    if (!value->known && !least_.contains(value)) return {};
    const auto [entry, is_new] = least_.try_emplace(value);
    Least& least = entry->second;
    if (!is_new) return least;
    for (const Artifact& artifact : value->artifacts) {
      least.Add({1, kBareArtifact.size() + artifact.type.size() +
                        artifact.uri.size()},
                1);
    }
    if (value->artifacts.empty() && !value->parameter.is_null() &&
        !(value->collected && value->parameter.empty())) {
      // An outer loop splices a collected list, without its brackets.
      const size_t brackets = value->collected ? 2 : 0;
      least = {1, ir::ParameterText(value->parameter).size() - brackets};
    }
    return least;
  }

  // A list has a comma or a bracket after each item.
  size_t ParameterBytes(const PayloadPtr& value) {
    if (!value) return 0;
    const Least least = LeastOf(value);
    if (value->known) return least.bytes;
    // A string outside a list has no quotes, so it may take nothing.
    return value->collected ? least.bytes + least.items : 0;
  }

  size_t ArtifactBytes(const std::string& name, const PayloadPtr& value) {
    const Least least = LeastOf(value);
    return least.bytes + least.items * (name.size() + 1);
  }

  // Returns the least length of the longest argument that `part` stands for,
  // or of all of them if they are `joined`.
  size_t ArgumentBytes(const ir::Placeholder& part, const Bindings& inputs,
                       bool joined) {
    using Kind = ir::Placeholder::Kind;
    const PayloadPtr parameter = Find(inputs.parameters, part.name);
    const PayloadPtr artifacts = Find(inputs.artifacts, part.name);
    if (part.kind == Kind::kText) return part.text.size();
    if (part.kind == Kind::kExecutorInput) return TextBytes(inputs);
    if (part.kind == Kind::kInputParameter) return ParameterBytes(parameter);
    if (part.kind == Kind::kInputArtifacts) {
      return ArtifactBytes(part.name, artifacts);
    }
    if (part.kind == Kind::kIfPresent && LeastOf(parameter).items == 0 &&
        LeastOf(artifacts).items == 0) {
      return 0;
    }
    joined = joined || part.kind == Kind::kConcat;
    size_t bytes = 0;
    for (const ir::Placeholder& item : part.items) {
      const size_t own = ArgumentBytes(item, inputs, joined);
      bytes = joined ? bytes + own : std::max(bytes, own);
    }
    return bytes;
  }

  std::string LongestInput(const Bindings& inputs) {
    std::pair<size_t, std::string> longest;
    for (const auto& [name, value] : inputs.parameters) {
      longest = std::max(longest, std::pair(ParameterBytes(value), name));
    }
    for (const auto& [name, value] : inputs.artifacts) {
      longest = std::max(longest, std::pair(ArtifactBytes(name, value), name));
    }
    return longest.first == 0 ? "" : longest.second;
  }

  void Check(const Task& task, const Bindings& inputs) {
    // A custom key may find a result, so that the command never starts.
    if (!checks_ || !verdict_.ok() || !task.cache_key.empty() ||
        !forecast_.limited_.contains(task.component)) {
      return;
    }
    size_t bytes = 0;
    for (const ir::Placeholder& part : task.component->container->command) {
      bytes = std::max(bytes, ArgumentBytes(part, inputs, /*joined=*/false));
    }
    if (bytes <= MaxArgumentBytes()) return;
    const std::string input = LongestInput(inputs);
    verdict_ = Invalid(
        "task ", Quoted(task.name), " would get an argument of at least ",
        bytes, " bytes, which is too long: Linux takes ",
        (MaxArgumentBytes() + 1) >> 10, " KiB in one argument",
        input.empty() ? "" : "; its longest input is " + Quoted(input),
        "; pass fewer items or a file, or gather them first in a C++ "
        "component, which takes any number in a local run");
  }

  Bindings LeafOutputs(const Component& leaf) {
    // An ExecutorOutput can give any place, though a C++ component's never
    // does. Any other artifact lies as deep as a run's folder.
    const bool chooses_places =
        leaf.importer || (leaf.container->sees_output_file &&
                          !forecast_.local_programs_.contains(&leaf));
    Bindings outputs;
    for (const auto& [name, output] : leaf.output_parameters) {
      outputs.parameters[name] = AtLeast({1, ShortestJson(output.type)});
    }
    if (leaf.may_fail) outputs.parameters[ir::kSucceededOutput] = Unknown();
    for (const auto& [name, output] : leaf.output_artifacts) {
      const size_t uri = chooses_places ? 1
                                        : forecast_.context_.folder.size() +
                                              output.file.size();
      const size_t type = leaf.importer ? 0 : output.artifact_type.size();
      outputs.artifacts[name] =
          output.is_list && chooses_places
              ? Unknown()
              : AtLeast({1, kBareArtifact.size() + type + uri});
    }
    return outputs;
  }

  std::optional<Bindings> Enter(const Task& task, Bindings inputs) {
    if (task.component->is_dag()) {
      return Call(*task.component, std::move(inputs));
    }
    std::optional<Bindings> outputs;
    if (IsConnector(task)) {
      outputs = ConnectorOutputs(*task.component, inputs, forecast_.context_)
                    .value_or(std::nullopt);
    } else {
      Check(task, inputs);
      outputs = LeafOutputs(*task.component);
    }
    if (outputs) AddUriOutputs(*task.component, *outputs);
    return outputs;
  }

  std::optional<Bindings> Loop(const Task& task, Bindings inputs) {
    const Iterator& iterator = *task.iterator;
    const absl::StatusOr<PayloadPtr> found = LoopItems(iterator, inputs);
    if (!found.ok()) return std::nullopt;
    const Payload& items = **found;
    size_t count = iterator.over_artifacts ? items.artifacts.size()
                                           : items.parameter.size();
    if (!items.known) {
      ++doubts_;
      count = items.collected ? LeastOf(*found).items : 0;
    }
    PayloadPtr& item =
        (iterator.over_artifacts ? inputs.artifacts
                                 : inputs.parameters)[iterator.item_input];
    const bool checks = checks_;
    const auto iterate = [&](PayloadPtr value) {
      item = std::move(value);
      checks_ = checks;
      return Enter(task, inputs).value_or(Bindings());
    };

    // One iteration stands for all, unless it leaves doubts that knowing the
    // item may settle.
    std::vector<std::pair<Bindings, size_t>> iterations;
    const size_t doubts = doubts_;
    if (count > 0) iterations.emplace_back(iterate(Unknown()), count);
    if (doubts_ > doubts && items.known && !iterator.over_artifacts) {
      for (size_t i = 0; i < count && steps_ < item_steps_; ++i, ++steps_) {
        iterations.emplace_back(
            iterate(Share({.parameter = items.parameter[i]})), 1);
        --iterations.front().second;
      }
    }
    return Collected(*task.component, iterations);
  }

  // Returns the outcome of a task that might or might not run.
  Outcome InDoubt(const Task& task) {
    ++doubts_;
    Outcome outcome{.undecided = true};
    for (const auto& [name, output] : task.component->output_parameters) {
      outcome.outputs.parameters[name] = Unknown();
    }
    for (const auto& [name, output] : task.component->output_artifacts) {
      outcome.outputs.artifacts[name] = Unknown();
    }
    return outcome;
  }

  Outcome Foresee(const Component& dag, const Bindings& dag_inputs,
                  const std::vector<Outcome>& siblings, const Task& task) {
    const bool may_be_kept_back =
        std::ranges::any_of(task.upstream, [&](size_t slot) {
          return siblings[slot].undecided ||
                 siblings[slot].state != State::kSucceeded;
        });
    if (may_be_kept_back || ++steps_ > kMaxForecastSteps ||
        depth_ >= kMaxForecastDepth) {
      return InDoubt(task);
    }
    absl::StatusOr<Bindings> inputs = BindInputs(
        task, {forecast_.context_, task.name}, dag, dag_inputs, siblings);
    if (!inputs.ok()) return InDoubt(task);
    // A template may name the task's identity, which only the run gives it.
    for (const auto& [name, origin] : task.parameters) {
      if (origin.is_template) inputs->parameters[name] = Unknown();
    }
    if (task.condition) {
      const Verdict verdict =
          Evaluate(*task.condition, *inputs).value_or(Verdict::kUndecided);
      if (verdict == Verdict::kUndecided) return InDoubt(task);
      if (verdict == Verdict::kFalse) return {.state = State::kSkipped};
    }
    ++depth_;
    std::optional<Bindings> outputs = task.iterator
                                          ? Loop(task, *std::move(inputs))
                                          : Enter(task, *std::move(inputs));
    --depth_;
    return outputs ? Outcome{.outputs = *std::move(outputs)} : InDoubt(task);
  }

  const ArgumentForecast& forecast_;
  const size_t item_steps_;
  std::map<PayloadPtr, Least> least_;
  // Whether the tasks that the walk now meets are to be checked.
  bool checks_ = true;
  size_t depth_ = 0;
  size_t steps_ = 0;
  size_t doubts_ = 0;
  absl::Status verdict_;
};

size_t MaxArgumentBytes() {
  // The kernel calls this MAX_ARG_STRLEN.
  return 32 * static_cast<size_t>(getpagesize()) - 1;
}

ArgumentForecast::ArgumentForecast(
    const Workflow& workflow, RunContext context,
    const std::function<bool(const Container&)>& is_local_program)
    : root_(workflow.root()), context_(std::move(context)) {
  context_.dry_run = true;
  for (const Component& leaf : workflow.components) {
    if (!leaf.container || leaf.container->volume_step) continue;
    (is_local_program(*leaf.container) ? local_programs_ : limited_)
        .insert(&leaf);
  }
}

absl::Status ArgumentForecast::CheckRun(const Bindings& arguments) const {
  if (!has_work()) return absl::OkStatus();
  Walk walk(*this, kItemStepsAtStart);
  walk.Call(root_, arguments);
  return walk.verdict();
}

absl::Status ArgumentForecast::CheckLoop(const std::vector<OpenDag>& around,
                                         size_t item_count) const {
  Walk walk(*this, std::min(item_count * kItemStepsPerItem, kItemStepsAtStart));
  Bindings outputs = walk.OpeningLoop(around.front());
  if (walk.TextBytes(outputs) < kSmallCollectionBytes) return absl::OkStatus();
  for (size_t i = 0; i < around.size(); ++i) {
    const OpenDag& open = around[i];
    // Of an outer loop, only the iteration at hand counts.
    if (i > 0 && open.dag.tasks[open.slot].iterator) {
      outputs = walk.Collected(around[i - 1].dag, {{outputs, 1}});
    }
    outputs = walk.Continue(open, outputs);
  }
  if (walk.verdict().ok()) return absl::OkStatus();
  return Invalid("it has ", item_count, " items, so ",
                 walk.verdict().message());
}

}  // namespace penstock::runner::internal
