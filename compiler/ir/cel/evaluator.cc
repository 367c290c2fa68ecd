#include <algorithm>
#include <charconv>
#include <cmath>
#include <compare>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/cel/syntax.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/yaml/yaml.h"
#include "penstock/sdk/base/json_depth.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"
#include "re2/re2.h"

namespace penstock::ir::internal {
namespace {

using ::penstock::internal::CountCharacters;
using ::penstock::internal::NestsPast;

using Kind = CelNode::Kind;
using nlohmann::json;
using Result = absl::StatusOr<json>;

template <typename... Parts>
absl::Status Error(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string_view TypeName(const json& value) {
  using enum CelType;
  if (value.is_number())
    return CelTypeName(value.is_number_float() ? kDouble : kInt);
  if (value.is_structured())
    return CelTypeName(value.is_array() ? kList : kMap);
  if (value.is_null()) return CelTypeName(kNull);
  return CelTypeName(value.is_string() ? kString : kBool);
}

absl::Status Misfit(std::string_view op, const json& operand) {
  return Error("'", op, "' does not take ", TypeName(operand));
}
absl::Status Misfit(std::string_view op, const json& left, const json& right) {
  return Error("'", op, "' does not take ", TypeName(left), " and ",
               TypeName(right),
               left.is_number() && right.is_number()
                   ? "; a parameter is a double until int() converts it"
                   : "");
}

const std::string& Text(const json& value) {
  return value.get_ref<const std::string&>();
}

Result TooDeep() {
  return Error("a value nests more than ", kMaxYamlDepth, " deep");
}

// A copy in which every number is a double.
Result Import(const json& value, int depth = 0) {
  if (value.is_number()) return json(value.get<double>());
  if (!value.is_structured()) return value;
  if (depth >= kMaxYamlDepth) return TooDeep();
  json copy(value.type());
  for (auto item = value.begin(); item != value.end(); ++item) {
    json& slot = value.is_array() ? copy.emplace_back() : copy[item.key()];
    PENSTOCK_ASSIGN_OR_RETURN(slot, Import(*item, depth + 1));
  }
  return copy;
}

Result Variable(std::string_view name, const json& subject) {
  PENSTOCK_ASSIGN_OR_RETURN(json value, Import(subject));
  if (name == "inputs") {
    if (value.is_null()) value = json::object();
    return json{{"parameter_values", std::move(value)},
                {"parameters", json::object()}};
  }
  if (name == "string_value") return json(ParameterText(value));
  if (name == (value.is_number()    ? "number_value"
               : value.is_boolean() ? "bool_value"
               : value.is_array()   ? "list_value"
               : value.is_object()  ? "struct_value"
                                    : "")) {
    return value;
  }
  return Error("'", name, "' is not set, as the value is ", TypeName(value));
}

Result Index(json container, const json& key) {
  if (container.is_object() && key.is_string()) {
    const auto found = container.find(Text(key));
    if (found == container.end())
      return Error("there is no key ", Quoted(Text(key)));
    return std::move(*found);
  }
  if (!container.is_array() || !key.is_number())
    return Misfit("[]", container, key);
  const double index = key.get<double>();
  if (index < 0 || index >= container.size() || index != std::trunc(index)) {
    return Error("a list of ", container.size(), " has no item ",
                 ParameterText(key));
  }
  return std::move(container[static_cast<size_t>(index)]);
}

Result Compare(std::string_view op, const json& left, const json& right) {
  std::partial_ordering order = std::partial_ordering::unordered;
  if (left.is_number_integer() && right.is_number_integer()) {
    order = left.get<int64_t>() <=> right.get<int64_t>();
  } else if (left.is_number() && right.is_number()) {
    order = left.get<double>() <=> right.get<double>();
  } else if (left.is_string() && right.is_string()) {
    order = Text(left) <=> Text(right);
  } else if (left.is_boolean() && right.is_boolean()) {
    order = left.get<bool>() <=> right.get<bool>();
  } else {
    return Misfit(op, left, right);
  }
  return json((op[0] == '<' ? order < 0 : order > 0) ||
              (op.ends_with('=') && order == 0));
}

Result IntegerArithmetic(char op, int64_t left, int64_t right) {
  int64_t result = 0;
  bool overflow = false;
  if (op == '+') {
    overflow = __builtin_add_overflow(left, right, &result);
  } else if (op == '-') {
    overflow = __builtin_sub_overflow(left, right, &result);
  } else if (op == '*') {
    overflow = __builtin_mul_overflow(left, right, &result);
  } else if (right == 0) {
    return Error("division by zero");
  } else {
    overflow = right == -1 && left == std::numeric_limits<int64_t>::min();
    if (!overflow) result = op == '/' ? left / right : left % right;
  }
  if (overflow) return Error("integer overflow");
  return json(result);
}

Result Binary(std::string_view op, json left, const json& right) {
  if (op == "==") return json(left == right);
  if (op == "!=") return json(left != right);
  if (op[0] == '<' || op[0] == '>') return Compare(op, left, right);
  if (op == "in") {
    if (right.is_object())
      return json(left.is_string() && right.contains(Text(left)));
    if (!right.is_array()) return Misfit(op, left, right);
    return json(std::find(right.begin(), right.end(), left) != right.end());
  }
  if (left.is_number_integer() && right.is_number_integer()) {
    return IntegerArithmetic(op[0], left.get<int64_t>(), right.get<int64_t>());
  }
  if (left.is_number_float() && right.is_number_float() && op != "%") {
    const double a = left.get<double>();
    const double b = right.get<double>();
    return json(op == "+"   ? a + b
                : op == "-" ? a - b
                : op == "*" ? a * b
                            : a / b);
  }
  if (op == "+" && left.is_string() && right.is_string()) {
    left.get_ref<std::string&>() += Text(right);
    return left;
  }
  if (op == "+" && left.is_array() && right.is_array()) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
  }
  return Misfit(op, left, right);
}

// What the conversion `name` makes of a string, if anything.
std::optional<json> FromString(std::string_view name, const std::string& text) {
  if (text.find_first_of(" \t\r\n") != text.npos) return std::nullopt;
  if (int64_t value = 0; name == "int" && absl::SimpleAtoi(text, &value))
    return json(value);
  if (double value = 0; name == "double" && absl::SimpleAtod(text, &value))
    return json(value);
  if (name == "bool") {
    for (const char* word : {"1", "t", "T", "true", "True", "TRUE"}) {
      if (text == word) return json(true);
    }
    for (const char* word : {"0", "f", "F", "false", "False", "FALSE"}) {
      if (text == word) return json(false);
    }
  }
  return std::nullopt;
}

Result CallOnString(std::string_view name, const std::string& text) {
  if (name == "string") return json(text);
  if (name == "size") {  // In code points.
    return json(static_cast<int64_t>(CountCharacters(text)));
  }
  if (name == "parseJson") {
    if (NestsPast(text, kMaxYamlDepth)) return TooDeep();
    const json parsed = json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (parsed.is_discarded()) return Error(Quoted(text), " is not JSON");
    return Import(parsed);
  }
  if (std::optional<json> value = FromString(name, text))
    return *std::move(value);
  return Error("'", name, "' does not take the string ", Quoted(text));
}

Result Call(std::string_view name, const json& value) {
  if (name == "dyn") return value;
  if (value.is_string()) return CallOnString(name, Text(value));
  if (value.is_structured() && name == "size")
    return json(static_cast<int64_t>(value.size()));
  if (value.is_boolean()) {
    if (name == "!") return json(!value.get<bool>());
    if (name == "bool") return value;
    if (name == "string") return json(value.dump());
  } else if (value.is_number_integer()) {
    if (name == "-") return IntegerArithmetic('-', 0, value.get<int64_t>());
    if (name == "int") return value;
    if (name == "double") return json(value.get<double>());
    if (name == "string") return json(value.dump());
  } else if (value.is_number_float()) {
    const double number = value.get<double>();
    if (name == "-") return json(-number);
    if (name == "double") return value;
    if (name == "int") {
      if (std::abs(number) < 0x1p63) return json(static_cast<int64_t>(number));
      return Error("integer overflow");
    }
    if (name == "string") {  // As Go's %g.
      char digits[32];
      return json(
          std::string(digits, std::to_chars(digits, std::end(digits), number,
                                            std::chars_format::general)
                                  .ptr));
    }
  }
  return Misfit(name, value);
}

Result Call(std::string_view name, const json& receiver, const json& argument) {
  if (!receiver.is_string() || !argument.is_string())
    return Misfit(name, receiver, argument);
  const std::string& text = Text(receiver);
  if (name == "startsWith") return json(text.starts_with(Text(argument)));
  if (name == "endsWith") return json(text.ends_with(Text(argument)));
  if (name == "contains") return json(absl::StrContains(text, Text(argument)));
  const RE2 pattern(Text(argument), RE2::Quiet);
  if (!pattern.ok())
    return Error("invalid regular expression: ", pattern.error());
  return json(RE2::PartialMatch(text, pattern));
}

Result Has(const CelNode& field, const json& subject) {
  if (field.kind == Kind::kInput) return json(subject.contains(field.name));
  PENSTOCK_ASSIGN_OR_RETURN(const json map,
                            EvaluateCel(field.operands[0], subject));
  PENSTOCK_ASSIGN_OR_RETURN(json key, EvaluateCel(field.operands[1], subject));
  if (!map.is_object()) return Misfit("has", map);
  return Binary("in", std::move(key), map);
}

// An operand that decides the result outweighs an error on either side of it.
Result Logic(const CelNode& chain, const json& subject) {
  const bool decisive = chain.operators[0] == "||";
  absl::Status failure;
  for (const CelNode& operand : chain.operands) {
    Result value = EvaluateCel(operand, subject);
    if (!value.ok()) {
      failure.Update(value.status());
    } else if (!value->is_boolean()) {
      failure.Update(Misfit(chain.operators[0], *value));
    } else if (value->get<bool>() == decisive) {
      return value;
    }
  }
  if (!failure.ok()) return failure;
  return json(!decisive);
}

Result Chain(const CelNode& chain, const json& subject) {
  if (chain.operators[0] == "&&" || chain.operators[0] == "||")
    return Logic(chain, subject);
  PENSTOCK_ASSIGN_OR_RETURN(json value,
                            EvaluateCel(chain.operands[0], subject));
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    PENSTOCK_ASSIGN_OR_RETURN(const json next,
                              EvaluateCel(chain.operands[i + 1], subject));
    PENSTOCK_ASSIGN_OR_RETURN(
        value, Binary(chain.operators[i], std::move(value), next));
  }
  return value;
}

}  // namespace

Result EvaluateCel(const CelNode& node, const json& subject) {
  switch (node.kind) {
    case Kind::kLiteral:
      return node.value;
    case Kind::kVariable:
      return Variable(node.name, subject);
    case Kind::kInput:
      if (subject.contains(node.name)) return Import(subject[node.name]);
      return Error("the task has no value for input ", Quoted(node.name));
    case Kind::kChain:
      return Chain(node, subject);
    case Kind::kTernary: {
      PENSTOCK_ASSIGN_OR_RETURN(const json test,
                                EvaluateCel(node.operands[0], subject));
      if (!test.is_boolean()) return Misfit("?", test);
      return EvaluateCel(node.operands[test.get<bool>() ? 1 : 2], subject);
    }
    default:
      break;
  }
  if (node.name == "has") return Has(node.operands[0], subject);
  json values = json::array();
  for (const CelNode& operand : node.operands) {
    PENSTOCK_ASSIGN_OR_RETURN(values.emplace_back(),
                              EvaluateCel(operand, subject));
  }
  if (node.kind == Kind::kList) return values;
  if (node.kind == Kind::kIndex) return Index(std::move(values[0]), values[1]);
  return values.size() == 1 ? Call(node.name, values[0])
                            : Call(node.name, values[0], values[1]);
}

}  // namespace penstock::ir::internal
