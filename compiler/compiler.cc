#include "penstock/compiler/compiler.h"

#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "penstock/compiler/check_version.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/compiler/lowering/lower.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/dump.h"
#include "penstock/sdk/base/runfiles.h"

namespace penstock {
namespace {

using internal::PipelinePlan;

// The passes and lowering report every mistake that a user can make. So
// whatever the verifier finds in their result is a fault of the compiler.
void VerifyResult(const PipelinePlan& plan, const ir::Document& document) {
  Diagnostics found;
  ir::Verify(document, found);
  for (const Diagnostic& error : found.Sorted(Severity::kError)) {
    Diagnostic& fault = plan.Error(
        plan.graph.site,
        "internal error: the IR is not valid after lowering: " + error.message);
    fault.is_internal = true;
    fault.AddNote("this is a fault of Penstock; please report it");
  }
}

std::optional<CompiledPipeline> CompileGraph(const internal::Graph& graph,
                                             const std::string& file,
                                             Diagnostics& diagnostics,
                                             const CompileOptions& options) {
  Diagnostics found;
  auto document = std::make_shared<ir::Document>();
  auto host_access = std::make_shared<ir::HostAccess>();
  PipelinePlan plan(graph, found);
  plan.file = file;
  plan.kfp = options.kfp;
  plan.run_root = options.pipeline_root;
  internal::RunPasses(plan, [&](const internal::NamedPass& pass) {
    if (options.after_pass) options.after_pass(pass.name, DumpPlan(plan));
  });
  if (!found.has_errors()) {
    internal::Lower(plan, options.image, *document, *host_access);
  }
  if (!found.has_errors()) VerifyResult(plan, *document);
  if (!found.has_errors()) internal::CheckVersion(plan, *document);
  for (Diagnostic& diagnostic : found.Sorted()) {
    diagnostics.Add(std::move(diagnostic));
  }
  if (found.has_errors()) return std::nullopt;

  for (auto& [name, path] : host_access->programs) {
    path = internal::RunfilesFolder() / path;
  }
  return CompiledPipeline(std::move(document), std::move(host_access));
}

// A component that is compiled alone becomes a pipeline of one task. This
// returns the input of that pipeline which feeds the component's input `port`.
Port RootInputFor(Port port) {
  using Delivery = Port::Delivery;
  const bool is_value =
      port.delivery == Delivery::kValue || port.delivery == Delivery::kBoth ||
      port.default_value || (port.type.is_parameter() && !port.optional);
  if (is_value && !port.type.is_parameter()) {
    port.type = internal::TypeOf<std::string>();
  } else if (!is_value && !port.type.is_artifact()) {
    port.type = internal::TypeOf<Artifact>();
  }
  port.name = port.key;
  return port;
}

}  // namespace

std::string CompiledPipeline::ToYaml() const { return ir::ToYaml(*document_); }

absl::Status CompiledPipeline::Write(const std::string& path) const {
  return ir::WriteDocument(*document_, path);
}

std::optional<CompiledPipeline> Compile(const Pipeline& pipeline,
                                        Diagnostics& diagnostics,
                                        const CompileOptions& options) {
  return CompileGraph(*GraphOf(pipeline), "", diagnostics, options);
}

std::optional<CompiledPipeline> CompileComponent(
    const std::shared_ptr<const Component>& component, const std::string& file,
    Diagnostics& diagnostics, const CompileOptions& options) {
  if (component == nullptr) {
    diagnostics.Error({.file = file}, "the component did not load");
    return std::nullopt;
  }
  const internal::Site site = std::source_location::current();
  const internal::GraphPtr graph =
      internal::NewGraph(internal::TaskNameFor(component->name), site);
  graph->is_component = true;
  graph->config.description = component->description;

  std::vector<internal::ExprPtr> arguments;
  for (const Port& port : component->inputs) {
    internal::ExprPtr& argument = arguments.emplace_back();
    if (port.type.kind == Type::Kind::kFinalStatus ||
        port.type.kind == Type::Kind::kTaskConfig) {
      continue;
    }
    const auto input = std::make_shared<Port>(RootInputFor(port));
    argument = internal::RecordInput(*graph, input, nullptr, site);
    if (!internal::Assignable(input->type, port.type)) {
      argument = internal::MakeCast(argument, internal::TypeOf<Open>());
    }
  }
  const internal::NodeRef task =
      internal::RecordTask(graph, component, std::move(arguments), site);
  for (const internal::OutputId output : internal::OutputIds(*component)) {
    const Port& port = internal::PortAt(*component, output);
    internal::ExprPtr value = internal::OutputOf(task, output);
    if (port.delivery == Port::Delivery::kFile && port.type.is_parameter()) {
      value = internal::MakeCast(value, internal::TypeOf<Artifact>());
    }
    internal::RecordOutput(*graph, port.key, value, port.description, site);
  }
  return CompileGraph(*graph, file, diagnostics, options);
}

}  // namespace penstock
