// The language for pipelines. It only records: the compiler checks the result.
//
//   void Sweep(penstock::Pipeline& p) {
//     auto data = p.Input<penstock::Dataset>("data");
//     auto scores = p.ParallelFor({0.01, 0.1}, [&](auto rate) {
//       return p.Add(TrainModel{.data = data, .rate = rate}).accuracy();
//     });
//     p.Output("best", p.Add(PickBest{.scores = scores}).score());
//   }
//   PENSTOCK_PIPELINE("sweep", Sweep);
//
// The body of a scope is called at once, and only that of Repeat more than
// once. It may return a value or a std::tuple of values, which is the only way
// for its results to get out. If it returns nothing, the call gives a Scope
// that other steps can wait for.
//
// The reader of a scope's result waits for all of the scope, unless a group, an
// exit scope or a sub-pipeline only hands back an artifact, an Open, a Json or
// an optional input from outside it.

#ifndef PENSTOCK_SDK_PIPELINE_H_
#define PENSTOCK_SDK_PIPELINE_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "penstock/sdk/argument.h"
#include "penstock/sdk/call.h"
#include "penstock/sdk/condition.h"
#include "penstock/sdk/fields.h"
#include "penstock/sdk/graph/definition.h"
#include "penstock/sdk/internal/recorder.h"
#include "penstock/sdk/internal/results.h"
#include "penstock/sdk/internal/rounds.h"
#include "penstock/sdk/options.h"
#include "penstock/sdk/settings.h"
#include "penstock/sdk/task.h"
#include "penstock/sdk/value.h"

namespace penstock {

// An input of the pipeline.
template <typename T>
class PipelineInput : public Value<T> {
 public:
  PipelineInput(internal::ExprPtr expr, std::shared_ptr<Port> port)
      : Value<T>(std::move(expr)), port_(std::move(port)) {}

  PipelineInput Describe(std::string description) const {
    port_->description = std::move(description);
    return *this;
  }

  // Allows only these values.
  PipelineInput Choices(const std::vector<T>& choices) const
    requires internal::Scalar<T>
  {
    port_->choices = Json(choices).list();
    return *this;
  }

 private:
  std::shared_ptr<Port> port_;
};

// A chain of branches so far. R is what its first branch returns.
template <typename R>
class Branches : public StepHandle<Branches<R>> {
 public:
  using StepHandle<Branches>::StepHandle;

  template <std::invocable Body>
  Branches ElseIf(const Condition& condition, Body&& body,
                  std::string_view display_name = {},
                  internal::Site site = std::source_location::current()) && {
    Add(ExprOf(condition), body, display_name, site);
    return *this;
  }

  // Ends the chain, and gives what the branch that runs returns.
  template <std::invocable Body>
  auto Else(Body&& body, std::string_view display_name = {},
            internal::Site site = std::source_location::current()) && {
    Add(nullptr, body, display_name, site);
    return internal::Results<R>::template Unpack<internal::FromScope>(
        NodeOf(*this));
  }

 private:
  // It returns `auto` for the reason that internal::Results gives.
  template <typename Body>
  auto Add(internal::ExprPtr condition, Body& body,
           std::string_view display_name, internal::Site site) {
    internal::RecordBranch(
        NodeOf(*this), std::move(condition),
        [&] { return internal::Results<R>::Pack(body); }, display_name, site);
  }
};

// Not thread-safe, but pipelines share nothing: each thread can build its own.
class Pipeline {
  using Site = internal::Site;

 public:
  // `name` has lower-case letters, digits and dashes.
  explicit Pipeline(std::string name,
                    Site site = std::source_location::current())
      : graph_(internal::NewGraph(std::move(name), site)) {}
  Pipeline(Pipeline&&) = default;
  Pipeline& operator=(Pipeline&&) = default;

  // Ignored in a sub-pipeline: the outermost pipeline's configuration holds.
  void Configure(PipelineConfig config,
                 Site site = std::source_location::current()) {
    internal::RecordConfig(*graph_, std::move(config), site);
  }

  // A required input. A run gives an artifact by its URI.
  template <typename T>
  PipelineInput<T> Input(const std::string& name,
                         Site site = std::source_location::current()) {
    return AddInput<T>(name, false, nullptr, site);
  }

  template <typename T>
  PipelineInput<T> Input(const std::string& name,
                         const std::type_identity_t<Value<T>>& default_value,
                         Site site = std::source_location::current()) {
    static_assert(internal::kIsParameter<T>, "an artifact has no default");
    return AddInput<T>(name, true, ExprOf(default_value), site);
  }

  // An input that may be left out. Only optional inputs of tasks can take it.
  template <typename T>
  PipelineInput<T> OptionalInput(const std::string& name,
                                 Site site = std::source_location::current()) {
    return AddInput<T>(name, true, nullptr, site);
  }

  // An output of an open type is a file, unless As<T>() says otherwise.
  template <typename U>
  void Output(std::string name, const U& value, std::string description = {},
              Site site = std::source_location::current()) {
    static_assert(internal::ValueType<internal::Natural<U>>,
                  "a pipeline's output is a Value or a constant");
    internal::RecordOutput(*graph_, std::move(name), internal::ToExpr(value),
                           std::move(description), site);
  }

  // Adds a task. `task` is of a generated class, a Call or a SubPipeline.
  template <typename T>
  typename T::Task Add(const T& task,
                       Site site = std::source_location::current()) {
    using Handle = typename T::Task;
    if constexpr (std::same_as<T, Call>) {
      return Handle(internal::RecordCall(graph_, task, site));
    } else if constexpr (std::same_as<T, SubPipeline>) {
      return Handle(internal::RecordSubPipeline(graph_, task, *this, site));
    } else {
      return Handle(internal::RecordTask(graph_, T::Definition(),
                                         task.Arguments(), site));
    }
  }

  // Makes an artifact of a file or folder that exists already.
  template <typename T>
  Value<T> Import(const Value<std::string>& uri, ImportOptions options = {},
                  Site site = std::source_location::current()) {
    static_assert(internal::ArtifactType<T>, "only an artifact is imported");
    return Value<T>(internal::OutputOf(
        internal::RecordImporter(graph_, ExprOf(uri), internal::TypeOf<T>(),
                                 std::move(options), site),
        internal::kSoleOutput));
  }

  // What the branches return is merged by the Else that ends the chain.
  template <std::invocable Body>
  Branches<internal::ResultOf<Body>> If(
      const Condition& condition, Body&& body,
      std::string_view display_name = {},
      Site site = std::source_location::current()) {
    return Branches<internal::ResultOf<Body>>(
               internal::RecordChoice(graph_, site))
        .ElseIf(condition, body, display_name, site);
  }

  // Runs the body's tasks for each item, and collects what it returns. The
  // body may take the item's index, from 0, as a second parameter.
  template <typename Items, typename Body>
  auto ParallelFor(const Items& items, Body&& body,
                   const LoopOptions& options = {},
                   Site site = std::source_location::current()) {
    using T = internal::Natural<Items>;
    static_assert(internal::kIsList<T> || internal::Unknown<T>,
                  "ParallelFor needs a list or a count");
    using Item = Value<
        typename std::conditional_t<internal::kIsList<T>, T, List>::value_type>;
    using Index = Value<int64_t>;
    constexpr bool kIsIndexed = !std::invocable<Body&, Item>;
    using Results = internal::Results<std::decay_t<typename std::conditional_t<
        kIsIndexed, std::invoke_result<Body&, Item, Index>,
        std::invoke_result<Body&, Item>>::type>>;
    const auto record_body = [&](internal::ExprPtr item,
                                 const internal::ExprPtr& index) {
      // The graph's type of a list says nothing of the lists inside it.
      const Item typed(internal::Convert(
          std::move(item), internal::TypeOf<typename Item::Type>()));
      return Results::Pack([&] {
        if constexpr (kIsIndexed) {
          return body(Item(typed), Index(index));
        } else {
          return body(Item(typed));
        }
      });
    };
    return Results::template Unpack<internal::FromLoop>(
        internal::RecordLoop(graph_, internal::ToExpr(items), kIsIndexed,
                             record_body, options, site));
  }

  // The items are the integers from 0 to below `count`.
  template <typename Count, typename Body>
    requires std::same_as<internal::Natural<Count>, int64_t>
  auto ParallelFor(const Count& count, Body&& body,
                   const LoopOptions& options = {},
                   Site site = std::source_location::current()) {
    return ParallelFor(Value<std::vector<int64_t>>(
                           internal::MakeCountUp(internal::ToExpr(count))),
                       body, options, site);
  }

  template <typename U, typename Body>
  auto ParallelFor(std::initializer_list<U> items, Body&& body,
                   const LoopOptions& options = {},
                   Site site = std::source_location::current()) {
    return ParallelFor(std::vector<U>(items), body, options, site);
  }

  // Runs the body on `start`, which is a value or a tuple, and then on its own
  // last result, until the test that `until` makes of that result holds or
  // `options.at_most` rounds have run. Gives the last result.
  //
  // The body may return more values than it takes, such as a loss for the test.
  // It may take the round's number, from 1, as a last parameter.
  // A round starts when every task of the round before has succeeded.
  template <typename Start, typename Body, typename Until>
  auto Repeat(const Start& start, Body&& body, Until&& until,
              const RepeatOptions& options,
              Site site = std::source_location::current()) {
    using State = typename internal::HandlesOf<Start>::Type;
    const auto round = [&](const std::vector<internal::ExprPtr>& last, int n) {
      return internal::CallRound(body, internal::HandlesFor<State>(last), n);
    };
    using R = decltype(round({}, 0));
    static_assert(internal::FeedsNextRound<R, State>(),
                  "the body of Repeat must first return values of the types "
                  "that it starts with");
    using Result = typename internal::HandlesOf<R>::Type;
    static_assert(internal::kTakesAll<Until, Result>,
                  "the test of Repeat takes all that the body returns");
    using Results = internal::Results<R>;
    const internal::Rounds rounds = {
        .start = internal::Results<std::decay_t<const Start>>::Pack(
            [&] { return start; }),
        .result_count = std::tuple_size_v<Result>,
        .body =
            [&](const std::vector<internal::ExprPtr>& last, int n) {
              return Results::Pack([&] { return round(last, n); });
            },
        .until =
            [&](const std::vector<internal::ExprPtr>& last) {
              return ExprOf(Condition(
                  std::apply(until, internal::HandlesFor<Result>(last))));
            }};
    return Results::template Unpack<internal::FromScope>(
        internal::RecordRepeat(graph_, rounds, options, site));
  }

  // Runs `exit_task` when the body's tasks have ended, well or badly.
  template <typename T, std::invocable Body>
  auto WithExitTask(const T& exit_task, Body&& body,
                    const ExitOptions& options = {},
                    Site site = std::source_location::current()) {
    using Results = internal::Results<internal::ResultOf<Body>>;
    return Results::template Unpack<internal::FromScope>(
        internal::RecordExitScope(
            graph_, [&] { Add(exit_task, site); },
            [&] { return Results::Pack(body); }, options, site));
  }

  // Makes the body's tasks one step, which the UI shows folded.
  template <std::invocable Body>
  auto WithGroup(std::string name, Body&& body,
                 Site site = std::source_location::current()) {
    using Results = internal::Results<internal::ResultOf<Body>>;
    return Results::template Unpack<internal::FromScope>(internal::RecordGroup(
        graph_, std::move(name), [&] { return Results::Pack(body); }, site));
  }

  // Gives `settings` to each task that the body adds. This makes no step and
  // hides nothing, so the body may return anything.
  template <std::invocable Body>
  decltype(auto) WithSettings(const Settings& settings, Body&& body) {
    const internal::SettingsScope scope(*graph_, settings);
    return body();
  }

  friend const internal::GraphPtr& GraphOf(const Pipeline& pipeline) {
    return pipeline.graph_;
  }

 private:
  template <typename T>
  PipelineInput<T> AddInput(const std::string& name, bool optional,
                            const internal::ExprPtr& default_value, Site site) {
    const auto port = std::make_shared<Port>(Port{.name = name,
                                                  .key = name,
                                                  .type = internal::TypeOf<T>(),
                                                  .optional = optional});
    return PipelineInput<T>(
        internal::RecordInput(*graph_, port, default_value, site), port);
  }

  internal::GraphPtr graph_;
};

}  // namespace penstock

// Defined by PENSTOCK_PIPELINE, and called by the main() of a pipeline program.
// It is in no namespace, where our names would hide the user's function.
penstock::Pipeline PenstockPipelineOfThisProgram();

// Makes `function` the pipeline of this program. Use it once, outside any
// namespace, in the sources of a penstock_pipeline rule.
#define PENSTOCK_PIPELINE(name, function)              \
  penstock::Pipeline PenstockPipelineOfThisProgram() { \
    penstock::Pipeline penstock_pipeline(name);        \
    (function)(penstock_pipeline);                     \
    return penstock_pipeline;                          \
  }                                                    \
  static_assert(true)

#endif  // PENSTOCK_SDK_PIPELINE_H_
