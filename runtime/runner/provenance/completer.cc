#include "penstock/runtime/runner/provenance/completer.h"

#include <optional>
#include <utility>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/runtime/runner/provenance/inputs.h"
#include "penstock/runtime/runner/provenance/metrics.h"
#include "penstock/runtime/runner/workflow/arguments.h"
#include "penstock/runtime/runner/workflow/workflow.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner {

void RunCompleter::AddInputs(RunInfo& run) {
  if (run.inputs) return;
  const internal::Workflow* const workflow = WorkflowOf(run.ir_file);
  internal::Mistakes mistakes;
  run.inputs.emplace();
  if (workflow != nullptr) {
    run.inputs = internal::InputValues(
        workflow->root(),
        internal::ParseArguments(workflow->root(), run.params,
                                 run.working_directory, mistakes));
  }
  // A file that the run was given may be gone by now, which is a mistake.
  for (const auto& [name, text] : run.params) {
    const bool is_unread = workflow == nullptr || !mistakes.empty();
    if (is_unread && !run.inputs->artifacts.contains(name))
      run.inputs->parameters.try_emplace(name, text);
  }
}

absl::Status RunCompleter::AddMetrics(RunInfo& run) {
  if (run.metrics) return absl::OkStatus();
  Metrics& metrics = run.metrics.emplace();
  return store_.ForEachTask(run.id, [&](const TaskRecord& task) {
    internal::AddMetrics(task, metrics);
  });
}

const internal::Workflow* RunCompleter::WorkflowOf(const std::string& ir_file) {
  const auto text = penstock::internal::ReadRegularFile(ir_file);
  if (!text.ok()) return nullptr;
  const auto [entry, is_new] =
      workflows_.try_emplace(penstock::internal::Digest(*text));
  if (!is_new) return entry->second.get();
  Diagnostics diagnostics;
  const std::optional<ir::Document> document =
      ir::ParseDocument(*text, ir_file, diagnostics);
  if (document) ir::Verify(*document, diagnostics);
  if (!document || diagnostics.has_errors()) return nullptr;
  if (auto workflow = internal::MakeWorkflow(*document); workflow.ok())
    entry->second = std::make_shared<internal::Workflow>(*std::move(workflow));
  return entry->second.get();
}

}  // namespace penstock::runner
