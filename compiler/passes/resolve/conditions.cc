#include "penstock/compiler/passes/resolve/conditions.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::internal {
namespace {

bool IsUnknown(const Type& type) {
  return type.kind == Type::Kind::kJson || type.kind == Type::Kind::kOpen;
}

bool IsNumber(const Type& type) {
  return type.kind == Type::Kind::kInteger || type.kind == Type::Kind::kDouble;
}

// Returns the type as which two values are compared, if they can be.
std::optional<Type> ComparedType(const Type& left, const Type& right) {
  if (IsUnknown(left) && IsUnknown(right)) {
    return left.kind == Type::Kind::kJson && right.kind == Type::Kind::kJson
               ? left
               : TypeOf<std::string>();
  }
  if (left.declared && right.declared && left != right) return std::nullopt;
  const Type& known = IsUnknown(left) ? right : left;
  const Type& other = IsUnknown(left) ? left : right;
  if (IsNumber(known) && (IsNumber(other) || IsUnknown(other))) {
    return known.kind == other.kind ? known : TypeOf<double>();
  }
  if ((known.kind == Type::Kind::kString ||
       known.kind == Type::Kind::kBoolean) &&
      (known.kind == other.kind || IsUnknown(other))) {
    return known;
  }
  return std::nullopt;
}

class ConditionWriter {
 public:
  ConditionWriter(const PipelinePlan& plan, Resolver& resolver, const Use& use)
      : plan_(plan), resolver_(resolver), use_(use) {}

  std::string Write(const ExprPtr& condition) {
    if (condition->kind != Expr::Kind::kOperator) {
      return Compare("==", condition, MakeConstant(true));
    }
    const std::string& symbol = condition->text;
    const std::vector<ExprPtr>& parts = condition->parts;
    if (symbol == "!") return absl::StrCat("!(", Write(parts[0]), ")");
    if (symbol != "&&" && symbol != "||") {
      return Compare(symbol, parts[0], parts[1]);
    }
    std::vector<std::string> texts;
    for (const ExprPtr& part : parts) {
      const bool is_chain = part->text == "&&" || part->text == "||";
      texts.push_back(is_chain ? absl::StrCat("(", Write(part), ")")
                               : Write(part));
    }
    return absl::StrJoin(texts, absl::StrCat(" ", symbol, " "));
  }

 private:
  std::string Compare(const std::string& symbol, const ExprPtr& left,
                      const ExprPtr& right) {
    const std::optional<Type> type = ComparedType(left->type, right->type);
    const bool has_no_order = left->type.declared || right->type.declared ||
                              (type && type->kind == Type::Kind::kBoolean);
    if (!type || (has_no_order && symbol != "==" && symbol != "!=")) {
      plan_.Error(use_.site, absl::StrCat("a condition cannot compare ",
                                          left->type.ToString(), " ", symbol,
                                          " ", right->type.ToString()));
      return "";
    }
    CheckEnumerator(*left, right->type);
    CheckEnumerator(*right, left->type);
    // The left operand is bound first, whatever the order of evaluation.
    const std::string text = Operand(left, *type);
    return absl::StrCat(text, " ", symbol, " ", Operand(right, *type));
  }

  // Reports a constant that the enum on the other side can never equal.
  void CheckEnumerator(const Expr& value, const Type& other) const {
    std::string fault;
    if (value.kind == Expr::Kind::kConstant && other.declared &&
        !Conform(other, value.constant, other.ToString(), fault)) {
      plan_.Error(use_.site, fault);
    }
  }

  std::string Operand(const ExprPtr& value, const Type& type) {
    if (value->kind == Expr::Kind::kConstant) {
      return Literal(value->constant, type);
    }
    const std::string key = resolver_.BindOperand(
        use_.step, IsUnknown(value->type) ? Convert(value, type) : value, use_);
    const std::string input =
        absl::StrCat("inputs.parameter_values[", ir::CelString(key), "]");
    return type.kind == Type::Kind::kInteger ? absl::StrCat("int(", input, ")")
                                             : input;
  }

  std::string Literal(const Json& constant, const Type& type) {
    CheckConstant(plan_, constant, use_.site);
    if (constant.kind() == Json::Kind::kString) {
      return ir::CelString(constant.string());
    }
    if (!constant.is_number()) return constant.ToString();
    return (type.kind == Type::Kind::kInteger
                ? Json(static_cast<int64_t>(constant.number()))
                : Json(constant.number()))
        .ToString();
  }

  const PipelinePlan& plan_;
  Resolver& resolver_;
  const Use& use_;
};

}  // namespace

std::string WriteCondition(const PipelinePlan& plan, Resolver& resolver,
                           const ExprPtr& condition, const Use& use) {
  return ConditionWriter(plan, resolver, use).Write(condition);
}

}  // namespace penstock::internal
