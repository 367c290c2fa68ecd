// What a Pipeline records, for the compiler to read.

#ifndef PENSTOCK_SDK_GRAPH_GRAPH_H_
#define PENSTOCK_SDK_GRAPH_GRAPH_H_

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/options.h"
#include "penstock/sdk/settings.h"

namespace penstock::internal {

// Each level is also a few frames of the caller's stack.
inline constexpr int kMaxScopeDepth = 4096;

// What a group gives to the scope around it.
struct Returned {
  ExprPtr value;
  Site site;
  // Empty unless it is an output of a pipeline.
  std::string name;
  std::string description;
  // In a loop: a collected list, whose items join those of other iterations.
  bool flatten = false;
};

struct Wait {
  int node;
  Site site;
};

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
  int parent = -1;
  int depth = 0;
  // What its name in the IR is made from, if not its kind.
  std::string name;
  std::vector<int> children;

  // Of a task, or the interface of a pipeline that a group stands for.
  std::shared_ptr<const Component> component;
  // One for each input of the component, null if left out. An importer has its
  // URI here, and a loop its items.
  std::vector<ExprPtr> arguments;
  // The names of arguments that fit no input.
  std::vector<std::string> unknown_arguments;
  // Of a branch but Else, or of a task of a graph component.
  ExprPtr condition;
  std::vector<Returned> results;
  std::vector<Wait> waits;
  // Those of its scopes come first, and there are `scope_settings` of them.
  std::vector<Setting> settings;
  int scope_settings = 0;

  int parallelism = 0;
  // Of what an importer makes, or of a loop's item.
  Type type;
  std::shared_ptr<const ImportOptions> import_options;
};

struct PipelineInputSpec {
  std::shared_ptr<Port> port;
  Site site;
};

// One that shows while recording. The compiler turns it into a diagnostic.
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
    int node;
    std::map<std::string, ExprPtr> unread_arguments;
    std::vector<std::shared_ptr<Port>> inputs;
  };

  std::string name;
  Site site;
  // A parent comes before its children. Node 0 is the root.
  std::deque<Node> nodes;
  std::vector<PipelineInputSpec> inputs;
  PipelineConfig config;
  std::optional<Site> config_site;
  std::vector<Mistake> mistakes;
  // Where recording stopped at kMaxScopeDepth.
  std::optional<Site> too_deep;
  // Whether it only wraps one component, for others to load as a component.
  // Its artifact inputs then stay artifacts.
  bool is_component = false;

  // Expressions hold this and not the graph, which holds them.
  std::shared_ptr<const void> identity = std::make_shared<char>();

  // The state of recording.
  int scope = 0;
  std::vector<Setting> scope_settings;
  std::vector<Caller> callers;
};

// Whether `value` is an input that has no default and that a run may leave out.
bool MayBeAbsent(const Graph& graph, const Expr& value);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_GRAPH_H_
