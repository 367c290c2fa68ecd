// The IR in the form that a run needs: references resolved, expressions and
// placeholders parsed once, and no protobuf.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_WORKFLOW_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_WORKFLOW_H_

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/runtime/runner/labels.h"
#include "penstock/runtime/runner/workflow/needs.h"
#include "penstock/runtime/runner/workflow/values.h"

namespace penstock {
struct Type;
}  // namespace penstock

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::runner::internal {

struct Component;

// The name of a task's ExecutorOutput in its folder.
inline constexpr char kExecutorOutputFile[] = "executor_output.json";

// An output of a task, by the task's index in its DAG.
struct OutputRef {
  size_t task = 0;
  std::string name;
};

// Where a task's input comes from.
struct InputOrigin {
  enum class Kind { kConstant, kDagInput, kTaskOutput, kFinalStatus };

  Kind kind = Kind::kConstant;
  PayloadPtr constant;
  // Whether the constant has placeholders, and the inputs that they name.
  bool is_template = false;
  std::set<std::string> embedded;
  // For kDagInput only the name counts, and for kFinalStatus only the task.
  OutputRef from;
  std::optional<ir::Expression> selector;
  // Whether the selector takes the index out of a loop's item.
  bool selects_index = false;
};

struct Condition {
  std::string text;
  ir::Expression expression;
};

struct Iterator {
  bool over_artifacts = false;
  // Literal items, or else the name of the task's input that holds them.
  PayloadPtr items;
  std::string items_input;
  std::string item_input;
  // What labels call the item.
  std::string item_name;
  size_t parallelism = 0;  // 0 is no limit.
};

struct RetryPolicy {
  int max_retries = 0;
  absl::Duration backoff;
  double factor = 2;
  // No retry starts later than this after the first attempt did.
  absl::Duration window = absl::InfiniteDuration();
};

struct Task {
  std::string name;
  const Component* component = nullptr;
  // In an order in which a template follows the inputs that it embeds.
  std::vector<std::pair<std::string, InputOrigin>> parameters;
  std::vector<std::pair<std::string, InputOrigin>> artifacts;
  std::vector<size_t> upstream;
  std::vector<size_t> downstream;
  // Whether it also runs after a failure.
  bool runs_after_failure = false;
  // Whether the user made it an exit task, or had it ignore upstream failure.
  bool is_exit_task = false;
  // Whether it is a connector or a group that only a cluster needs. Such a task
  // is in no record and in no path.
  bool is_hidden = false;
  // What labels call it, if its role is kUsers, as that of every leaf is.
  std::string title;
  GroupRole role = GroupRole::kUsers;
  // Whether it is one of the branches that a Repeat is made of.
  bool decides_rounds = false;
  // As in TaskRecord.
  bool is_added = false;
  // Whether another run's result may stand in for it, and what then stands for
  // its inputs, if anything does.
  bool cacheable = false;
  std::string cache_key;
  // Whether the user turned reuse on for this very task.
  bool reuse_is_asked = false;
  std::optional<Condition> condition;
  std::optional<Iterator> iterator;
  std::optional<RetryPolicy> retry;
};

// What Kubeflow's backend does by itself, in place of starting an image.
enum class VolumeStep { kCreate, kDelete };

struct Container {
  std::string executor_label;
  ir::Placeholder image;
  // With its arguments.
  std::vector<ir::Placeholder> command;
  // False if it has only arguments, which follow the image's entrypoint.
  bool replaces_entrypoint = true;
  std::map<std::string, std::string> environment;
  std::optional<ir::Placeholder> cpu_limit;
  std::optional<ir::Placeholder> memory_limit;
  std::optional<ir::Placeholder> cpu_request;
  std::optional<ir::Placeholder> memory_request;
  std::optional<ir::Placeholder> accelerator_type;
  std::optional<ir::Placeholder> accelerator_count;
  // For each attempt.
  absl::Duration timeout = absl::InfiniteDuration();
  std::optional<VolumeStep> volume_step;
  std::vector<Need> needs;
  // Whether the command is told where to write an ExecutorOutput.
  bool sees_output_file = false;
};

struct Importer {
  // A constant, or a placeholder for the input that holds it.
  std::string uri;
  std::string type;
  Json metadata;
};

struct Input {
  Type type = Type::kAny;
  std::string artifact_type;
  bool is_list = false;
  bool optional = false;
  PayloadPtr default_value;
  std::vector<Json> literals;
  // For an input of the pipeline that holds a struct or an enum, and else null.
  std::shared_ptr<const penstock::Type> full_type;
};

struct Output {
  Type type = Type::kAny;
  std::string artifact_type;
  bool is_list = false;
  Json metadata = Json::object();
  // Of a container: a safe name that no other of its outputs has.
  std::string file;
  // Of a DAG: the first of these that has a value.
  std::vector<OutputRef> choices;
};

// A container, a connector, an importer or else a DAG.
struct Component {
  bool is_dag() const { return !container && !connector && !importer; }

  std::map<std::string, Input> input_parameters;
  std::map<std::string, Input> input_artifacts;
  std::map<std::string, Output> output_parameters;
  std::map<std::string, Output> output_artifacts;
  std::optional<Container> container;
  std::optional<ir::Connector> connector;
  std::optional<Importer> importer;
  // The output artifacts whose URIs are also given as parameters. Those are not
  // among `output_parameters`, since the runner fills them in.
  std::vector<std::string> uri_outputs;
  // Whether it has the output ir::kSucceededOutput, which the runner fills in
  // too. The run then goes on if the command fails.
  bool may_fail = false;
  // What its executor sets that no local run heeds.
  std::set<std::string> ignored_settings;
  // Sorted by name.
  std::vector<Task> tasks;
};

// Moving it keeps the pointers between its components valid.
struct Workflow {
  Workflow() = default;
  Workflow(Workflow&&) = default;
  Workflow& operator=(Workflow&&) = default;

  const Component& root() const { return components.front(); }

  std::string name;
  // What the pipeline as a whole sets that no local run heeds.
  std::set<std::string> ignored_settings;
  // The root and what it can reach.
  std::deque<Component> components;
};

// `document` must have passed ir::Verify(). Fails on what no single machine
// can run, such as a resolver. `reuse` is as in ir::HostAccess.
absl::StatusOr<Workflow> MakeWorkflow(const ir::Document& document,
                                      const std::set<std::string>& reuse = {});

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_WORKFLOW_H_
