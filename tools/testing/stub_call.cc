#include "penstock/tools/testing/stub_call.h"

#include <exception>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/component/checked_json/locate.h"
#include "penstock/runtime/component/checked_json/missing_part.h"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/testing/internal/convert.h"

namespace penstock::internal {
namespace {

using runner::internal::Invalid;
using IrType = runner::internal::Type;

template <typename T>
absl::Status DecodeText(std::string_view text, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = text;
    return absl::OkStatus();
  } else {
    PENSTOCK_ASSIGN_OR_RETURN(
        const nlohmann::json json,
        std::is_same_v<T, bool>
            ? runner::internal::ParseParameter(text, IrType::kBoolean)
            : runner::internal::ParseJson(text));
    return Decode(json, value);
  }
}

template <typename T>
absl::Status ReadInput(const runner::Ports& inputs, const std::string& key,
                       T& value) {
  if (const auto found = inputs.parameters.find(key);
      found != inputs.parameters.end()) {
    return std::is_same_v<T, std::string>
               ? DecodeText(ir::ParameterText(found->second), value)
               : Decode(found->second, value);
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text,
                            ReadFile(inputs.artifacts.at(key).items.at(0).uri));
  return DecodeText(text, value);
}

absl::Status ReadDataInput(const runner::Ports& inputs, const std::string& key,
                           const DataSink& sink) {
  if (inputs.parameters.contains(key)) {
    return DecodeData(inputs.parameters.at(key), key, sink);
  }
  // A file has the JSON of a struct or a list, but the bare text of an enum.
  std::string text;
  PENSTOCK_RETURN_IF_ERROR(ReadInput(inputs, key, text));
  const auto json = runner::internal::ParseJson(text);
  return DecodeData(
      json.ok() && json->is_structured() ? *json : nlohmann::json(text), key,
      sink);
}

absl::Status WriteOutput(const runner::internal::Component& component,
                         const std::string& key, nlohmann::json value,
                         runner::Ports& outputs) {
  PENSTOCK_RETURN_IF_ERROR(CheckRepresentable(value));
  const auto port = component.output_parameters.find(key);
  if (port == component.output_parameters.end()) {
    return ReplaceFile(outputs.artifacts.at(key).items.at(0).uri,
                       ir::ParameterText(value));
  }
  // An output without a declared type is text, which is parsed as the type that
  // its readers gave it.
  PENSTOCK_ASSIGN_OR_RETURN(
      outputs.parameters[key],
      value.is_string() && port->second.type != IrType::kString
          ? runner::internal::ParseParameter(value.get<std::string>(),
                                             port->second.type)
          : runner::internal::Conform(std::move(value), port->second.type));
  return absl::OkStatus();
}

}  // namespace

bool StubCall::HasInput(const std::string& key) const {
  const runner::Ports& inputs = launch_.record.inputs;
  const auto found = inputs.parameters.find(key);
  return found == inputs.parameters.end() ? inputs.artifacts.contains(key)
                                          : !found->second.is_null();
}

void StubCall::Check(const char* side, const std::string& key,
                     const absl::Status& status) {
  if (status.ok()) return;
  mistake_.Update(Invalid(side, " ", Quoted(key), " ", status.message()));
}

template <typename T>
void StubCall::Input(const std::string& key, T& value) {
  if (!HasInput(key)) return;
  Check("input", key, ReadInput(launch_.record.inputs, key, value));
}

void StubCall::InputData(const std::string& key, const DataSink& sink) {
  Check("input", key, ReadDataInput(launch_.record.inputs, key, sink));
}

void StubCall::Input(const std::string& key, InputArtifact& value) {
  if (!HasInput(key)) return;
  const runner::Ports& inputs = launch_.record.inputs;
  if (inputs.artifacts.contains(key)) {
    value = ToInput(inputs.artifacts.at(key).items.at(0));
    return;
  }
  // The command takes the artifact's content as a value.
  value.uri = value.path = absl::StrCat(launch_.folder, ".inputs/", key);
  Check("input", key,
        ReplaceFile(value.path, ir::ParameterText(inputs.parameters.at(key))));
}

void StubCall::Input(const std::string& key,
                     std::vector<InputArtifact>& value) {
  if (!HasInput(key)) return;
  for (const auto& artifact : launch_.record.inputs.artifacts.at(key).items) {
    value.push_back(ToInput(artifact));
  }
}

template <typename T>
void StubCall::Output(const std::string& key, const Result<T>& result) {
  recorders_.emplace_back([this, key, &result] {
    Check("output", key,
          result.has_value()
              ? WriteOutput(*launch_.component, key,
                            nlohmann::json(result.value()), outputs_)
              : Invalid("was never set"));
  });
}

void StubCall::OutputData(const std::string& key, const DataSource& source) {
  recorders_.emplace_back([this, key, source] {
    nlohmann::json value;
    const absl::Status status = EncodeData(source, key, value);
    Check("output", key,
          status.ok() ? WriteOutput(*launch_.component, key, value, outputs_)
                      : status);
  });
}

void StubCall::Output(const std::string& key, OutputArtifact& artifact) {
  runner::Artifact& place = outputs_.artifacts.at(key).items.at(0);
  artifact = {place.uri, place.uri, ToInput(place).metadata};
  recorders_.emplace_back([&place, &artifact] {
    place.uri = artifact.uri;
    place.metadata = artifact.metadata.ToJson();
  });
}

void StubCall::Output(const std::string& key, StubArtifactList& list) {
  std::vector<runner::Artifact>& items = outputs_.artifacts.at(key).items;
  list.stem_ = items.at(0).uri;
  recorders_.emplace_back([&items, &list, type = items.at(0).type] {
    items.clear();
    for (const OutputArtifact& item : list.items_) {
      items.push_back({item.uri, type, item.metadata.ToJson()});
    }
  });
}

absl::Status StubCall::Run(const std::function<absl::Status()>& body) {
  PENSTOCK_RETURN_IF_ERROR(mistake_);
  try {
    PENSTOCK_RETURN_IF_ERROR(body());
    for (const auto& record : recorders_) record();
  } catch (const MissingPart& error) {
    mistake_ = Invalid(Locate(error, launch_.record.inputs.parameters));
  } catch (const std::exception& error) {
    mistake_ = Invalid("it threw an exception: ", error.what());
  }
  // A task that may fail may do so in any of these ways too.
  return launch_.component->may_fail ? std::exchange(mistake_, absl::OkStatus())
                                     : mistake_;
}

#define PENSTOCK_PARAMETER_TYPE(...)                               \
  template void StubCall::Input(const std::string&, __VA_ARGS__&); \
  template void StubCall::Output(const std::string&, const Result<__VA_ARGS__>&)
PENSTOCK_PARAMETER_TYPE(std::string);
PENSTOCK_PARAMETER_TYPE(int64_t);
PENSTOCK_PARAMETER_TYPE(double);
PENSTOCK_PARAMETER_TYPE(bool);
PENSTOCK_PARAMETER_TYPE(std::vector<std::string>);
PENSTOCK_PARAMETER_TYPE(std::vector<int64_t>);
PENSTOCK_PARAMETER_TYPE(std::vector<double>);
PENSTOCK_PARAMETER_TYPE(std::vector<bool>);
PENSTOCK_PARAMETER_TYPE(nlohmann::json);
#undef PENSTOCK_PARAMETER_TYPE
template void StubCall::Input(const std::string&, TaskStatus&);

}  // namespace penstock::internal
