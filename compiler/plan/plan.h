// What the passes find out about a pipeline, on the way from its graph to IR.

#ifndef PENSTOCK_COMPILER_PLAN_PLAN_H_
#define PENSTOCK_COMPILER_PLAN_PLAN_H_

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/plan/names.h"
#include "penstock/sdk/graph/graph.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {

inline constexpr int kNone = -1;
inline constexpr int kRootStep = 0;
// With a number, the input for a Kubernetes setting's run-time value.
inline constexpr char kSettingInputPrefix[] = "penstock-setting-";

// A value that the IR can name and pass into groups.
struct Channel {
  enum class Kind {
    kPipelineInput,
    kOutput,  // Of `step`, for its siblings and what they hold.
    kOwn,     // An input of `step`, for what it holds: a loop's item, for one.
  };

  Kind kind;
  int step = kRootStep;
  // Its name at its source, and its name as an input of any group on its way.
  std::string port;
  std::string key;
  Type type;
  bool may_be_absent = false;
};

// What one input of a step receives.
struct Binding {
  // If there is no channel. Its strings may name the step's other inputs.
  Json constant;
  int channel = kNone;
  // The path to a part of the channel's value.
  std::vector<std::string> fields;
  // The final status of the one step that this one depends on.
  bool is_status = false;
  // Whether only a Kubernetes setting reads it, so that the IR has no input.
  bool is_for_setting = false;
};

// How a task names a value: as an output of its sibling `producer`, or if that
// is empty, as an input of its group.
struct Source {
  std::string producer;
  std::string name;
};

// An output of a group.
struct Export {
  std::string key;
  Type type;
  std::string description;
  // Outputs of its children: one, or one for each branch.
  std::vector<int> channels;
};

struct Dependency {
  int step;
  Site site;
};

struct RetryPolicy {
  int count;
  Backoff backoff;
};
RetryPolicy RetryOf(const Setting& retry);

// A task of the IR. Its id is its node's, unless the compiler added it.
struct PlanStep {
  Node::Kind kind;
  Site site;
  // Null if the compiler added it.
  const Node* node = nullptr;
  // Of a task.
  std::shared_ptr<const Component> component;

  // BuildScopes. A step that is left out of the IR has no name.
  std::string name;
  int parent = kNone;
  std::vector<int> children;
  // A group around this step alone, which stands for it among its siblings.
  int wrapper = kNone;
  // The range of pre-order numbers of a node and all that it holds.
  int first = 0;
  int last = 0;
  // The last setting of each kind and name.
  std::vector<const Setting*> settings;
  bool caching = true;
  // Whether it is an exit task, or ignores upstream failure.
  bool runs_after_failure = false;

  // ResolveValues.
  std::map<std::string, Binding> inputs;
  std::string condition;
  std::vector<int> own_channels;
  std::vector<Export> exports;
  // The open outputs, by index, that turned out to be parameters.
  std::map<int, Type> settled_outputs;
  // The input that carries each setting that is known only at run time.
  std::map<const Setting*, std::string> setting_inputs;
  // The input that has a loop's items, or an importer's URI.
  std::string source_input;

  // RouteChannels: what it takes only to pass down.
  std::vector<int> passed;
  // RouteChannels and OrderSteps: siblings, sorted by id, each once.
  std::vector<Dependency> dependencies;

  // FitToCluster.
  bool caches_only_locally = false;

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
  // Null if it has none.
  const Setting* FindSetting(Setting::Kind setting_kind) const;
  // The type in the IR of a task's output.
  Type OutputType(int port) const;
};

struct Plan {
  Plan(const Graph& recorded, Diagnostics& sink)
      : graph(recorded), diagnostics(sink) {}

  const Graph& graph;
  Diagnostics& diagnostics;
  // If not empty, the place of everything: the file of a lone component.
  std::string file;

  std::deque<PlanStep> steps;
  std::deque<Channel> channels;
  UniqueNames step_names;

  // Adds a task of the compiler's own to `scope`.
  int AddTask(std::shared_ptr<const Component> component, int scope, Site site);

  // The step that stands for `step` among its siblings.
  int Outer(int step) const {
    return steps[step].wrapper == kNone ? step : steps[step].wrapper;
  }
  // Whether `inner` is `outer` or lies in it. Not for tasks that were added.
  bool Contains(int outer, int inner) const {
    return steps[outer].first <= steps[inner].first &&
           steps[inner].first <= steps[outer].last;
  }
  // The outermost group in which the channel can be read.
  int Home(const Channel& channel) const;
  // For a task of the group `scope`.
  Source SourceOf(int channel, int scope) const;

  // For messages, such as "task 'train'" or "the loop 'for-loop-2'".
  std::string Describe(int step) const;
  // As a user would say it: "rate", "train.model" or "for-loop-2.item".
  std::string ChannelName(int channel) const;

  Location Locate(Site site) const;
  Diagnostic& Error(Site site, std::string message) const;
  Diagnostic& Warning(Site site, std::string message) const;
  Diagnostic& Note(Site site, std::string message) const;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_PLAN_H_
