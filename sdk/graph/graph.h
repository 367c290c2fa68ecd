// What a Pipeline records, for the compiler to read.

#ifndef PENSTOCK_SDK_GRAPH_GRAPH_H_
#define PENSTOCK_SDK_GRAPH_GRAPH_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/graph/id_list.h"
#include "penstock/sdk/graph/ids.h"
#include "penstock/sdk/options.h"
#include "penstock/sdk/settings.h"

namespace penstock::internal {

// Scopes nest only this deep, because each level takes a few frames of the
// stack of the program that records them.
inline constexpr int kMaxScopeDepth = 4096;

// What a group gives to the scope around it.
struct Returned {
  ExprPtr value;
  Site site;
  // These two are empty unless the value is an output of a pipeline.
  std::string name;
  std::string description;
  // Whether a loop returns a collected list, whose items then join those of the
  // other iterations in one list.
  bool flatten = false;
};

// A call of After: the step to wait for, and the place of the call.
struct Wait {
  StepId node;
  Site site;
};

// A task, an importer or a scope, as the user added it.
struct Node {
  enum class Kind {
    kRoot,
    kTask,
    kImporter,
    kGroup,
    kLoop,
    kChoice,  // Holds the branches of one If.
    kBranch,
    kExitScope,  // Holds a kGuarded and its exit task.
    kGuarded,
  };

  Kind kind;
  Site site;
  // Only the root has no parent.
  std::optional<ScopeId> parent;
  int depth = 0;
  // The compiler makes the name in the IR from this. Loops, branches and exit
  // scopes have none, and are named for their kind.
  std::string name;
  std::vector<StepId> children;

  // What a task runs. A group that stands for a sub-pipeline or a graph
  // component has its interface here.
  std::shared_ptr<const Component> component;
  // The argument for each input of the component, or null if it was left out.
  IdVector<InputId, ExprPtr> arguments;
  // The names of arguments that fit no input.
  std::vector<std::string> unknown_arguments;
  // When a branch, or a task of a graph component, runs. An Else has none.
  ExprPtr condition;
  IdVector<OutputId, Returned> results;
  std::vector<Wait> waits;
  // The first `scope_settings` of these come from WithSettings, and the rest
  // from the handle of the node.
  std::vector<Setting> settings;
  int scope_settings = 0;

  // Where a task was marked MayFail(), and where its succeeded() was first
  // called. That value is an output which follows those of the component.
  std::optional<Site> may_fail;
  std::optional<Site> success_is_read;

  int parallelism = 0;
  int at_least = 0;
  // The type of the artifact that an importer makes, or of a loop's item.
  Type type;
  std::shared_ptr<const ImportOptions> import_options;

  // An importer has one argument, its URI, and a loop has one, its items.
  const ExprPtr& sole_argument() const { return arguments[InputId(0)]; }
};

struct PipelineInputSpec {
  std::shared_ptr<Port> port;
  Site site;
};

// A mistake that was found while recording. The compiler turns it into a
// diagnostic.
struct Mistake {
  Site site;
  std::string message;
  // If `message` is about an unknown name: that name, and the known ones.
  std::string name;
  std::vector<std::string> choices;
};

struct Graph {
  // A sub-pipeline whose function is running.
  struct Caller {
    StepId node;
    std::map<std::string, ExprPtr> unread_arguments;
    std::vector<std::shared_ptr<Port>> inputs;
  };

  std::string name;
  Site site;
  // A parent comes before its children, so the root is first.
  IdDeque<StepId, Node> nodes;
  IdVector<InputId, PipelineInputSpec> inputs;
  PipelineConfig config;
  std::optional<Site> config_site;
  std::vector<Mistake> mistakes;
  // Where recording stopped at kMaxScopeDepth.
  std::optional<Site> too_deep;
  // Whether it only wraps one component, for others to load as a component.
  // Its artifact inputs then stay artifacts.
  bool is_component = false;
  // Whether it has a Repeat, whose body is recorded once for each round.
  bool has_rounds = false;

  // Tells this graph from any other. An expression points to this and not to
  // the graph, because the graph owns the expression.
  std::shared_ptr<const void> identity = std::make_shared<char>();

  // The rest matters only while recording. New nodes go into `scope`.
  ScopeId scope = kRootScope;
  std::vector<Setting> scope_settings;
  std::vector<Caller> callers;
};

// A component's ports, by their ids.
inline IdRange<InputId> InputIds(const Component& component) {
  return IdRange<InputId>(component.inputs.size());
}
inline IdRange<OutputId> OutputIds(const Component& component) {
  return IdRange<OutputId>(component.outputs.size());
}
inline const Port& PortAt(const Component& component, InputId input) {
  return component.inputs[input.index()];
}
inline const Port& PortAt(const Component& component, OutputId output) {
  return component.outputs[output.index()];
}

// Whether `value` is an input that has no default and that a run may leave out.
bool MayBeAbsent(const Graph& graph, const Expr& value);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_GRAPH_H_
