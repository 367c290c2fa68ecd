#include "penstock/compiler/ir/values.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>

#include "nlohmann/json.hpp"
#include "penstock/sdk/base/exact_integers.h"

namespace penstock::ir {
namespace {

using ::penstock::internal::kMaxExactInteger;

using google::protobuf::Value;
using ml_pipelines::ParameterType;
using ml_pipelines::PrimitiveType;
using nlohmann::json;

json Number(double value) {
  if (std::abs(value) <= kMaxExactInteger && value == std::trunc(value)) {
    return static_cast<int64_t>(value);
  }
  return value;
}

void AppendJson(const json& value, std::string& out) {
  if (value.is_number_float() && std::isfinite(value.get<double>())) {
    // Without an exponent, the longest double is a subnormal of 327 characters.
    char digits[400];
    out.append(digits,
               std::to_chars(digits, std::end(digits), value.get<double>(),
                             std::chars_format::fixed)
                   .ptr);
  } else if (value.is_structured()) {
    out += value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      if (item != value.begin()) out += ',';
      if (value.is_object()) {
        AppendJson(item.key(), out);
        out += ':';
      }
      AppendJson(*item, out);
    }
    out += value.is_object() ? '}' : ']';
  } else {
    out += value.dump(-1, ' ', false, json::error_handler_t::replace);
  }
}

template <typename Parameter>
ParameterType::ParameterTypeEnum TypeOfEither(const Parameter& parameter) {
  if (parameter.parameter_type() ==
      ParameterType::PARAMETER_TYPE_ENUM_UNSPECIFIED) {
    if (parameter.type() == PrimitiveType::INT) {
      return ParameterType::NUMBER_INTEGER;
    }
    if (parameter.type() == PrimitiveType::DOUBLE) {
      return ParameterType::NUMBER_DOUBLE;
    }
    if (parameter.type() == PrimitiveType::STRING) return ParameterType::STRING;
  }
  return parameter.parameter_type();
}

}  // namespace

json ToJson(const Value& value) {
  switch (value.kind_case()) {
    case Value::kNumberValue:
      return Number(value.number_value());
    case Value::kStringValue:
      return value.string_value();
    case Value::kBoolValue:
      return value.bool_value();
    case Value::kStructValue:
      return ToJson(value.struct_value());
    case Value::kListValue: {
      json list = json::array();
      for (const Value& item : value.list_value().values()) {
        list.push_back(ToJson(item));
      }
      return list;
    }
    default:
      return nullptr;
  }
}

json ToJson(const google::protobuf::Struct& value) {
  json object = json::object();
  for (const auto& [key, field] : value.fields()) object[key] = ToJson(field);
  return object;
}

json ToJson(const ml_pipelines::ValueOrRuntimeParameter& value) {
  if (value.has_constant()) return ToJson(value.constant());
  const ml_pipelines::Value& old = value.constant_value();
  if (old.has_int_value()) return old.int_value();
  if (old.has_double_value()) return Number(old.double_value());
  if (old.has_string_value()) return old.string_value();
  return nullptr;
}

Value ToProto(const json& value) {
  Value result;
  if (value.is_number()) {
    result.set_number_value(value.get<double>());
  } else if (value.is_string()) {
    result.set_string_value(value.get_ref<const std::string&>());
  } else if (value.is_boolean()) {
    result.set_bool_value(value.get<bool>());
  } else if (value.is_array()) {
    auto& list = *result.mutable_list_value();
    for (const json& item : value) *list.add_values() = ToProto(item);
  } else if (value.is_object()) {
    auto& fields = *result.mutable_struct_value()->mutable_fields();
    for (const auto& [key, field] : value.items()) fields[key] = ToProto(field);
  } else {
    result.set_null_value(google::protobuf::NULL_VALUE);
  }
  return result;
}

std::string ParameterText(const json& value) {
  if (value.is_string()) return value.get<std::string>();
  std::string text;
  AppendJson(value, text);
  return text;
}

ParameterType::ParameterTypeEnum TypeOf(
    const ml_pipelines::ComponentInputsSpec::ParameterSpec& parameter) {
  return TypeOfEither(parameter);
}

ParameterType::ParameterTypeEnum TypeOf(
    const ml_pipelines::ComponentOutputsSpec::ParameterSpec& parameter) {
  return TypeOfEither(parameter);
}

}  // namespace penstock::ir
