#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/ir/internal/maps.h"
#include "penstock/compiler/ir/verify/verification.h"

namespace penstock::ir::internal {
namespace {

using Deployment = ml_pipelines::PipelineDeploymentConfig;

// Checks one executor, then the components that it implements.
class ExecutorVerifier {
 public:
  ExecutorVerifier(std::string_view label,
                   const Deployment::ExecutorSpec& executor, Reporter& report)
      : executor_(executor), report_(report) {
    const Path path = Path() / "deploymentSpec" / "executors" / label;
    if (executor.has_container()) {
      Container(executor.container(), path / "container");
    } else if (executor.has_importer()) {
      Importer(executor.importer(), path / "importer");
    } else if (executor.has_resolver() || executor.has_custom_job()) {
      report.RuleOutCluster(
          path, "open-source Kubeflow runs only containers and importers");
    } else {
      report.Error(path, "it needs a 'container' or an 'importer'");
    }
  }

  void Implements(Component& component) {
    for (const auto& [port, path] : references_) {
      if (port.IsDeclaredBy(*component.spec)) continue;
      if (port.IsInput()) {
        component.undeclared.emplace(port, path);
      } else {
        ReportUnknownPort(port, component, path, report_);
      }
    }
    const auto& inputs = component.spec->input_definitions();
    for (const auto& [name, path] : tested_) {
      if (inputs.parameters().contains(name) ||
          inputs.artifacts().contains(name))
        continue;
      report_
          .Warning(path, "IfPresent tests ", Quoted(name),
                   ", which is not an input of ", Quoted(component.name))
          .AddNote(report_.Suggest(name, inputs.parameters()));
    }
    for (const auto& [name, path] : read_singly_) {
      const auto input = inputs.artifacts().find(name);
      if (input != inputs.artifacts().end() &&
          input->second.is_artifact_list()) {
        report_.Warning(path, Quoted(name),
                        " is a list of artifacts, which has no path, URI or "
                        "metadata of its own");
      }
    }
    if (executor_.has_importer() &&
        component.spec->output_definitions().artifacts().size() != 1) {
      report_.Error(component.path() / "outputDefinitions",
                    "an importer has exactly one output artifact");
    }
  }

 private:
  void Container(const Deployment::PipelineContainerSpec& container,
                 const Path& path) {
    if (container.image().empty())
      report_.Error(path, "the container has no 'image'");
    Text(container.image(), path / "image");
    Elements(container.command(), path / "command");
    Elements(container.args(), path / "args");
    if (!container.has_resources()) return;
    const auto& resources = container.resources();
    const Path at = path / "resources";
    Text(resources.resource_cpu_limit(), at / "resourceCpuLimit");
    Text(resources.resource_cpu_request(), at / "resourceCpuRequest");
    Text(resources.resource_memory_limit(), at / "resourceMemoryLimit");
    Text(resources.resource_memory_request(), at / "resourceMemoryRequest");
    Text(resources.accelerator().resource_type(),
         at / "accelerator" / "resourceType");
    Text(resources.accelerator().resource_count(),
         at / "accelerator" / "resourceCount");
  }

  void Importer(const Deployment::ImporterSpec& importer, const Path& path) {
    const auto& uri = importer.artifact_uri();
    if (uri.has_runtime_parameter()) {
      references_.try_emplace(
          {Port::Kind::kInputParameter, uri.runtime_parameter()},
          path / "artifactUri");
    } else if (!uri.constant().has_string_value() &&
               !uri.constant_value().has_string_value()) {
      report_.Error(path / "artifactUri",
                    "the importer needs an 'artifactUri' that is text");
    }
    AddReferences(uri.constant(), path / "artifactUri", references_);
    for (const auto& [key, value] :
         SortedEntries(importer.metadata().fields())) {
      AddReferences(*value, path / "metadata", references_);
    }
  }

  void Elements(const google::protobuf::RepeatedPtrField<std::string>& elements,
                const Path& path) {
    for (int i = 0; i < elements.size(); ++i) {
      const absl::StatusOr<Placeholder> element = ParseElement(elements[i]);
      if (!element.ok()) {
        report_.Error(path / i, element.status().message());
      } else {
        const Path at = path / i;
        AddReferences(*element, at, references_);
        Inspect(*element, at);
      }
    }
  }

  void Inspect(const Placeholder& placeholder, const Path& path) {
    using enum Placeholder::Kind;
    const Placeholder::Kind kind = placeholder.kind;
    if (kind == kIfPresent) {
      tested_.emplace(placeholder.name, path);
    } else if (kind == kInputPath || kind == kInputUri ||
               kind == kInputMetadata) {
      read_singly_.emplace(placeholder.name, path);
    } else if (kind == kText) {
      const std::string_view text = placeholder.text;
      const size_t start =
          std::min(text.find("{{$.inputs."), text.find("{{$.outputs."));
      const size_t end = text.find("}}", start);
      if (end != text.npos) {
        report_
            .Warning(path, "unknown placeholder ",
                     Quoted(text.substr(start, end + 2 - start)))
            .AddNote(
                "an artifact has .path, .uri and .metadata, and an output "
                "parameter .output_file");
      }
    }
    for (const auto& item : placeholder.items) Inspect(item, path);
    for (const auto& item : placeholder.else_items) Inspect(item, path);
  }

  void Text(std::string_view text, const Path& path) {
    for (const Placeholder& part : ParseText(text))
      AddReferences(part, path, references_);
  }

  const Deployment::ExecutorSpec& executor_;
  Reporter& report_;
  References references_;
  // The inputs that an IfPresent tests.
  std::map<std::string, Path> tested_;
  // The inputs whose path, URI or metadata is read, which a list does not have.
  std::map<std::string, Path> read_singly_;
};

}  // namespace

void VerifyExecutors(Verification& verification) {
  const auto& executors = verification.document.deployment.executors();
  absl::flat_hash_map<std::string_view, std::vector<Component*>> users;
  for (Component& component : verification.components) {
    if (!component.spec->has_executor_label()) continue;
    const std::string& label = component.spec->executor_label();
    if (executors.contains(label)) {
      users[label].push_back(&component);
    } else {
      verification.report.Unknown(component.path() / "executorLabel",
                                  "unknown executor", label, executors);
    }
  }
  for (const auto& [label, executor] : SortedEntries(executors)) {
    ExecutorVerifier verifier(label, *executor, verification.report);
    for (Component* component : users[label]) verifier.Implements(*component);
  }
}

}  // namespace penstock::ir::internal
