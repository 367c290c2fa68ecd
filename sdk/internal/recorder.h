// Adds to a graph. The templates of pipeline.h check types and forward here.

#ifndef PENSTOCK_SDK_INTERNAL_RECORDER_H_
#define PENSTOCK_SDK_INTERNAL_RECORDER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/sdk/call.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/options.h"
#include "penstock/sdk/task.h"

namespace penstock::internal {

using GraphPtr = std::shared_ptr<Graph>;

// One of the values that the body of a scope returned.
struct BodyResult {
  ExprPtr value;
  bool is_collected = false;
};
using Body = std::function<std::vector<BodyResult>()>;

// recorder.cc: the pipeline's own interface.
GraphPtr NewGraph(std::string name, Site site);
void RecordConfig(Graph& graph, PipelineConfig config, Site site);
// Returns the new input, or in a sub-pipeline the caller's argument for it.
// `default_value` may be null.
ExprPtr RecordInput(Graph& graph, const std::shared_ptr<Port>& port,
                    const ExprPtr& default_value, Site site);
void RecordOutput(Graph& graph, std::string name, ExprPtr value,
                  std::string description, Site site);

// record_tasks.cc
NodeRef RecordTask(const GraphPtr& graph,
                   std::shared_ptr<const Component> component,
                   std::vector<ExprPtr> arguments, Site site);
NodeRef RecordCall(const GraphPtr& graph, const Call& call, Site site);
NodeRef RecordSubPipeline(const GraphPtr& graph, const SubPipeline& call,
                          Pipeline& pipeline, Site site);
NodeRef RecordImporter(const GraphPtr& graph, ExprPtr uri, Type type,
                       ImportOptions options, Site site);

// record_scopes.cc. A body is not called if scopes are nested too deeply.
NodeRef RecordGroup(const GraphPtr& graph, std::string name, const Body& body,
                    Site site);
// The body gets the item and, if `is_indexed`, its index.
using LoopBody =
    std::function<std::vector<BodyResult>(ExprPtr, const ExprPtr&)>;
NodeRef RecordLoop(const GraphPtr& graph, ExprPtr items, bool is_indexed,
                   const LoopBody& body, const LoopOptions& options, Site site);
NodeRef RecordChoice(const GraphPtr& graph, Site site);
// `condition` is null for Else.
void RecordBranch(const NodeRef& choice, ExprPtr condition, const Body& body,
                  std::string_view display_name, Site site);
NodeRef RecordExitScope(const GraphPtr& graph,
                        const std::function<void()>& add_exit_task,
                        const Body& body, const ExitOptions& options,
                        Site site);

// record_repeat.cc
struct Rounds {
  std::vector<BodyResult> start;
  size_t result_count;
  // Gets the start or the results of the last round, and the round's number.
  std::function<std::vector<BodyResult>(const std::vector<ExprPtr>&, int)> body;
  // Gets the results of a round, and returns the test.
  std::function<ExprPtr(const std::vector<ExprPtr>&)> until;
};
NodeRef RecordRepeat(const GraphPtr& graph, const Rounds& rounds,
                     const RepeatOptions& options, Site site);

// Gives `settings` to the tasks that are added while it lives.
class SettingsScope {
 public:
  SettingsScope(Graph& graph, const Settings& settings);
  SettingsScope(const SettingsScope&) = delete;
  SettingsScope& operator=(const SettingsScope&) = delete;
  ~SettingsScope();

 private:
  Graph& graph_;
  size_t outer_count_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_INTERNAL_RECORDER_H_
