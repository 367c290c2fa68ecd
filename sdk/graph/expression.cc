#include "penstock/sdk/graph/expression.h"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace penstock::internal {
namespace {

using Kind = Expr::Kind;

// The limits let every later walk over an expression be recursive.
ExprPtr Finish(Expr expr) {
  for (const ExprPtr& part : expr.parts) {
    if (part->kind == Kind::kInvalid) return part;
    expr.scope_depth = std::max(expr.scope_depth, part->scope_depth);
    expr.nesting = std::max(expr.nesting, part->nesting + 1);
    expr.size += part->size;
  }
  if (expr.nesting > kMaxExpressionNesting) {
    return MakeInvalid("a value or condition is nested more than " +
                       std::to_string(kMaxExpressionNesting) + " deep");
  }
  if (expr.size > kMaxExpressionParts) {
    return MakeInvalid("a value or condition has more than " +
                       std::to_string(kMaxExpressionParts) + " parts");
  }
  return std::make_shared<const Expr>(std::move(expr));
}

bool IsConstant(const ExprPtr& expr) { return expr->kind == Kind::kConstant; }

// As a placeholder would give it, which differs from ConstantText().
std::string InterpolatedText(const Json& constant) {
  if (constant.kind() == Json::Kind::kString) return constant.string();
  std::string text = constant.ToString();
  if (constant.is_number() && text.ends_with(".0"))
    text.resize(text.size() - 2);
  return text;
}

void AppendText(const ExprPtr& part, std::vector<ExprPtr>& parts) {
  if (part->kind == Kind::kText) {
    for (const ExprPtr& inner : part->parts) AppendText(inner, parts);
  } else if (!IsConstant(part)) {
    parts.push_back(part);
  } else if (parts.empty() || !IsConstant(parts.back())) {
    parts.push_back(MakeConstant(InterpolatedText(part->constant)));
  } else {
    parts.back() = MakeConstant(parts.back()->constant.string() +
                                InterpolatedText(part->constant));
  }
}

}  // namespace

ExprPtr MakeInvalid(std::string reason) {
  return Finish({.kind = Kind::kInvalid, .text = std::move(reason)});
}

ExprPtr MakeAbsent(std::string name, Type type) {
  return Finish({.kind = Kind::kAbsent,
                 .type = std::move(type),
                 .text = std::move(name)});
}

ExprPtr MakeConstant(Json constant, Type type) {
  if (constant.depth() > kMaxExpressionNesting) {
    return MakeInvalid("a constant is nested more than " +
                       std::to_string(kMaxExpressionNesting) + " deep");
  }
  if (type.kind == Type::Kind::kJson || type.kind == Type::Kind::kOpen) {
    type = TypeOfConstant(constant);
  }
  return Finish({.kind = Kind::kConstant,
                 .type = std::move(type),
                 .constant = std::move(constant)});
}

ExprPtr MakeRunValue(std::string placeholder) {
  return Finish({.kind = Kind::kRunValue,
                 .type = TypeOf<std::string>(),
                 .text = std::move(placeholder)});
}

ExprPtr MakeFinalStatus() {
  return Finish(
      {.kind = Kind::kFinalStatus, .type = TypeOf<TaskFinalStatus>()});
}

ExprPtr MakeField(ExprPtr dict, std::string_view name, Type type) {
  const std::string key(name);
  if (dict->kind == Kind::kDict) {
    if (auto at = std::ranges::find(dict->keys, key); at != dict->keys.end()) {
      return Convert(dict->parts[at - dict->keys.begin()], std::move(type));
    }
  } else if (IsConstant(dict) && dict->constant.kind() == Json::Kind::kDict &&
             dict->constant.dict().contains(key)) {
    return Convert(MakeConstant(dict->constant.dict().at(key)),
                   std::move(type));
  }
  return Finish({.kind = Kind::kField,
                 .type = std::move(type),
                 .text = key,
                 .parts = {std::move(dict)}});
}

ExprPtr MakeOrElse(ExprPtr input, Json default_value) {
  return Finish({.kind = Kind::kOrElse,
                 .type = input->type,
                 .constant = std::move(default_value),
                 .parts = {std::move(input)}});
}

ExprPtr MakeUri(ExprPtr artifact) {
  return Finish({.kind = Kind::kUri,
                 .type = TypeOf<std::string>(),
                 .parts = {std::move(artifact)}});
}

ExprPtr MakeCountUp(ExprPtr count) {
  // A step makes a longer list when the pipeline runs, to keep the IR small.
  constexpr int64_t kLongestLiteral = 1000;
  Type type = TypeOf<std::vector<int64_t>>();
  if (IsConstant(count)) {
    const double n = count->constant.number();
    if (n < 0 || n > kMaxLoopCount) {
      return MakeInvalid("a loop's count must be from 0 to " +
                         std::to_string(kMaxLoopCount) + ", not " +
                         count->constant.ToString());
    }
    if (n <= kLongestLiteral) {
      List items;
      for (int i = 0; i < n; ++i) items.emplace_back(i);
      return MakeConstant(std::move(items), std::move(type));
    }
  }
  return Finish({.kind = Kind::kCountUp,
                 .type = std::move(type),
                 .parts = {std::move(count)}});
}

ExprPtr MakeIndexed(ExprPtr list) {
  Type type = TypeOf<std::vector<Dict>>();
  if (list->constant.kind() != Json::Kind::kList || !IsConstant(list)) {
    return Finish({.kind = Kind::kIndexed,
                   .type = std::move(type),
                   .parts = {std::move(list)}});
  }
  List items;
  for (const Json& item : list->constant.list()) {
    items.emplace_back(
        Dict{{"index", static_cast<int64_t>(items.size())}, {"item", item}});
  }
  return MakeConstant(std::move(items), std::move(type));
}

ExprPtr MakeText(const ExprPtr& left, const ExprPtr& right) {
  std::vector<ExprPtr> parts;
  AppendText(left, parts);
  AppendText(right, parts);
  if (parts.size() == 1 && IsConstant(parts[0])) return parts[0];
  return Finish({.kind = Kind::kText,
                 .type = TypeOf<std::string>(),
                 .parts = std::move(parts)});
}

ExprPtr MakeList(std::vector<ExprPtr> items, Type type) {
  if (!std::ranges::all_of(items, IsConstant)) {
    return Finish({.kind = Kind::kList,
                   .type = std::move(type),
                   .parts = std::move(items)});
  }
  List constants;
  for (const ExprPtr& item : items) constants.push_back(item->constant);
  return MakeConstant(std::move(constants), std::move(type));
}

ExprPtr MakeDict(std::vector<std::pair<std::string, ExprPtr>> fields) {
  Expr dict = {.kind = Kind::kDict, .type = TypeOf<Dict>()};
  Dict constants;
  for (auto& [key, field] : fields) {
    if (!constants.emplace(key, field->constant).second) {
      return MakeInvalid("a dict has the key " + Json(key).ToString() +
                         " twice");
    }
    dict.keys.push_back(std::move(key));
    dict.parts.push_back(std::move(field));
  }
  return std::ranges::all_of(dict.parts, IsConstant)
             ? MakeConstant(std::move(constants))
             : Finish(std::move(dict));
}

ExprPtr MakeOperator(std::string_view symbol, std::vector<ExprPtr> operands) {
  Expr expr = {.kind = Kind::kOperator,
               .type = TypeOf<bool>(),
               .text = std::string(symbol)};
  const bool chains = symbol == "&&" || symbol == "||";
  for (ExprPtr& operand : operands) {
    if (chains && operand->kind == Kind::kOperator && operand->text == symbol) {
      expr.parts.insert(expr.parts.end(), operand->parts.begin(),
                        operand->parts.end());
    } else {
      expr.parts.push_back(std::move(operand));
    }
  }
  return Finish(std::move(expr));
}

ExprPtr MakeCast(ExprPtr value, Type type) {
  if (value->kind == Kind::kAbsent) {
    return MakeAbsent(value->text, std::move(type));
  }
  if (IsConstant(value) && Holds(type, value->constant)) {
    return MakeConstant(value->constant, std::move(type));
  }
  if (value->type == type) return value;
  return Finish({.kind = Kind::kCast,
                 .type = std::move(type),
                 .parts = {std::move(value)}});
}

ExprPtr Convert(ExprPtr value, Type type) {
  const Type& from = value->type;
  const bool says_nothing =
      type.kind == Type::Kind::kJson || type.kind == Type::Kind::kOpen ||
      (from.is_artifact() && type.name == Artifact::kSchemaTitle) ||
      (from.is_artifact() && type.name == from.name) ||
      (from.kind == Type::Kind::kList && type == TypeOf<List>());
  if (says_nothing || !Assignable(from, type) ||
      (IsConstant(value) && !Holds(type, value->constant))) {
    return value;
  }
  return MakeCast(std::move(value), std::move(type));
}

const Expr& Uncast(const Expr& value) {
  return value.kind == Kind::kCast ? Uncast(*value.parts[0]) : value;
}

std::string ConstantText(const Json& constant) {
  if (constant.kind() == Json::Kind::kString) return constant.string();
  if (constant.kind() != Json::Kind::kBoolean) return constant.ToString();
  return constant.boolean() ? "True" : "False";
}

}  // namespace penstock::internal
