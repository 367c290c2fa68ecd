// Parameter values: as the IR holds them, as JSON, and as text in a command.

#ifndef PENSTOCK_COMPILER_IR_VALUES_H_
#define PENSTOCK_COMPILER_IR_VALUES_H_

#include <string>

#include "google/protobuf/struct.pb.h"
#include "nlohmann/json_fwd.hpp"
#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"

namespace penstock::ir {

// Whole numbers up to 2^53 become JSON integers. An unset value is null.
nlohmann::json ToJson(const google::protobuf::Value& value);
nlohmann::json ToJson(const google::protobuf::Struct& value);
// A constant, in the form of either schema. Null if it is not a constant.
nlohmann::json ToJson(const ml_pipelines::ValueOrRuntimeParameter& value);

// Every number becomes a double. For a Struct, take the `struct_value()`.
google::protobuf::Value ToProto(const nlohmann::json& value);

// What a placeholder gives: a string as it is, a number without an exponent or
// ".0", and anything else as compact JSON with sorted keys.
std::string ParameterText(const nlohmann::json& value);

// A parameter's type, whichever schema's field states it.
ml_pipelines::ParameterType::ParameterTypeEnum TypeOf(
    const ml_pipelines::ComponentInputsSpec::ParameterSpec& parameter);
ml_pipelines::ParameterType::ParameterTypeEnum TypeOf(
    const ml_pipelines::ComponentOutputsSpec::ParameterSpec& parameter);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_VALUES_H_
