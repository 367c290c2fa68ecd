// What the passes find out about a pipeline, on the way from its graph to IR.

#ifndef PENSTOCK_COMPILER_PLAN_PLAN_H_
#define PENSTOCK_COMPILER_PLAN_PLAN_H_

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/kfp_version.h"
#include "penstock/compiler/plan/connector_scripts.h"
#include "penstock/compiler/plan/names.h"
#include "penstock/sdk/graph/graph.h"
#include "penstock/sdk/graph/id_list.h"
#include "penstock/sdk/graph/ids.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {

// The key of each channel begins with this.
inline constexpr char kChannelPrefix[] = "pipelinechannel--";

// The input that carries the run-time value of a Kubernetes setting is named
// with this prefix and a number.
inline constexpr char kSettingInputPrefix[] = "penstock-setting-";

using ChannelId = Id<struct ChannelTag>;

// A value that the IR can name and pass into groups.
struct Channel {
  enum class Kind {
    kPipelineInput,
    // An output of `step`. Its siblings can read it, and so can what they hold.
    kOutput,
    // A value that the group `step` defines for what it holds, such as the item
    // of a loop.
    kOwn,
  };

  Kind kind;
  StepId step = kRootScope;
  // The value's name where it is made, such as "model".
  std::string port;
  // The value's name as an input of any group that it passes through, such as
  // "pipelinechannel--train-model". No two channels that a step can see have
  // the same key.
  std::string key;
  Type type;
  // Whether it is a pipeline input that a run may leave out, or a connector's
  // output that may be null.
  bool may_be_absent = false;
};

// What one input of a step receives: a channel, a final status or a constant.
struct Binding {
  // The strings of a constant may hold placeholders for the step's other
  // inputs.
  Json constant;
  std::optional<ChannelId> channel;
  // If the input gets only a part of the channel's value, the path to that
  // part.
  std::vector<std::string> fields;
  // What the input gets if the field at that index is missing or null. It is
  // null, or past the end, for a field that must be there. See selector.h.
  std::vector<Json> fallbacks = {};
  // Whether the input gets `true` in place of the last field's value.
  bool is_presence = false;
  // Whether it is the final status of the one step that this step waits for.
  bool is_status = false;
  // Whether only a Kubernetes setting reads it, so that the IR has no input.
  bool is_for_setting = false;
};

// How a task refers to a channel in the IR: as the output `name` of its sibling
// `producer`, or if `producer` is empty, as the input `name` of its group.
struct ChannelRef {
  std::string producer;
  std::string name;
};

// An output of a group.
struct Export {
  std::string key;
  Type type;
  std::string description;
  // The output of a child that gives the value. An If has one for each branch.
  std::vector<ChannelId> channels;
  // Whether a loop joins the lists of its iterations into one.
  bool flattens = false;
};

// A sibling that a step waits for, and the call that made it wait.
struct Dependency {
  StepId step;
  Site site;
};

struct RetryPolicy {
  int count;
  Backoff backoff;
};
RetryPolicy RetryOf(const Setting& retry);

// A task of the IR, which may be a group. A step has the id of the node that it
// was made from. The steps that the compiler adds come after those.
struct PlanStep {
  Node::Kind kind;
  Site site;
  // This is null if the compiler added the step.
  const Node* node = nullptr;
  // This is null unless the step is a task.
  std::shared_ptr<const Component> component;

  // ---- Set by BuildScopes ----

  // The name in the IR. The root, and a step that the IR leaves out, have none.
  std::string name;
  // Only the root has no parent.
  std::optional<ScopeId> parent;
  std::vector<StepId> children;
  // A group that the compiler put around this step alone. It takes the place of
  // the step among its siblings.
  std::optional<ScopeId> wrapper;
  // A walk of the tree numbers each step before its children. This step has the
  // number `first`, and those that it holds have the numbers up to `last`.
  int first = 0;
  int last = 0;
  // The settings that apply: the last one given of each kind and name.
  std::vector<const Setting*> settings;
  bool caching = true;
  // Whether it is an exit task, or ignores upstream failure.
  bool runs_after_failure = false;
  // Whether that holds for this step or for a group around it.
  bool in_exit_task = false;
  // The step's own Retry, or else that of the nearest group. It may be null.
  const Setting* retry = nullptr;
  // Whether it is a task marked MayFail(). Its component then has the further
  // output ir::kSucceededOutput.
  bool may_fail = false;
  // Whether it is a group with such a task inside, at any depth.
  bool holds_trial = false;

  // ---- Set by ResolveValues ----

  std::map<std::string, Binding> inputs;
  // When the step runs, in CEL. It is empty if the step always runs.
  std::string condition;
  // The Boolean channels that are true if the condition holds, and for each of
  // its operands, those that are true wherever that operand counts. In
  // `ok && score > 1`, both are {ok}.
  std::set<ChannelId> known_true;
  std::map<std::string, std::set<ChannelId>> known_true_at;
  // The channels of kind kOwn that this group defines.
  std::vector<ChannelId> own_channels;
  std::vector<Export> exports;
  // The types of the outputs that no component states: that of an importer, and
  // the open outputs that turned out to be parameters.
  std::map<OutputId, Type> settled_outputs;
  // The input that carries each setting that is known only at run time.
  std::map<const Setting*, std::string> setting_inputs;
  // The input that has a loop's items or an importer's URI, unless that is a
  // constant, which is then `constant_source`.
  std::string source_input;
  Json constant_source;
  // Whether it imports an object that may change.
  bool reimport = false;

  // ---- Set by RouteChannels ----

  // The channels that this group takes only to pass them to the steps inside.
  std::vector<ChannelId> passed;
  // OrderSteps adds to these, sorts them by id and removes repeats.
  std::vector<Dependency> dependencies;

  // ---- Set by the passes for a cluster ----

  // Whether a cluster must run the task even when a local run may reuse it.
  bool caches_only_locally = false;
  // Whether it is a loop whose items are sure to differ.
  bool has_distinct_items = false;
  // The output artifacts whose URIs the task gives too.
  std::set<std::string> uri_outputs;

  // The parent of a step that is not the root.
  ScopeId scope() const { return parent.value(); }
  bool is_group() const {
    return kind != Node::Kind::kTask && kind != Node::Kind::kImporter;
  }
  bool is_container() const {
    return kind == Node::Kind::kTask &&
           component->implementation->kind == Implementation::Kind::kContainer;
  }
  // Whether it creates or deletes a volume claim. A cluster starts no pod for
  // such a container.
  bool is_claim_step() const;
  // Whether it is a connector, or a group that only a cluster needs.
  bool is_hidden() const { return ir::IsHiddenTask(name); }
  // Whether the task itself has `.Caching(true)` or a cache key. That of a
  // group, or of a scope of settings, does not count.
  bool asks_for_reuse() const;
  // Returns null if the step has no setting of that kind.
  const Setting* FindSetting(Setting::Kind setting_kind) const;
  // The type in the IR of an output of a task or an importer.
  Type OutputType(OutputId port) const;
  // Returns `wanted`, with a number if the group has an export of that name.
  std::string NewExportKey(const std::string& wanted) const;
  // Sorts the dependencies by id, and removes repeats.
  void SortDependencies();
};

// The state of one compilation. The passes fill it in, one after another, and
// lowering writes it as IR. It must not outlive its graph or its diagnostics.
struct PipelinePlan {
  PipelinePlan(const Graph& recorded, Diagnostics& sink)
      : graph(recorded), diagnostics(sink) {}

  const Graph& graph;
  Diagnostics& diagnostics;
  // When a component is compiled alone, this is its file, and every diagnostic
  // points there instead of at a line of C++.
  std::string file;
  // The version that the user asked for, as in CompileOptions.
  std::optional<KfpVersion> kfp;
  // The root that runs will have in place of the pipeline's, if it is known.
  std::string run_root;

  IdDeque<StepId, PlanStep> steps;
  IdDeque<ChannelId, Channel> channels;
  UniqueNames step_names;
  UniqueNames channel_keys;
  // The component of each form of connector that is in use.
  std::map<std::string, std::shared_ptr<const Component>> connectors;

  // The image of the steps that the compiler adds.
  std::string ShellImage() const;
  std::shared_ptr<const Component> ConnectorFor(const ConnectorForm& form);
  // Adds a task of the compiler's own to `scope`.
  StepId AddTask(std::shared_ptr<const Component> component, ScopeId scope,
                 Site site);

  // Adds a channel, with a key that is made from `channel.key`.
  ChannelId AddChannel(Channel channel);
  ChannelId AddOutputChannel(StepId step, const std::string& port,
                             const Type& type);
  // Adds a channel that the group `step` defines for what it holds.
  ChannelId AddOwnChannel(ScopeId step, const std::string& port,
                          const Type& type);
  // Sets `first` and `last` of each step, for Contains.
  void NumberSteps();

  // The step that stands for `step` among its siblings: its wrapper, or itself.
  StepId Outer(StepId step) const {
    const std::optional<ScopeId>& wrapper = steps[step].wrapper;
    return wrapper ? StepId(*wrapper) : step;
  }
  // Whether `inner` is `outer` or lies in it. Both must have been there at the
  // last call of NumberSteps.
  bool Contains(StepId outer, StepId inner) const {
    return steps[outer].first <= steps[inner].first &&
           steps[inner].first <= steps[outer].last;
  }
  // The outermost scope in which the channel can be read.
  ScopeId Home(const Channel& channel) const;
  // How a child of `scope` refers to the channel.
  ChannelRef RefTo(ChannelId id, ScopeId scope) const;

  // Names a step for a message, such as "task 'train'" or "loop 'for-loop-2'".
  std::string Describe(StepId step) const;
  // Names a channel as a user would: "rate", "train.model" or
  // "for-loop-2.item".
  std::string ChannelName(ChannelId id) const;

  Location Locate(Site site) const;
  Diagnostic& Error(Site site, std::string message) const;
  Diagnostic& Warning(Site site, std::string message) const;
  Diagnostic& Note(Site site, std::string message) const;

 private:
  Diagnostic& Report(Diagnostic diagnostic) const;

  mutable std::set<std::string> reported_;
  // This takes the notes of a diagnostic that is left out.
  mutable Diagnostic repeated_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_PLAN_H_
