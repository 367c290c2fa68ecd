#include "penstock/tests/differential/model/launcher.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/subprocess.h"
#include "penstock/tests/differential/model/driver.h"
#include "re2/re2.h"

namespace penstock::differential::model {
namespace {

using ml_pipelines::ParameterType;
using ::penstock::internal::Invalid;
using ::penstock::internal::ReadFile;

std::string ValuePlaceholder(const std::string& name) {
  return absl::StrCat("{{$.inputs.parameters['", name, "']}}");
}

absl::StatusOr<Data> ParseAs(ParameterType::ParameterTypeEnum type,
                             const std::string& text) {
  if (type == ParameterType::STRING) return text;
  Data value = Data::parse(text, nullptr, /*allow_exceptions=*/false);
  if (value.is_discarded()) return Invalid("not JSON: ", text);
  return value;
}

}  // namespace

std::string FileOf(const std::string& uri) {
  return std::filesystem::current_path() / "objects" /
         absl::StripPrefix(uri, "minio://");
}

Launcher::Launcher(const ContainerSpec& container, Execution& execution,
                   Store& store, std::string run_root, std::string place,
                   std::mt19937& random)
    : container_(container),
      execution_(execution),
      store_(store),
      run_root_(std::move(run_root)),
      place_(std::move(place)),
      parameters_(ThroughKubelet(execution.inputs)) {
  const ml_pipelines::ComponentSpec& component = *execution.component;
  for (const auto& [name, port] : component.input_definitions().parameters()) {
    if (port.has_default_value()) {
      parameters_.emplace(name, ir::ToJson(port.default_value()));
    }
  }
  for (const auto& [name, value] : parameters_.items()) {
    placeholders_.emplace_back(ValuePlaceholder(name), TextOf(value));
  }
  const auto add_artifact = [&](const char* side, const std::string& name,
                                const std::string& uri) {
    const std::string stem =
        absl::StrCat("{{$.", side, ".artifacts['", name, "'].");
    placeholders_.emplace_back(stem + "uri}}", uri);
    placeholders_.emplace_back(stem + "path}}", FileOf(uri));
  };
  for (const auto& [name, list] : execution.input_artifacts) {
    if (!list.empty())
      add_artifact("inputs", name, store.artifacts[list[0]].uri);
  }
  for (const auto& [name, port] : component.output_definitions().artifacts()) {
    add_artifact("outputs", name, absl::StrCat(place_, "/", name));
  }
  for (const auto& [name, port] : component.output_definitions().parameters()) {
    placeholders_.emplace_back(
        absl::StrCat("{{$.outputs.parameters['", name, "'].output_file}}"),
        FileOf(absl::StrCat(place_, "/", name, ".value")));
  }
  std::ranges::sort(placeholders_);
  std::ranges::shuffle(placeholders_, random);
}

Data Launcher::ExecutorInput() const {
  Data inputs = Data::object();
  if (!parameters_.empty()) inputs["parameterValues"] = parameters_;
  for (const auto& [name, list] : execution_.input_artifacts) {
    Data& entry = inputs["artifacts"][name] = Data::object();
    for (const size_t id : list) {
      entry["artifacts"].push_back(
          {{"name", absl::StrCat(id)},
           {"uri", store_.artifacts[id].uri},
           {"metadata", store_.artifacts[id].metadata}});
    }
  }
  return {{"inputs", inputs},
          {"outputs", {{"outputFile", FileOf(place_ + "/output.json")}}}};
}

absl::StatusOr<std::string> Launcher::ThroughDriver(
    const std::string& word) const {
  static const LazyRE2 kNext = {
      R"((?s)(.*?)\{\{\$\.inputs\.parameters\['(.+?)'\]\}\})"};
  if (absl::StrContains(word, "$.outputs")) return word;
  std::string result;
  std::string_view rest = word;
  for (std::string text, name; RE2::Consume(&rest, *kNext, &text, &name);) {
    if (!execution_.inputs.contains(name)) {
      return Invalid("parameter ", name, " not found in executor input");
    }
    absl::StrAppend(&result, text, TextOf(execution_.inputs.at(name)));
  }
  return absl::StrCat(result, rest);
}

std::string Launcher::ThroughLauncher(std::string word) const {
  word = ThroughKubelet(word);
  if (absl::StrContains(word, "{{$}}")) {
    // Protobuf's writer of JSON puts in spaces as it pleases.
    word = absl::StrReplaceAll(word, {{"{{$}}", ExecutorInput().dump(1)}});
  }
  for (const auto& [placeholder, text] : placeholders_) {
    word = absl::StrReplaceAll(word, {{placeholder, text}});
  }
  return word;
}

absl::StatusOr<std::vector<std::string>> Launcher::Command() const {
  std::vector<std::string> command;
  for (const auto* words : {&container_.command(), &container_.args()}) {
    for (const std::string& word : *words) {
      Data chosen = Data::array({ThroughKubelet(word)});
      if (word.starts_with(R"({"IfPresent":)")) {
        const Data test = Data::parse(ThroughKubelet(word))["IfPresent"];
        const bool is_present = execution_.inputs.contains(test["InputName"]);
        chosen = test.value(is_present ? "Then" : "Else", Data::array());
      }
      for (const Data& element : chosen) {
        PENSTOCK_ASSIGN_OR_RETURN(const std::string text,
                                  ThroughDriver(element.get<std::string>()));
        command.push_back(ThroughLauncher(text));
        if (element == "{{$}}" && !Data::accept(command.back())) {
          return Invalid("the executor input is not JSON");
        }
      }
    }
  }
  return command;
}

absl::StatusOr<Data> Launcher::Received() const {
  Data received = Data::object();
  for (const auto& [name, port] :
       execution_.component->input_definitions().parameters()) {
    if (!parameters_.contains(name)) continue;
    const std::string text = ThroughLauncher(
        TextOf(execution_.inputs.value(name, parameters_.at(name))));
    PENSTOCK_ASSIGN_OR_RETURN(received[name],
                              ParseAs(port.parameter_type(), text));
  }
  return received;
}

// The launcher opens the bucket for what lies outside this run only if the
// first artifact of some input does.
absl::Status Launcher::CheckDownloads() const {
  bool is_needed = false;
  bool is_open = false;
  for (const auto& [name, list] : execution_.input_artifacts) {
    for (const size_t id : list) {
      if (store_.artifacts[id].uri.starts_with(run_root_)) continue;
      is_needed = true;
      is_open |= id == list[0];
    }
  }
  return is_needed && !is_open ? Invalid("failed to get bucket")
                               : absl::OkStatus();
}

absl::Status Launcher::ReadOutputs() {
  const Data response = Data::parse(
      ReadFile(FileOf(place_ + "/output.json")).value_or("{}"), nullptr,
      /*allow_exceptions=*/false);
  if (!response.is_object()) return Invalid("the executor output is not JSON");
  const auto& ports = execution_.component->output_definitions();
  Data values = response.value("parameterValues", Data::object());
  for (const auto& [name, port] : ports.parameters()) {
    if (values.contains(name)) continue;
    PENSTOCK_ASSIGN_OR_RETURN(
        const std::string text,
        ReadFile(FileOf(absl::StrCat(place_, "/", name, ".value"))));
    PENSTOCK_ASSIGN_OR_RETURN(values[name],
                              ParseAs(port.parameter_type(), text));
  }
  execution_.outputs = std::move(values);
  for (const auto& [name, port] : ports.artifacts()) {
    const Data::json_pointer metadata(
        absl::StrCat("/artifacts/", name, "/artifacts/0/metadata"));
    execution_.output_artifacts[name] = store_.Record(
        {absl::StrCat(place_, "/", name), port.artifact_type().schema_title(),
         response.value(metadata, Data::object())},
        name);
  }
  return absl::OkStatus();
}

absl::Status Launcher::Run(bool has_retry_policy) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::vector<std::string> command, Command());
  PENSTOCK_RETURN_IF_ERROR(CheckDownloads());
  std::filesystem::create_directories(FileOf(place_));
  std::vector<std::string> variables = {
      absl::StrCat("PATH=", std::getenv("PATH")), "KFP_POD_NAME=pod"};
  if (has_retry_policy) variables.emplace_back("KFP_RETRY_INDEX=0");
  for (const auto& variable : container_.env()) {
    variables.push_back(ThroughKubelet(
        ThroughKubelet(absl::StrCat(variable.name(), "=", variable.value()))));
  }
  std::vector<char*> environment;
  environment.reserve(variables.size() + 1);
  for (std::string& variable : variables)
    environment.push_back(variable.data());
  environment.push_back(nullptr);
  PENSTOCK_ASSIGN_OR_RETURN(
      const penstock::internal::Captured process,
      penstock::internal::Capture(command, environment.data()));
  log_ = process.output;
  // The stock policy retries a pod that was lost, and never an exit status.
  if (!process.succeeded) return Invalid("the command failed: ", log_);
  return ReadOutputs();
}

}  // namespace penstock::differential::model
