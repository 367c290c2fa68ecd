// Turns the recorded expressions into what the IR can say: constants with
// placeholders, and channels. Where the IR has no way to say something, the
// resolver adds a small step, called an adapter.
//
// Take this pipeline, where the spec of Fetch gives its output no type, Count
// wants an integer, and Train wants a file and a string:
//
//   auto size = p.Add(Fetch{}).out();
//   auto counts = p.ParallelFor({"a", "b"}, [&](auto name) {
//     p.Add(Train{.data = size, .label = "run-" + name});
//     return p.Add(Count{.limit = size}).total();
//   });
//   p.Output("counts", counts);
//
// ResolveValues calls Bind for each argument, in the order of the tasks:
//
//  1. `data` goes from Bind to Refer to Native, which asks TaskOutput for the
//     output of `fetch` as a file. That makes the channel fetch.out.
//  2. `label` is text with a run-time part, so Inline makes it the constant
//     "run-{{$.inputs.parameters['pipelinechannel--for-loop-1-item']}}", and
//     BindOperand gives `train` a second input of that name.
//  3. `limit` asks for the same output as an integer. TaskOutput makes a second
//     channel, and does not yet decide which of the two `fetch` will write.
//
// Then come the pipeline's outputs, and Finish:
//
//  4. To export `counts`, the pipeline needs an output of the loop. GroupOutput
//     declares it, and FillExport later connects it to count.total. A result
//     that nobody reads is never exported.
//  5. SettleOpenOutputs sees that fetch.out is wanted in two ways. So `fetch`
//     writes a file, and the second channel moves to a new `to-value` adapter,
//     which reads that file. Had only Count read the output, `fetch` would have
//     written an integer, and there would be no adapter.
//
// The resolver does not pass fetch.out into the loop: RouteChannels does that.
// resolve_values_test.cc has the whole plan of this example.
//
// A method that meets a mistake reports it, and returns no channel. Its callers
// pass that on in silence, so that one mistake gives one error.

#ifndef PENSTOCK_COMPILER_PASSES_RESOLVE_RESOLVER_H_
#define PENSTOCK_COMPILER_PASSES_RESOLVE_RESOLVER_H_

#include <deque>
#include <map>
#include <memory_resource>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "penstock/compiler/plan/adapters.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Where an expression is needed.
struct Use {
  // The step that messages name.
  StepId step;
  // The scope in which the value must be visible, and which gets its adapters.
  ScopeId scope;
  Site site;
};

class Resolver {
 public:
  explicit Resolver(PipelinePlan& plan);

  // Gives `step` the input `key`, as a constant if `value` can be one, and
  // otherwise as a channel of the type `want`. A bad value gives no input.
  void Bind(StepId step, const std::string& key, const ExprPtr& value,
            const Type& want, const Use& use);

  // Gives `step` an input that has the parameter `value`, for a placeholder or
  // a condition to read. Returns the input's name, which is the same wherever
  // that value is read.
  std::string BindOperand(StepId step, const ExprPtr& value, const Use& use);

  // Is like Refer, but also reports a value that a run may leave out.
  Binding Require(const ExprPtr& value, const Type& want, const Use& use);

  // Returns a channel whose whole value is `value`, for a reader that cannot
  // select a field, such as a Kubernetes setting. If `value` is a field, an
  // adapter selects it first. Unless `may_be_absent`, it is like Require.
  Binding Whole(const ExprPtr& value, const Type& want, bool may_be_absent,
                const Use& use);

  // Adds a channel that the group `step` defines for what it holds.
  ChannelId AddOwnChannel(ScopeId step, const std::string& port,
                          const Type& type);

  // Declares an output of the pipeline, for Finish to connect.
  void ExportPipelineOutput(OutputId index);

  // Connects the exports that were declared, then settles open outputs.
  void Finish();

  Adapters& adapters() { return adapters_; }

 private:
  // An export that is declared, but not yet connected to the group's `result`.
  struct PendingExport {
    ScopeId step;
    size_t export_index;
    OutputId result;
  };

  // ---- bindings.cc gives a step its inputs. ----

  // Returns `value` as a constant with a placeholder for each run-time part,
  // and gives `step` the inputs that the placeholders name.
  Json Inline(StepId step, const ExprPtr& value, const Use& use);
  // Returns `constant` in a form in which no text is taken for a placeholder.
  Json Escape(StepId step, const Json& constant);
  // Gives `step` an input whose value is `text`, and returns the input's name.
  std::string BindConstant(StepId step, const std::string& label,
                           const std::string& text);
  void BindStatus(StepId step, const std::string& key, const Use& use);
  void CheckRunValue(const Expr& value, const Use& use);
  // Returns whether the binding has a channel that every run fills.
  bool CheckPresent(const Binding& binding, const Use& use);
  // Adds an adapter that outputs a value which no step outputs yet, such as a
  // constant that is wanted as a file, or the URI of an artifact.
  std::optional<ChannelId> Compute(const ExprPtr& value, const Type& want,
                                   const Use& use);
  // Adds a connector that makes the items of a loop over a count, or of one
  // whose body takes an index.
  std::optional<ChannelId> MakeItems(const Expr& items, const Use& use);
  // Adds an adapter that builds a list or dict whose run-time parts are not all
  // strings, which placeholders cannot do.
  std::optional<ChannelId> Join(const ExprPtr& value, const Use& use);

  // ---- channels.cc finds or makes the channel for an expression. ----

  // Returns the channel, and perhaps the field of it, that has `value` in the
  // form that `want` asks for: a parameter or a file. It is Native, then Adapt.
  Binding Refer(const ExprPtr& value, const Type& want, const Use& use);
  // Returns the channel that has `value` in the form in which it is made, which
  // may be a file where `want` is a parameter, or the reverse. `want` decides
  // only what is still undecided, such as the type of an open output.
  Binding Native(const ExprPtr& value, const Type& want, const Use& use);
  // These two are Native for a field of a dict, and for a cast.
  Binding Select(const Expr& field, const Use& use);
  Binding Cast(const Expr& cast, const Type& want, const Use& use);
  // Returns `source`, or if one of it and `want` is a file and the other a
  // parameter, the output of an adapter that converts it.
  Binding Adapt(const Binding& source, const Type& want, const Use& use);
  // Returns whether the input, item or output `value` can be read in the scope.
  bool CheckVisible(const Expr& value, const Use& use);
  // A run gives an artifact as a URI, so for one this also adds an importer.
  ChannelId InputChannel(InputId input);
  // An open output gets a channel for each type that it is wanted as.
  ChannelId TaskOutput(StepId id, OutputId port, const Type& want);
  // Adds a task of `component` that reads `input`, and returns its output.
  std::optional<ChannelId> AddAdapter(Adapters::Pointer component,
                                      const Binding& input, ScopeId scope,
                                      Site site);
  // Gives each open output the one type that its readers want. If they differ,
  // the output is a file, and an adapter reads it for each other type.
  void SettleOpenOutputs();

  // ---- exports.cc carries results out of groups. ----

  // Declares that the group exports its result `index` as `type`.
  ChannelId GroupOutput(ScopeId id, OutputId index, const Type& type);
  // Returns the output `channel` of `step` as the step's siblings see it: if
  // the step has a wrapper, that exports it again.
  ChannelId Wrapped(StepId step, ChannelId channel);
  void FillExport(const PendingExport& pending);
  void FillExports();
  // A loop drops an iteration that lacks any of its results, even one that
  // nobody reads. This declares those, so that AllowFailures can trace them.
  void ExportUnreadResults(ScopeId loop);
  // Adds an adapter to `use.scope` that outputs `source` again, as `type`. A
  // group needs this to return a value that none of its children makes, such as
  // its own input, because the IR lets it export only a child's output. It also
  // turns a field into a channel, and one type of parameter into another.
  std::optional<ChannelId> Forward(const Binding& source, const Type& type,
                                   const Use& use);

  PipelinePlan& plan_;
  Adapters adapters_;
  std::deque<PendingExport> pending_exports_;

  // ---- The rest remembers what was made, so that readers share it. ----

  IdVector<InputId, std::optional<ChannelId>> input_channels_;
  // Each output of a step has a channel for each type that it is wanted as. The
  // entries are freed in large blocks. Freed one by one, they would leave a
  // hole in the heap for each task, and the IR would be scattered over those.
  std::pmr::monotonic_buffer_resource output_memory_;
  std::pmr::map<std::pair<StepId, OutputId>, std::pmr::vector<ChannelId>>
      output_channels_{&output_memory_};
  // The outputs of the adapters of Adapt and Whole. The key is the channel and
  // the selector that the adapter reads, the type that it writes, and its
  // scope.
  std::map<std::tuple<ChannelId, std::string, std::string, ScopeId>,
           std::optional<ChannelId>>
      adapted_;
  // The results of Compute, by expression, type and scope. Each entry holds its
  // expression, so that no other can get the same address.
  std::map<std::tuple<const Expr*, std::string, ScopeId>,
           std::pair<ExprPtr, std::optional<ChannelId>>>
      computed_;
  // The names of the inputs for fields of channels, and for constant texts.
  std::map<std::pair<ChannelId, std::string>, std::string> part_keys_;
  std::map<std::string, std::string> constant_keys_;
  // Loop items of unknown type, and whether their uses agree on one so far.
  std::map<ChannelId, bool> untyped_items_;
};

// Returns `type`, with what is open or unknown in it taken from `want`.
Type Settle(const Type& type, const Type& want);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_RESOLVE_RESOLVER_H_
