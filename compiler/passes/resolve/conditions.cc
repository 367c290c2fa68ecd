#include "penstock/compiler/passes/resolve/conditions.h"

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::internal {
namespace {

using Channels = std::set<ChannelId>;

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
  ConditionWriter(PipelinePlan& plan, Resolver& resolver, const Use& use)
      : plan_(plan), resolver_(resolver), use_(use) {}

  WrittenCondition Write(const ExprPtr& condition, const Channels& known) {
    if (condition->kind != Expr::Kind::kOperator) {
      return Test("==", condition, MakeConstant(true), known);
    }
    const std::string& symbol = condition->text;
    const std::vector<ExprPtr>& parts = condition->parts;
    if (symbol == "!") {
      WrittenCondition inner = Write(parts[0], known);
      return {absl::StrCat("!(", inner.text, ")"), std::move(inner.if_false),
              std::move(inner.if_true)};
    }
    return symbol == "&&" || symbol == "||"
               ? Chain(symbol, parts, known)
               : Test(symbol, parts[0], parts[1], known);
  }

 private:
  // A later part counts only if the earlier ones have not decided the chain.
  WrittenCondition Chain(const std::string& symbol,
                         const std::vector<ExprPtr>& parts, Channels known) {
    const bool is_and = symbol == "&&";
    std::vector<std::string> texts;
    for (const ExprPtr& part : parts) {
      WrittenCondition inner = Write(part, known);
      const bool is_chain = part->text == "&&" || part->text == "||";
      texts.push_back(is_chain ? absl::StrCat("(", inner.text, ")")
                               : inner.text);
      known.merge(is_and ? inner.if_true : inner.if_false);
    }
    WrittenCondition chain = {
        absl::StrJoin(texts, absl::StrCat(" ", symbol, " "))};
    (is_and ? chain.if_true : chain.if_false) = std::move(known);
    return chain;
  }

  WrittenCondition Test(const std::string& symbol, const ExprPtr& left,
                        const ExprPtr& right, const Channels& known) {
    operands_.clear();
    may_be_guarded_ = !known.empty() && plan_.steps[kRootScope].holds_trial;
    WrittenCondition test = {Compare(symbol, left, right)};
    PlanStep& step = plan_.steps[use_.step];
    for (const std::string& key : operands_) {
      Channels& so_far = step.known_true_at.emplace(key, known).first->second;
      std::erase_if(so_far, [&](ChannelId id) { return !known.contains(id); });
    }
    const Json& constant =
        (left->kind == Expr::Kind::kConstant ? left : right)->constant;
    if (operands_.size() != 1 || constant.kind() != Json::Kind::kBoolean) {
      return test;
    }
    const Binding& flag = step.inputs.at(operands_[0]);
    if (flag.channel && flag.fields.empty()) {
      const bool wants_true = constant.boolean() == (symbol == "==");
      (wants_true ? test.if_true : test.if_false).insert(*flag.channel);
    }
    return test;
  }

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
    const std::string key =
        Bind(IsUnknown(value->type) ? Convert(value, type) : value);
    if (!key.empty()) operands_.push_back(key);
    const std::string input =
        absl::StrCat("inputs.parameter_values[", ir::CelString(key), "]");
    return type.kind == Type::Kind::kInteger ? absl::StrCat("int(", input, ")")
                                             : input;
  }

  // Returns the name of the input that has `value`. A backend selects all
  // fields before it tests anything, which fails on the placeholder of a task
  // that has failed. So a field that may be guarded comes from a step that can
  // be skipped.
  std::string Bind(const ExprPtr& value) {
    const Expr::Kind kind = Uncast(*value).kind;
    if (!may_be_guarded_ ||
        (kind != Expr::Kind::kField && kind != Expr::Kind::kHasField)) {
      return resolver_.BindOperand(use_.step, value, use_);
    }
    const Binding whole = resolver_.Whole(value, Settle(value->type, {}),
                                          /*may_be_absent=*/false, use_);
    if (!whole.channel) return "";
    const std::string& key = plan_.channels[*whole.channel].key;
    plan_.steps[use_.step].inputs[key] = whole;
    return key;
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

  PipelinePlan& plan_;
  Resolver& resolver_;
  const Use& use_;
  // The inputs that the latest comparison reads.
  std::vector<std::string> operands_;
  // Whether an earlier test may have shown that a task which may fail has not.
  bool may_be_guarded_ = false;
};

}  // namespace

WrittenCondition WriteCondition(PipelinePlan& plan, Resolver& resolver,
                                const ExprPtr& condition, const Use& use,
                                const std::set<ChannelId>& known) {
  return ConditionWriter(plan, resolver, use).Write(condition, known);
}

}  // namespace penstock::internal
