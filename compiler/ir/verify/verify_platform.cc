#include <string>
#include <vector>

#include "google/protobuf/util/json_util.h"
#include "penstock/compiler/ir/internal/maps.h"
#include "penstock/compiler/ir/proto/kubernetes_executor_config.pb.h"
#include "penstock/compiler/ir/verify/verification.h"

namespace penstock::ir::internal {
namespace {

namespace pb = google::protobuf;
using kfp_kubernetes::KubernetesExecutorConfig;

void CollectParameters(const pb::Message& message, const Path& path,
                       std::vector<KubernetesParameter>& parameters) {
  if (message.GetDescriptor() == ParameterSource::descriptor()) {
    parameters.push_back({path, static_cast<const ParameterSource&>(message)});
    return;
  }
  const pb::Reflection& reflection = *message.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr || field->is_map()) continue;
    const Path inner = path / field->json_name();
    if (!field->is_repeated()) {
      CollectParameters(reflection.GetMessage(message, field), inner,
                        parameters);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      CollectParameters(reflection.GetRepeatedMessage(message, field, i),
                        inner / i, parameters);
    }
  }
}

// Copies a claim's name from the deprecated fields to `pvcNameParameter`, so
// that CollectParameters finds it.
void Modernize(kfp_kubernetes::PvcMount& mount) {
  if (mount.has_pvc_name_parameter()) return;
  if (mount.has_component_input_parameter()) {
    mount.mutable_pvc_name_parameter()->set_component_input_parameter(
        mount.component_input_parameter());
  } else if (mount.has_task_output_parameter()) {
    auto& output =
        *mount.mutable_pvc_name_parameter()->mutable_task_output_parameter();
    output.set_producer_task(mount.task_output_parameter().producer_task());
    output.set_output_parameter_key(
        mount.task_output_parameter().output_parameter_key());
  }
}

}  // namespace

void VerifyPlatform(Verification& verification) {
  Reporter& report = verification.report;
  const auto& platforms = verification.document.platform.platforms();
  const auto kubernetes = platforms.find(kKubernetesPlatform);
  if (kubernetes == platforms.end()) {
    if (!platforms.empty()) {
      report.Warning(Path() / "platforms",
                     "Kubeflow ignores every platform but 'kubernetes'");
    }
    return;
  }
  const auto& executors = verification.document.deployment.executors();
  for (const auto& [label, settings] :
       SortedEntries(kubernetes->second.deployment_spec().executors())) {
    const Path path = Path() / "platforms" / kKubernetesPlatform /
                      "deploymentSpec" / "executors" / label;
    if (!executors.contains(label)) {
      report.Warning(path, "there is no such executor, so they have no effect")
          .AddNote(report.Suggest(label, executors));
    }
    std::string json;
    KubernetesExecutorConfig config;
    absl::Status status = pb::util::MessageToJsonString(*settings, &json);
    if (status.ok()) status = pb::util::JsonStringToMessage(json, &config);
    if (!status.ok()) {
      report.Error(path, status.message());
      continue;
    }
    for (auto& mount : *config.mutable_pvc_mount()) Modernize(mount);
    CollectParameters(config, path, verification.kubernetes[label]);
  }
}

}  // namespace penstock::ir::internal
