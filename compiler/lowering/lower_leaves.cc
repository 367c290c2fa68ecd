#include "penstock/compiler/lowering/lower_leaves.h"

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/lowering/check_placeholders.h"
#include "penstock/compiler/lowering/command.h"
#include "penstock/compiler/lowering/fit_pipeline.h"
#include "penstock/compiler/lowering/ir_types.h"
#include "penstock/compiler/lowering/kubernetes_config.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/plan/escapes.h"

namespace penstock::internal {
namespace {

using ContainerSpec =
    ml_pipelines::PipelineDeploymentConfig::PipelineContainerSpec;

// Some specs leave the image to their users, but the IR must name one.
constexpr char kNoImage[] = "penstock.invalid/no-image";

// A cluster refuses a default with Argo's tags. The task can do without it if
// it always passes the input.
Port ForCluster(const PipelinePlan& plan, const PlanStep& step, Port input) {
  const auto binding = step.inputs.find(input.key);
  if (plan.graph.is_component || !input.default_value ||
      binding == step.inputs.end() ||
      !IsRewrittenByCluster(input.default_value->ToString())) {
    return input;
  }
  const std::optional<ChannelId>& channel = binding->second.channel;
  if (!channel || !plan.channels[*channel].may_be_absent) {
    input.default_value.reset();
  }
  return input;
}

void DeclarePorts(const PipelinePlan& plan, const PlanStep& step,
                  ml_pipelines::ComponentSpec& spec) {
  const Component& component = *step.component;
  for (const Port& input : component.inputs) {
    const bool takes_file = TakesFile(plan, step, input);
    if (takes_file) {
      DeclareInput(FileKey(input),
                   input.type.is_artifact() ? input.type : TypeOf<Artifact>(),
                   input, spec);
    }
    if (!takes_file || input.delivery == Port::Delivery::kBoth) {
      DeclareInput(input.key, input.type, ForCluster(plan, step, input), spec);
    }
  }
  for (const auto& [setting, key] : step.setting_inputs) {
    if (step.inputs.at(key).is_for_setting) continue;
    DeclareInput(key, TypeOf<std::string>(),
                 {.optional = setting->kubernetes != nullptr}, spec);
  }
  for (const OutputId output : OutputIds(component)) {
    const Port& port = PortAt(component, output);
    DeclareOutput(port.key, step.OutputType(output), port.description, spec);
  }
}

// Constants also fill the older fields, which are all that older servers read.
void WriteResource(const std::string& name, std::string value,
                   ContainerSpec::ResourceSpec& resources) {
  // Kubernetes spells this one unit in lower case.
  if (name.starts_with("memory") && value.ends_with('K')) value.back() = 'k';
  const double cores = ParseCpu(value).value_or(0);
  const double gigabytes = ParseBytes(value).value_or(0) / 1e9;
  if (name == "cpu_request") {
    resources.set_resource_cpu_request(value);
    resources.set_cpu_request(cores);
  } else if (name == "cpu_limit") {
    resources.set_resource_cpu_limit(value);
    resources.set_cpu_limit(cores);
  } else if (name == "memory_request") {
    resources.set_resource_memory_request(value);
    resources.set_memory_request(gigabytes);
  } else if (name == "memory_limit") {
    resources.set_resource_memory_limit(value);
    resources.set_memory_limit(gigabytes);
  } else if (name == "accelerator_type") {
    resources.mutable_accelerator()->set_resource_type(value);
    if (absl::StrContains(value, "{{$")) return;
    resources.mutable_accelerator()->set_type(value);
  } else {
    resources.mutable_accelerator()->set_resource_count(value);
    if (int64_t count = 0; absl::SimpleAtoi(value, &count)) {
      resources.mutable_accelerator()->set_count(count);
    }
  }
}

void WriteContainerSettings(const PlanStep& step, ContainerSpec& spec) {
  const Container& container = step.component->implementation->container;
  std::map<std::string, std::string> env = container.env;
  std::map<std::string, std::string> resources = container.resources;
  for (const Setting* setting : step.settings) {
    const auto input = step.setting_inputs.find(setting);
    const bool is_constant = input == step.setting_inputs.end();
    const std::string value = is_constant
                                  ? ConstantText(setting->value->constant)
                                  : ParameterPlaceholder(input->second);
    if (setting->kind == Setting::Kind::kImage) spec.set_image(value);
    if (setting->kind == Setting::Kind::kResource) {
      resources[setting->name] = value;
    }
    if (setting->kind == Setting::Kind::kEnv && is_constant) {
      env[setting->name] = value;
    }
  }
  for (const auto& [name, value] : env) {
    ContainerSpec::EnvVar& variable = *spec.add_env();
    variable.set_name(name);
    variable.set_value(value);
  }
  for (const auto& [name, value] : resources) {
    WriteResource(name, value, *spec.mutable_resources());
  }
}

// Lists the entries that a cluster's store changes, so that a C++ component can
// restore them. See runtime/component/contract/stored_metadata.h.
Dict WithExactKeys(Dict metadata) {
  List exact;
  for (const auto& [key, value] : metadata) {
    if (value.kind() == Json::Kind::kBoolean || key == "display_name") {
      exact.emplace_back(key);
    }
  }
  if (!exact.empty()) metadata["penstock_exact"] = std::move(exact);
  return metadata;
}

}  // namespace

Leaf LowerContainer(const PipelinePlan& plan, StepId id,
                    const std::string& program_image) {
  const PlanStep& step = plan.steps[id];
  const Implementation& implementation = *step.component->implementation;
  const Container& container = implementation.container;
  Leaf leaf = {.on_host = implementation.on_host};
  DeclarePorts(plan, step, leaf.component);
  for (const auto& [name, apply_to_task] : container.passthroughs) {
    using Field = ml_pipelines::TaskConfigPassthroughType;
    auto field = Field::NONE;
    (void)Field::TaskConfigPassthroughTypeEnum_Parse(name, &field);
    auto& passthrough = *leaf.component.add_task_config_passthroughs();
    passthrough.set_field(field);
    passthrough.set_apply_to_task(apply_to_task);
  }

  ContainerSpec& spec = *leaf.executor.mutable_container();
  spec.set_image(container.program_name.empty() || program_image.empty()
                     ? container.image
                     : program_image);
  if (spec.image().empty()) spec.set_image(kNoImage);
  const Command command = BuildCommand(plan, id);
  spec.mutable_command()->Assign(command.command.begin(),
                                 command.command.end());
  spec.mutable_args()->Assign(command.args.begin(), command.args.end());
  WriteContainerSettings(step, spec);
  for (const auto& [key, field] : KubernetesConfig(plan, step)) {
    WriteValue(
        field,
        (*leaf.platforms[ir::kKubernetesPlatform].mutable_fields())[key]);
  }

  if (!plan.graph.config.workspace && !plan.graph.is_component) {
    for (const auto* words : {&command.command, &command.args}) {
      for (const std::string& word : *words) {
        if (!absl::StrContains(word, ExprOf(WorkspacePath())->text)) continue;
        plan.Error(step.site, absl::StrCat("the command of ", plan.Describe(id),
                                           " needs a workspace"))
            .AddNote("give the pipeline one, with Configure");
      }
    }
  }
  CheckPlaceholders(plan, id, leaf);
  return leaf;
}

Leaf LowerImporter(const PipelinePlan& plan, StepId id) {
  const PlanStep& step = plan.steps[id];
  const Type type = step.OutputType(kSoleOutput);
  Leaf leaf;
  DeclareInput("uri", TypeOf<std::string>(), {}, leaf.component);
  DeclareOutput("artifact", type, "", leaf.component);

  auto& importer = *leaf.executor.mutable_importer();
  WriteSchema(type, *importer.mutable_type_schema());
  if (step.source_input.empty()) {
    WriteValue(step.constant_source,
               *importer.mutable_artifact_uri()->mutable_constant());
  } else {
    importer.mutable_artifact_uri()->set_runtime_parameter(step.source_input);
  }
  importer.set_reimport(step.reimport);
  // A connector's importer may share its artifact with another.
  if (!step.reimport) {
    NameImporter(step.is_hidden() ? "connector" : step.name, importer);
  }
  if (step.node == nullptr) return leaf;
  const ImportOptions& options = *step.node->import_options;
  importer.set_download_to_workspace(options.download_to_workspace);
  for (const auto& [key, value] : WithExactKeys(options.metadata)) {
    WriteValue(value, (*importer.mutable_metadata()->mutable_fields())[key]);
  }
  CheckPlaceholders(plan, id, leaf);
  return leaf;
}

}  // namespace penstock::internal
