// The half of the executor contract that leads into a task.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/component/contract/flags.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/scheduling/argument_forecast.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

Json ArtifactsJson(const std::string& name, const Artifacts& artifacts,
                   const Downloads& downloads = {}) {
  Json list = Json::array();
  for (const Artifact& artifact : artifacts.items) {
    Json& item = list.emplace_back();
    item["name"] = name;
    item["uri"] = artifact.uri;
    if (const auto copy = downloads.find(artifact.uri);
        copy != downloads.end() && copy->second.ok()) {
      item["customPath"] = *copy->second;
    }
    item["type"]["schemaTitle"] = artifact.type;
    item["type"]["schemaVersion"] = "0.0.1";
    item["metadata"] = artifact.metadata;
  }
  return list;
}

class Expander {
 public:
  Expander(const TaskIdentity& task, const LeafInputs& inputs,
           const Launch& launch)
      : task_(task),
        inputs_(inputs),
        launch_(launch),
        outputs_(PlannedOutputs(launch)) {}

  // Appends the arguments that `element` stands for: any number, for IfPresent.
  absl::Status Append(const ir::Placeholder& element,
                      std::vector<std::string>& arguments) const {
    if (element.kind == ir::Placeholder::Kind::kIfPresent) {
      for (const ir::Placeholder& item :
           IsGiven(element.name) ? element.items : element.else_items) {
        PENSTOCK_RETURN_IF_ERROR(Append(item, arguments));
      }
    } else if (element.kind == ir::Placeholder::Kind::kConcat) {
      std::vector<std::string> parts;
      for (const ir::Placeholder& item : element.items) {
        PENSTOCK_RETURN_IF_ERROR(Append(item, parts));
      }
      arguments.push_back(absl::StrJoin(parts, ""));
    } else {
      PENSTOCK_ASSIGN_OR_RETURN(arguments.emplace_back(), Text(element));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Word(const ir::Placeholder& element) const {
    std::vector<std::string> parts;
    PENSTOCK_RETURN_IF_ERROR(Append(element, parts));
    return absl::StrJoin(parts, "");
  }

 private:
  bool IsGiven(const std::string& name) const {
    return inputs_.ports.artifacts.contains(name) ||
           (inputs_.ports.parameters.contains(name) &&
            !inputs_.defaulted.contains(name));
  }

  std::string InFolder(std::string_view file) const {
    return absl::StrCat(launch_.folder, "/", file);
  }

  static absl::Status NoValue(const ir::Placeholder& part) {
    return Invalid("its command has ", part.text, ", but ", Quoted(part.name),
                   " has no value");
  }

  absl::StatusOr<std::string> Text(const ir::Placeholder& part) const {
    switch (part.kind) {
      case ir::Placeholder::Kind::kExecutorInput:
        return ExecutorInput();
      case ir::Placeholder::Kind::kExecutorOutputFile:
        return InFolder(kExecutorOutputFile);
      case ir::Placeholder::Kind::kInputParameter: {
        const auto found = inputs_.ports.parameters.find(part.name);
        if (found == inputs_.ports.parameters.end()) return NoValue(part);
        return ir::ParameterText(found->second);
      }
      case ir::Placeholder::Kind::kOutputParameterFile: {
        const auto& outputs = launch_.component->output_parameters;
        const auto found = outputs.find(part.name);
        if (found == outputs.end()) return NoValue(part);
        return InFolder(found->second.file);
      }
      case ir::Placeholder::Kind::kInputArtifacts:
      case ir::Placeholder::Kind::kInputUri:
      case ir::Placeholder::Kind::kInputPath:
      case ir::Placeholder::Kind::kInputMetadata:
        if (inputs_.unknown.contains(part.name)) return part.text;
        return ArtifactText(part, inputs_.ports);
      case ir::Placeholder::Kind::kOutputArtifacts:
      case ir::Placeholder::Kind::kOutputUri:
      case ir::Placeholder::Kind::kOutputPath:
      case ir::Placeholder::Kind::kOutputMetadata:
        return ArtifactText(part, outputs_);
      default:
        return RunPlaceholderText(part, task_);
    }
  }

  absl::StatusOr<std::string> ArtifactText(const ir::Placeholder& part,
                                           const Ports& ports) const {
    const auto found = ports.artifacts.find(part.name);
    if (found == ports.artifacts.end()) return NoValue(part);
    if (part.kind == ir::Placeholder::Kind::kInputArtifacts ||
        part.kind == ir::Placeholder::Kind::kOutputArtifacts) {
      return ir::ParameterText(
          ArtifactsJson(part.name, found->second, inputs_.downloads));
    }
    if (found->second.items.empty()) return NoValue(part);
    const Artifact& artifact = found->second.items.front();
    if (part.kind == ir::Placeholder::Kind::kInputMetadata ||
        part.kind == ir::Placeholder::Kind::kOutputMetadata) {
      // The producer would add to it.
      if (task_.run.dry_run &&
          part.kind == ir::Placeholder::Kind::kInputMetadata)
        return part.text;
      if (!part.key) return ir::ParameterText(artifact.metadata);
      if (!artifact.metadata.contains(*part.key)) {
        return Invalid("artifact ", Quoted(part.name), " has no metadata ",
                       Quoted(*part.key));
      }
      return ir::ParameterText(artifact.metadata[*part.key]);
    }
    if (part.kind == ir::Placeholder::Kind::kInputPath &&
        IsRemote(artifact.uri)) {
      const auto copy = inputs_.downloads.find(artifact.uri);
      if (copy != inputs_.downloads.end()) {
        if (copy->second.ok()) return copy->second;
        return absl::FailedPreconditionError(
            absl::StrCat("cannot download input ", Quoted(part.name), ": ",
                         copy->second.status().message()));
      }
      return absl::FailedPreconditionError(
          absl::StrCat("it needs input ", Quoted(part.name),
                       " as a local file, but that is at ", artifact.uri,
                       "; download it and pass its path"));
    }
    return artifact.uri;
  }

  std::string ExecutorInput() const {
    Json input;
    Json& in = input["inputs"] = Json::object();
    for (const auto& [name, value] : inputs_.ports.parameters) {
      in["parameterValues"][name] = value;
    }
    for (const auto& [name, artifacts] : inputs_.ports.artifacts) {
      in["artifacts"][name]["artifacts"] =
          ArtifactsJson(name, artifacts, inputs_.downloads);
    }
    Json& out = input["outputs"];
    for (const auto& [name, output] : launch_.component->output_parameters) {
      out["parameters"][name]["outputFile"] = InFolder(output.file);
    }
    for (const auto& [name, artifacts] : outputs_.artifacts) {
      out["artifacts"][name]["artifacts"] = ArtifactsJson(name, artifacts);
    }
    out["outputFile"] = InFolder(kExecutorOutputFile);
    return ir::ParameterText(input);
  }

  const TaskIdentity& task_;
  const LeafInputs& inputs_;
  const Launch& launch_;
  const Ports outputs_;
};

}  // namespace

absl::Status ExpandCommand(const TaskIdentity& task, const LeafInputs& inputs,
                           Launch& launch) {
  if (!inputs.lack.ok()) {
    return absl::FailedPreconditionError(inputs.lack.message());
  }
  const Container& container = *launch.component->container;
  std::optional<LeafInputs> with_checkpoint;
  if (launch.checkpoint != nullptr) {
    launch.checkpoint->PassIn(with_checkpoint.emplace(inputs).ports);
  }
  const Expander expander(task, with_checkpoint ? *with_checkpoint : inputs,
                          launch);
  std::vector<std::string> command;
  for (const ir::Placeholder& element : container.command) {
    PENSTOCK_RETURN_IF_ERROR(expander.Append(element, command));
  }
  launch.record.command = std::move(command);
  PENSTOCK_ASSIGN_OR_RETURN(launch.image, expander.Word(container.image));
  ResourceSettings settings;
  for (const auto& [setting, text] :
       {std::pair(&container.cpu_request, &settings.cpu_request),
        {&container.cpu_limit, &settings.cpu_limit},
        {&container.memory_request, &settings.memory_request},
        {&container.memory_limit, &settings.memory_limit},
        {&container.accelerator_type, &settings.accelerator_type},
        {&container.accelerator_count, &settings.accelerator_count}}) {
    if (!setting->has_value()) continue;
    PENSTOCK_ASSIGN_OR_RETURN(*text, expander.Word(**setting));
    // A dry run does not know what earlier tasks would give.
    if (task.run.dry_run && text->find("{{$") != text->npos) text->clear();
  }
  launch.cpu_limit = settings.cpu_limit;
  launch.memory_limit = settings.memory_limit;
  PENSTOCK_ASSIGN_OR_RETURN(launch.request, ParseRequest(settings));
  return absl::OkStatus();
}

absl::StatusOr<std::string> MoveLongInputToFile(
    const Launch& launch, std::vector<std::string>& command) {
  const auto flag = std::ranges::adjacent_find(
      command, [](const std::string& name, const std::string& value) {
        return name == penstock::internal::kExecutorInputFlag &&
               value.size() > MaxArgumentBytes();
      });
  if (flag == command.end()) return "";
  // No output's file has a name that starts with a dot.
  const std::string path = launch.folder + "/.executor_input.json";
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(path, flag[1]));
  flag[0] = penstock::internal::kExecutorInputFileFlag;
  flag[1] = path;
  return path;
}

Ports PlannedOutputs(const Launch& launch) {
  Ports outputs;
  for (const auto& [name, output] : launch.component->output_artifacts) {
    Artifacts& artifacts = outputs.artifacts[name];
    artifacts.is_list = output.is_list;
    artifacts.items.push_back({absl::StrCat(launch.folder, "/", output.file),
                               output.artifact_type, output.metadata});
  }
  return outputs;
}

}  // namespace penstock::runner::internal
