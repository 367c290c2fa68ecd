#include "penstock/runtime/runner/workflow/needs.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/json_util.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/proto/kubernetes_executor_config.pb.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Older IR has only `constant`, and newer IR has `name` too, which wins.
Need NamedNeed(Need::Kind kind, const std::string& constant,
               const ml_pipelines::TaskInputsSpec::InputParameterSpec& name) {
  Need need{.kind = kind, .selector = name.parameter_expression_selector()};
  if (name.has_task_output_parameter()) {
    need.producer = name.task_output_parameter().producer_task();
    need.parameter = name.task_output_parameter().output_parameter_key();
  } else if (name.has_component_input_parameter()) {
    need.parameter = name.component_input_parameter();
  } else if (name.has_runtime_value()) {
    need.constant = ir::ParameterText(ir::ToJson(name.runtime_value()));
  } else {
    need.constant = constant;
  }
  return need;
}

template <typename Setting>
Need SecretNeed(const Setting& setting) {
  Need need = NamedNeed(Need::Kind::kSecret, setting.secret_name(),
                        setting.secret_name_parameter());
  need.optional = setting.optional();
  return need;
}

template <typename Setting>
Need ConfigMapNeed(const Setting& setting) {
  Need need = NamedNeed(Need::Kind::kConfigMap, setting.config_map_name(),
                        setting.config_map_name_parameter());
  need.optional = setting.optional();
  return need;
}

Need ClaimNeed(const kfp_kubernetes::PvcMount& mount) {
  Need need = NamedNeed(Need::Kind::kClaim, mount.constant(),
                        mount.pvc_name_parameter());
  if (!mount.has_pvc_name_parameter()) {
    need.producer = mount.task_output_parameter().producer_task();
    need.parameter = mount.has_task_output_parameter()
                         ? mount.task_output_parameter().output_parameter_key()
                         : mount.component_input_parameter();
  }
  need.mount_path = mount.mount_path();
  need.sub_path = mount.sub_path();
  return need;
}

}  // namespace

bool IsNeedSetting(std::string_view key) {
  static constexpr std::string_view kKeys[] = {
      "secretAsEnv",       "secret_as_env",        "secretAsVolume",
      "secret_as_volume",  "configMapAsEnv",       "config_map_as_env",
      "configMapAsVolume", "config_map_as_volume", "pvcMount",
      "pvc_mount"};
  return std::ranges::count(kKeys, key) > 0;
}

absl::Status ReadNeeds(const std::string& key, const Json& value,
                       std::vector<Need>& needs) {
  kfp_kubernetes::KubernetesExecutorConfig config;
  PENSTOCK_RETURN_IF_ERROR(google::protobuf::util::JsonStringToMessage(
      ir::ParameterText(Json::object({{key, value}})), &config));
  const auto add = [&](Need need) -> Need& {
    need.input = absl::StrCat(kNeedInputPrefix, needs.size());
    return needs.emplace_back(std::move(need));
  };
  for (const auto& setting : config.secret_as_env()) {
    Need& need = add(SecretNeed(setting));
    for (const auto& pair : setting.key_to_env())
      need.variables.emplace_back(pair.secret_key(), pair.env_var());
  }
  for (const auto& setting : config.config_map_as_env()) {
    Need& need = add(ConfigMapNeed(setting));
    for (const auto& pair : setting.key_to_env())
      need.variables.emplace_back(pair.config_map_key(), pair.env_var());
  }
  for (const auto& setting : config.secret_as_volume())
    add(SecretNeed(setting)).mount_path = setting.mount_path();
  for (const auto& setting : config.config_map_as_volume())
    add(ConfigMapNeed(setting)).mount_path = setting.mount_path();
  for (const auto& mount : config.pvc_mount()) add(ClaimNeed(mount));
  return absl::OkStatus();
}

absl::Status AddNeedInputs(const Component& dag, Task& task) {
  if (!task.component->container) return absl::OkStatus();
  for (const Need& need : task.component->container->needs) {
    InputOrigin origin{.from = {.name = need.parameter}};
    if (!need.producer.empty()) {
      const auto producer = std::ranges::find(
          task.upstream, need.producer,
          [&](size_t i) -> const std::string& { return dag.tasks[i].name; });
      // A task that does not wait for the producer cannot count on its output.
      if (producer == task.upstream.end()) continue;
      origin.kind = InputOrigin::Kind::kTaskOutput;
      origin.from.task = *producer;
    } else if (!need.parameter.empty()) {
      origin.kind = InputOrigin::Kind::kDagInput;
    } else {
      origin.constant = Share({.parameter = need.constant});
    }
    if (!need.selector.empty()) {
      PENSTOCK_ASSIGN_OR_RETURN(origin.selector,
                                ir::Expression::Parse(need.selector));
    }
    task.parameters.emplace_back(need.input, std::move(origin));
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
