#include "penstock/runtime/component/contract/executor.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/boards.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/runtime/component/checked_json/locate.h"
#include "penstock/runtime/component/checked_json/missing_part.h"
#include "penstock/runtime/component/contract/attempts.h"
#include "penstock/runtime/component/contract/cluster.h"
#include "penstock/runtime/component/contract/command_line.h"
#include "penstock/runtime/component/contract/own_checkpoint.h"
#include "penstock/runtime/component/contract/stored_metadata.h"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/runtime/component/crash/throws.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::internal {
namespace {

using Json = nlohmann::json;

absl::Status DecodeOnly(const Json& list, InputArtifact& artifact) {
  if (list.empty()) return Invalid("is missing");
  if (!list.is_array()) return Invalid("is not a list of artifacts");
  if (list.size() > 1) {
    return Invalid("is a list of ", list.size(), " artifacts, not one");
  }
  return Decode(list.front(), artifact);
}

// Makes an input's metadata what its producer wrote.
void RestoreMetadata(InputArtifact& artifact) {
  Json metadata = artifact.metadata.ToJson();
  if (IsOnCluster()) RestoreFromStore(artifact.uri, metadata);
  artifact.metadata = {};
  for (const auto& [key, value] : metadata.items()) {
    if (!IsOwnMetadataKey(key))
      artifact.metadata.SetJson(key, std::move(value));
  }
}

absl::Status CreateParent(const std::string& path) {
  const std::filesystem::path parent =
      std::filesystem::path(path).parent_path();
  std::error_code error;
  if (!parent.empty()) std::filesystem::create_directories(parent, error);
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "cannot be written to ", parent.string(), ": ", error.message()));
}

template <typename T>
absl::Status RecordParameter(const Result<T>& result, Json& value) {
  if (!result.has_value()) return Invalid("was never set");
  if constexpr (std::is_same_v<T, Json>) {
    // The value is checked before it is copied, since copying recurses without
    // a limit.
    PENSTOCK_RETURN_IF_ERROR(CheckRepresentable(result.value()));
    return Decode(result.value(), value);
  } else {
    value = result.value();
    return CheckRepresentable(value);
  }
}

absl::Status RecordArtifact(const OutputArtifact& artifact,
                            const InputArtifact& given, Json& list) {
  if (artifact.path != given.path || artifact.uri != given.uri) {
    return Invalid("had its path or URI changed; write to the path as given");
  }
  Json metadata = artifact.metadata.ToJson();
  for (const auto& [key, value] : metadata.items()) {
    absl::Status status = CheckRepresentable(key);
    status.Update(CheckRepresentable(value));
    if (value.is_null()) status = Invalid("is null, which a cluster refuses");
    if (!status.ok()) {
      return Invalid("has metadata '", key, "' that ", status.message());
    }
  }
  if (IsOnCluster()) PrepareForStore(metadata);
  list[0]["uri"] = artifact.uri;
  list[0]["metadata"] = std::move(metadata);
  return absl::OkStatus();
}

// Hands the loop items that name a TensorBoard run to the body's writer.
void ExportBoardItems(const Json& input) {
  Json items;
  for (const auto& [key, value] :
       Member(input, {"inputs", "parameterValues"}).items()) {
    if (key.starts_with(ir::kBoardInputPrefix)) items[key] = value;
  }
  if (items.empty()) return;
  setenv(ir::kBoardItemsVariable, items.dump().c_str(), /*overwrite=*/1);
}

absl::Status CallBody(const std::function<absl::Status()>& body,
                      const Json& input) {
  try {
    absl::Status status;
    CallAndTraceThrow([&] { status = body(); });
    return status;
  } catch (const MissingPart& error) {
    return absl::OutOfRangeError(
        Locate(error, Member(input, {"inputs", "parameterValues"})));
  } catch (const std::exception& error) {
    return absl::UnknownError(
        absl::StrCat("the component threw an exception: ", error.what()));
  } catch (...) {
    return absl::UnknownError(
        "the component threw something that is not a std::exception");
  }
}

}  // namespace

struct Executor::State {
  struct PendingOutput {
    std::string name;
    // Adds the output to the ExecutorOutput.
    std::function<absl::Status(const std::string& name, Json& output)> record;
  };

  const Json& Parameter(std::string_view name) const {
    return Member(line.input, {"inputs", "parameterValues", name});
  }

  const Json& Artifacts(std::string_view side, std::string_view name) const {
    return Member(line.input, {side, "artifacts", name, "artifacts"});
  }

  void Report(const absl::Status& status) {
    if (status.ok()) return;
    errors.push_back(status.message().empty() ? status.ToString()
                                              : std::string(status.message()));
  }

  void ReportPort(std::string_view side, std::string_view name,
                  const absl::Status& status) {
    // Without a usable command line every port would be reported as missing.
    if (status.ok() || !parsed) return;
    errors.push_back(absl::StrCat(side, " '", name, "' ", status.message()));
  }

  // Registers the parameters that get the URI of an artifact.
  void AddUriParameters() {
    for (const auto& [parameter, artifact] : line.uri_parameters) {
      InputArtifact given;
      ReportPort("output", artifact,
                 DecodeOnly(Artifacts("outputs", artifact), given));
      outputs.push_back(
          {parameter, [uri = given.uri](const std::string& key, Json& output) {
             output["parameterValues"][key] = uri;
             return absl::OkStatus();
           }});
    }
  }

  // Runs the body in child processes, and returns the last one's exit status.
  int Retry(const RetryPlan& plan) {
    std::vector<std::string> paths = artifact_paths;
    paths.push_back(output_file());
    const absl::StatusOr<int> status =
        RunAttempts(plan, line.one_attempt, paths);
    Report(status.status());
    return status.value_or(1);
  }

  // Runs the body in child processes, and tells in an output how that ended.
  // Returns 0 unless the pod was told to stop.
  int CatchFailure(const Json& placeholders) {
    // The attempt finds any fault of the inputs again, and fails by it.
    errors.clear();
    const int status =
        Retry(IsFirstPod() ? line.retry.value_or(RetryPlan()) : RetryPlan());
    if (!errors.empty() || WasToldToStop()) return status == 0 ? 1 : status;
    // A body that calls exit(0) has failed too, since it gave no outputs.
    Json output =
        Json::parse(ReadFile(output_file(), std::numeric_limits<size_t>::max())
                        .value_or(""),
                    nullptr, /*allow_exceptions=*/false);
    const bool succeeded = status == 0 && output.is_object();
    if (!succeeded) {
      std::fprintf(stderr,
                   "penstock: the task ended with status %d; this failure is "
                   "allowed\n",
                   status);
      for (const std::string& path : artifact_paths) Report(ForceRemove(path));
      output = {{"parameterValues", placeholders}};
    }
    output["parameterValues"][ir::kSucceededOutput] = succeeded;
    Report(ReplaceFile(output_file(), output.dump()));
    return 0;
  }

  std::string output_file() const {
    return Member(line.input, {"outputs", "outputFile"}).get<std::string>();
  }

  void WriteOutputs() {
    Json output = Json::object();
    for (const auto& [name, record] : outputs) {
      ReportPort("output", name, record(name, output));
    }
    if (!errors.empty()) return;
    Report(ReplaceFile(output_file(), output.dump()));
  }

  CommandLine line;
  bool parsed = false;
  std::vector<PendingOutput> outputs;
  std::vector<std::string> artifact_paths;
  std::vector<std::string> errors;
  // The checkpoint folder, if it is this program's to remove.
  std::string checkpoint;
};

Executor::Executor(int argc, const char* const* argv)
    : state_(std::make_unique<State>()) {
  state_->Report(ParseCommandLine(argc, argv, state_->line));
  state_->parsed = state_->errors.empty();
  state_->AddUriParameters();
  state_->Report(OpenOwnCheckpoint(state_->line.input, state_->checkpoint));
  if (IsOnCluster()) ExportBoardItems(state_->line.input);
}

Executor::~Executor() = default;

bool Executor::HasInput(std::string_view name) const {
  return !state_->Parameter(name).is_null() ||
         !state_->Artifacts("inputs", name).empty();
}

template <typename T>
void Executor::Input(std::string_view name, T& value) {
  const Json& json = state_->Parameter(name);
  state_->ReportPort(
      "input", name,
      json.is_null() ? Invalid("is missing") : Decode(json, value));
}

void Executor::InputData(std::string_view name, const DataSink& sink) {
  state_->ReportPort("input", name,
                     DecodeData(state_->Parameter(name), name, sink));
}

void Executor::Input(std::string_view name, InputArtifact& artifact) {
  state_->ReportPort("input", name,
                     DecodeOnly(state_->Artifacts("inputs", name), artifact));
  RestoreMetadata(artifact);
}

void Executor::Input(std::string_view name,
                     std::vector<InputArtifact>& artifacts) {
  // Protobuf's JSON leaves out an empty list, such as an empty loop collects.
  const Json& list = state_->Artifacts("inputs", name);
  if (list.is_null()) return;
  state_->ReportPort("input", name, Decode(list, artifacts));
  for (InputArtifact& artifact : artifacts) RestoreMetadata(artifact);
}

template <typename T>
void Executor::Output(std::string_view name, const Result<T>& result) {
  state_->outputs.push_back(
      {std::string(name), [&result](const std::string& key, Json& output) {
         return RecordParameter(result, output["parameterValues"][key]);
       }});
}

void Executor::OutputData(std::string_view name, const DataSource& source) {
  state_->outputs.push_back(
      {std::string(name), [source](const std::string& key, Json& output) {
         return EncodeData(source, key, output["parameterValues"][key]);
       }});
}

void Executor::Output(std::string_view name, OutputArtifact& artifact) {
  InputArtifact given;
  const Json& list = state_->Artifacts("outputs", name);
  absl::Status status = DecodeOnly(list, given);
  if (status.ok()) status = CreateParent(given.path);
  state_->ReportPort("output", name, status);
  artifact = {given.path, given.uri, given.metadata, std::string(name)};
  if (status.ok()) {
    state_->artifact_paths.push_back(given.path);
    const Json& title = Member(list.front(), {"type", "schemaTitle"});
    if (title.is_string()) artifact.type = title.get<std::string>();
  }
  state_->outputs.push_back(
      {std::string(name),
       [&artifact, given](const std::string& key, Json& output) {
         return RecordArtifact(artifact, given,
                               output["artifacts"][key]["artifacts"]);
       }});
}

int Executor::Run(const std::function<absl::Status()>& body) {
  const std::optional<RetryPlan>& retry = state_->line.retry;
  int exit_status = 0;
  if (const std::optional<Json>& placeholders = state_->line.placeholders;
      state_->parsed && placeholders) {
    exit_status = state_->CatchFailure(*placeholders);
  } else if (state_->errors.empty() && retry && IsFirstPod()) {
    exit_status = state_->Retry(*retry);
  } else {
    if (state_->errors.empty())
      state_->Report(CallBody(body, state_->line.input));
    if (state_->errors.empty()) state_->WriteOutputs();
    if (state_->errors.empty() && !state_->checkpoint.empty()) {
      ForceRemove(state_->checkpoint).IgnoreError();
    }
  }
  // Both streams go to one log. Standard output is flushed first, so that the
  // log ends with the reason for failing.
  std::fflush(stdout);
  for (const std::string& error : state_->errors) {
    std::fprintf(stderr, "error: %s\n", error.c_str());
  }
  return state_->errors.empty() ? exit_status : 1;
}

#define PENSTOCK_PARAMETER_TYPE(...)                             \
  template void Executor::Input(std::string_view, __VA_ARGS__&); \
  template void Executor::Output(std::string_view, const Result<__VA_ARGS__>&)
PENSTOCK_PARAMETER_TYPE(std::string);
PENSTOCK_PARAMETER_TYPE(int64_t);
PENSTOCK_PARAMETER_TYPE(double);
PENSTOCK_PARAMETER_TYPE(bool);
PENSTOCK_PARAMETER_TYPE(std::vector<std::string>);
PENSTOCK_PARAMETER_TYPE(std::vector<int64_t>);
PENSTOCK_PARAMETER_TYPE(std::vector<double>);
PENSTOCK_PARAMETER_TYPE(std::vector<bool>);
PENSTOCK_PARAMETER_TYPE(Json);
#undef PENSTOCK_PARAMETER_TYPE
template void Executor::Input(std::string_view, TaskStatus&);

}  // namespace penstock::internal
