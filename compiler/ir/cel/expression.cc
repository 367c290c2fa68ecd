#include "penstock/compiler/ir/cel/expression.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/cel/syntax.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/status.h"

namespace penstock::ir {

using internal::CelProgram;
using nlohmann::json;

Expression::Expression(std::shared_ptr<const CelProgram> program)
    : program_(std::move(program)) {}

absl::StatusOr<Expression> Expression::Parse(std::string_view text) {
  PENSTOCK_ASSIGN_OR_RETURN(CelProgram program, internal::ParseCel(text));
  return Expression(std::make_shared<CelProgram>(std::move(program)));
}

const std::vector<std::string>& Expression::inputs() const {
  return program_->inputs;
}

bool Expression::CanBeCondition() const {
  return !program_->reads_selected_value;
}

bool Expression::CanBeSelector() const { return !program_->reads_inputs; }

absl::StatusOr<bool> Expression::EvaluateCondition(
    const json& parameters) const {
  if (!CanBeCondition()) {
    return absl::InvalidArgumentError("a condition can read only 'inputs'");
  }
  PENSTOCK_ASSIGN_OR_RETURN(const json result,
                            internal::EvaluateCel(program_->root, parameters));
  if (result.is_boolean()) return result.get<bool>();
  return absl::InvalidArgumentError(absl::StrCat(
      "the condition gives ", Quoted(ParameterText(result)), ", not a bool"));
}

absl::StatusOr<json> Expression::EvaluateSelector(const json& value) const {
  if (!CanBeSelector()) {
    return absl::InvalidArgumentError("a selector cannot read 'inputs'");
  }
  PENSTOCK_ASSIGN_OR_RETURN(const json result,
                            internal::EvaluateCel(program_->root, value));
  if (result.is_null()) {
    return absl::InvalidArgumentError("the selected value is null");
  }
  return ToJson(ToProto(result));  // Whole numbers are integers again.
}

std::string CelString(std::string_view text) {
  std::string literal = "'";
  char previous = 0;
  for (const char c : text) {
    // Argo and Kubernetes would rewrite "{{", "$$" and "$(".
    const bool is_hazard = (previous == '{' && c == '{') ||
                           (previous == '$' && (c == '$' || c == '('));
    previous = c;
    if (c == '\n') {
      literal += "\\n";
    } else if (absl::ascii_iscntrl(c) || is_hazard) {
      absl::StrAppend(&literal, "\\x", absl::Hex(c, absl::kZeroPad2));
    } else {
      if (c == '\'' || c == '\\') literal += '\\';
      literal += c;
    }
  }
  return literal + "'";
}

}  // namespace penstock::ir
