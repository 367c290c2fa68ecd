// The half of the executor contract that leads out of a task.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/launching/json_fault.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::ReadRegularFile;

// Null if there is none, or if `object` is no object.
const Json* Member(const Json* object, const std::string& key) {
  if (object == nullptr) return nullptr;
  const auto found = object->find(key);
  return found == object->end() || found->is_null() ? nullptr : &*found;
}

// Returns a predicate for the value that `keys` lead into.
std::string HoldsNonFinite(const std::string& spelling,
                           std::span<const std::string> keys) {
  return absl::StrCat("holds ", spelling,
                      keys.empty() ? "" : " under " + Quoted(keys.back()),
                      ", and a pipeline carries only finite numbers");
}

// Explains why `text`, the ExecutorOutput at `path`, is not JSON.
absl::Status Explain(const JsonFault& fault, const std::string& path,
                     std::string_view text) {
  if (!fault.number) {
    const std::string_view rest = text.substr(fault.offset);
    return rest.empty() ? Invalid(path, " ends before its JSON does")
                        : Invalid(path, " is not JSON from byte ",
                                  fault.offset + 1, " on: ", Quoted(rest));
  }
  // A metric has the keys "artifacts", OUTPUT, "artifacts", "metadata", NAME.
  const std::span<const std::string> keys = fault.number->keys;
  const std::string& spelling = fault.number->spelling;
  if (keys.size() >= 5 && keys[3] == "metadata") {
    return Invalid("output ", Quoted(keys[1]), " has metadata ",
                   Quoted(keys[4]), " that ",
                   HoldsNonFinite(spelling, keys.subspan(5)));
  }
  if (keys.size() < 2)
    return Invalid(path, " ", HoldsNonFinite(spelling, keys));
  return Invalid("output ", Quoted(keys[1]), " ",
                 HoldsNonFinite(spelling, keys.subspan(2)));
}

// An empty object if the task wrote none.
absl::StatusOr<Json> ReadExecutorOutput(const Launch& launch) {
  if (!launch.component->container->sees_output_file) return Json::object();
  const std::string path =
      absl::StrCat(launch.folder, "/", kExecutorOutputFile);
  const absl::StatusOr<std::string> text = ReadRegularFile(path);
  if (absl::IsNotFound(text.status())) return Json::object();
  PENSTOCK_RETURN_IF_ERROR(text.status());
  absl::StatusOr<Json> output = ParseParameter(*text, Type::kStruct);
  if (!output.ok()) {
    if (const auto fault = FindJsonFault(*text))
      return Explain(*fault, path, *text);
    return Invalid(path, " ", output.status().message());
  }
  Json result = Json::object();
  for (const auto& [key, value] : output->items()) {
    const std::string name =
        key == "parameter_values" ? "parameterValues" : key;
    if (name != "parameterValues" && name != "artifacts" &&
        name != "parameters") {
      return Invalid(path, " has the unknown key ", Quoted(key));
    }
    if (!value.is_object() && !value.is_null()) {
      return Invalid(Quoted(key), " in ", path, " must be a JSON object");
    }
    result[name] = std::move(value);
  }
  return result;
}

absl::StatusOr<Json> ReadParameter(const Launch& launch, const Output& output,
                                   const Json* reported) {
  if (reported != nullptr) return Conform(*reported, output.type);
  const std::string path = absl::StrCat(launch.folder, "/", output.file);
  const absl::StatusOr<std::string> text = ReadRegularFile(path);
  if (absl::IsNotFound(text.status()))
    return Invalid("was not written to ", path);
  if (!text.ok()) return Invalid("is unreadable: ", text.status().message());
  absl::StatusOr<Json> value = ParseParameter(*text, output.type);
  if (value.ok()) return value;
  const std::optional<JsonFault> fault = FindJsonFault(*text);
  if (!fault || !fault->number) return value;
  return Invalid(HoldsNonFinite(fault->number->spelling, fault->number->keys));
}

absl::Status Update(const Json& reported, const std::string& folder,
                    Artifact& artifact) {
  if (!reported.is_object()) return Invalid("must be a JSON object");
  // The last of these wins.
  for (const char* key : {"uri", "custom_path", "customPath"}) {
    const Json* place = Member(&reported, key);
    if (place == nullptr) continue;
    if (!place->is_string()) return Invalid("must have a string as its ", key);
    const auto& uri = place->get_ref<const std::string&>();
    if (!uri.empty()) artifact.uri = ResolveUri(uri, folder);
  }
  if (const Json* metadata = Member(&reported, "metadata")) {
    if (!metadata->is_object()) {
      return Invalid("must have a JSON object as its metadata");
    }
    artifact.metadata.update(*metadata);
  }
  return absl::OkStatus();
}

absl::Status Update(const Json& reported, Artifacts& artifacts) {
  if (!reported.is_array()) return Invalid("must be a list of artifacts");
  if (artifacts.is_list) {
    artifacts.items.resize(reported.size(), Artifact(artifacts.items.front()));
  }
  // A task that names a relative path means the directory that it inherited.
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored);
  for (size_t i = 0; i < artifacts.items.size() && i < reported.size(); ++i) {
    PENSTOCK_RETURN_IF_ERROR(Update(reported[i], here, artifacts.items[i]));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status PrepareFolder(const Launch& launch) {
  const Component& component = *launch.component;
  if (component.output_parameters.empty() &&
      component.output_artifacts.empty() &&
      !component.container->sees_output_file) {
    return absl::OkStatus();
  }
  // What a failed attempt wrote must not pass for this one's output.
  if (launch.record.attempts > 1)
    PENSTOCK_RETURN_IF_ERROR(penstock::internal::ForceRemove(launch.folder));
  std::error_code error;
  std::filesystem::create_directory(launch.folder, error);
  if (!error) return absl::OkStatus();
  return absl::ErrnoToStatus(error.value(), "cannot create " + launch.folder);
}

absl::StatusOr<Ports> ReadOutputs(const Launch& launch) {
  PENSTOCK_ASSIGN_OR_RETURN(const Json reported, ReadExecutorOutput(launch));
  const auto output_error = [](const std::string& name,
                               const absl::Status& status) {
    return Invalid("output ", Quoted(name), " ", status.message());
  };
  Ports outputs = PlannedOutputs(launch);
  for (const auto& [name, output] : launch.component->output_parameters) {
    absl::StatusOr<Json> value = ReadParameter(
        launch, output, Member(Member(&reported, "parameterValues"), name));
    if (!value.ok()) return output_error(name, value.status());
    outputs.parameters[name] = *std::move(value);
  }
  for (auto& [name, artifacts] : outputs.artifacts) {
    const Json* list =
        Member(Member(Member(&reported, "artifacts"), name), "artifacts");
    absl::Status status =
        list == nullptr ? absl::OkStatus() : Update(*list, artifacts);
    // Whatever read a pipe or a device later could wait for ever.
    for (const Artifact& item : artifacts.items) {
      status.Update(penstock::internal::CheckNotSpecial(item.uri));
    }
    if (!status.ok()) return output_error(name, status);
  }
  return outputs;
}

}  // namespace penstock::runner::internal
