#include "penstock/compiler/ir/verify/verifier.h"

#include <string>
#include <utility>
#include <vector>

#include "penstock/compiler/ir/internal/maps.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/verify/cycles.h"
#include "penstock/compiler/ir/verify/verification.h"
#include "re2/re2.h"

namespace penstock::ir {
namespace internal {
namespace {

using ml_pipelines::ParameterType;

void VerifyHeader(const ml_pipelines::PipelineSpec& spec, Reporter& report) {
  static const LazyRE2 kName = {"[a-z0-9][a-z0-9-]{0,127}"};
  const std::string& name = spec.pipeline_info().name();
  const Path name_path = Path() / "pipelineInfo" / "name";
  if (name.empty()) {
    report.Error(name_path, "the pipeline has no name in 'pipelineInfo'");
  } else if (!RE2::FullMatch(name, *kName)) {
    report.Error(name_path, "invalid pipeline name ", Quoted(name))
        .AddNote(
            "use at most 128 lower-case letters, digits and '-', and do not "
            "start with '-'");
  }
  const Path version_path = Path() / "schemaVersion";
  if (spec.schema_version() == "2.0.0") {
    report.RuleOutCluster(version_path,
                          "Kubeflow no longer takes schema 2.0.0; compile the "
                          "pipeline again for ",
                          kSchemaVersion);
  } else if (spec.schema_version() != kSchemaVersion) {
    report.Error(version_path, "'schemaVersion' must be ", kSchemaVersion,
                 ", not ", Quoted(spec.schema_version()));
  }
  if (!spec.root().has_dag())
    report.Error(Path() / "root", "the pipeline needs a 'root' with a 'dag'");
}

void IndexComponents(Verification& verification) {
  const ml_pipelines::PipelineSpec& spec = verification.document.spec;
  verification.components.reserve(spec.components().size() + 1);
  verification.component_index.reserve(spec.components().size());
  for (const auto& [name, component] : SortedEntries(spec.components())) {
    verification.component_index.emplace(name, verification.components.size());
    verification.components.push_back({name, component});
  }
  verification.components.push_back({.spec = &spec.root(), .is_root = true});

  for (Component& component : verification.components) {
    component.tasks = SortedEntries(component.spec->dag().tasks());
    component.callees.reserve(component.tasks.size());
    for (const auto& [name, task] : component.tasks) {
      component.callees.push_back(
          verification.FindComponent(task->component_ref().name()));
      if (task->iterator_case() == Task::ITERATOR_NOT_SET) continue;
      verification.loop_items.insert(
          task->has_parameter_iterator()
              ? task->parameter_iterator().item_input()
              : task->artifact_iterator().item_input());
    }
  }
}

void VerifyDefault(std::string_view name, const ParameterSpec& input,
                   const Path& path, Reporter& report) {
  const Type type = TypeOfValue(input.default_value());
  if (!Accepts(TypeOf(input), type)) {
    // A cluster lets it pass, and defaults that came from v1 are often text.
    report.Warning(path, "the default of input ", Quoted(name), " is ",
                   TypeName(type), ", not ", TypeName(TypeOf(input)));
  } else if (!Allows(input, input.default_value())) {
    report.Error(path, "the default of input ", Quoted(name),
                 " is not one of its literals");
  }
}

// Checks a component's inputs and outputs, and fills its `required`.
void VerifyInterface(Component& component, Reporter& report) {
  const ml_pipelines::ComponentSpec& spec = *component.spec;
  if (!component.is_root && !spec.has_dag() && !spec.has_executor_label()) {
    report.Error(component.path(), "it needs a 'dag' or an 'executorLabel'");
  }
  const Path inputs = component.path() / "inputDefinitions" / "parameters";
  for (const auto& [name, input] : spec.input_definitions().parameters()) {
    const Type type = TypeOf(input);
    if (type == kAnyType)
      report.Warning(inputs / name, "input ", Quoted(name),
                     " has no 'parameterType'");
    for (int i = 0; i < input.literals_size(); ++i) {
      if (Accepts(type, TypeOfValue(input.literals(i)))) continue;
      report.Error(inputs / name / "literals" / i, "the literals of input ",
                   Quoted(name), " must be ", TypeName(type));
    }
    if (input.has_default_value()) {
      VerifyDefault(name, input, inputs / name / "defaultValue", report);
    } else if (!input.is_optional() && type != ParameterType::TASK_CONFIG &&
               type != ParameterType::TASK_FINAL_STATUS) {
      component.required.push_back({Port::Kind::kInputParameter, name});
    }
  }
  for (const auto& [name, input] : spec.input_definitions().artifacts()) {
    if (!input.is_optional())
      component.required.push_back({Port::Kind::kInputArtifact, name});
  }
  for (const auto& [name, output] : spec.output_definitions().parameters()) {
    if (TypeOf(output) != kAnyType) continue;
    report.Warning(component.path() / "outputDefinitions" / "parameters" / name,
                   "output ", Quoted(name), " has no 'parameterType'");
  }
}

// Checks that each task passes the inputs that its component reads without
// declaring them, and that no component contains itself.
void VerifyCalls(Verification& verification) {
  Reporter& report = verification.report;
  std::vector<GraphNode> graph;
  graph.reserve(verification.components.size());
  for (const Component& caller : verification.components) {
    graph.push_back({caller.name});
    for (size_t i = 0; i < caller.tasks.size(); ++i) {
      const auto& [name, task] = caller.tasks[i];
      Component* callee = caller.callees[i];
      if (callee == nullptr) continue;
      graph.back().successors.push_back(callee -
                                        verification.components.data());
      // A reported input is removed, so that it is reported once however many
      // tasks share the component.
      std::erase_if(callee->undeclared, [&](const auto& reference) {
        const auto& [port, path] = reference;
        if (port.IsPassedBy(*task)) return false;
        ReportUnknownPort(port, *callee, path, report)
            .AddNote(report.Find(caller.path() / "dag" / "tasks" / name),
                     "nor does task " + Quoted(name) + " pass it");
        return true;
      });
    }
  }
  const Component& root = verification.components.back();
  for (const auto& [port, path] : root.undeclared)
    ReportUnknownPort(port, root, path, report);
  for (const Cycle& cycle : FindCycles(std::move(graph))) {
    report.Error(verification.components[cycle.start].path(),
                 "it contains itself in a cycle: ", cycle.text);
  }
}

}  // namespace
}  // namespace internal

void Verify(const Document& document, Diagnostics& diagnostics,
            const SourceMap* source_map) {
  internal::Reporter report(diagnostics, source_map);
  internal::VerifyHeader(document.spec, report);
  internal::VerifyEncoding(document, report);

  internal::Verification verification{document, report};
  internal::IndexComponents(verification);
  for (internal::Component& component : verification.components)
    internal::VerifyInterface(component, report);
  internal::VerifyPlatform(verification);
  internal::VerifyExecutors(verification);
  for (internal::Component& component : verification.components) {
    if (component.spec->has_dag()) internal::VerifyDag(component, verification);
  }
  internal::VerifyCalls(verification);
}

}  // namespace penstock::ir
