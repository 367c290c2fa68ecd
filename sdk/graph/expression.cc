#include "penstock/sdk/graph/expression.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/sdk/declared_type.h"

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

bool IsStruct(const Type& type) {
  return type.kind == Type::Kind::kDict && type.declared;
}

// Whether the pipeline spells out the dict, so that its keys are known.
bool IsWrittenOut(const Expr& dict) {
  return dict.kind == Kind::kDict ||
         (dict.kind == Kind::kConstant &&
          dict.constant.kind() == Json::Kind::kDict);
}

// Returns the field of a dict that is written out, or null if it has none.
ExprPtr PartOf(const Expr& dict, const std::string& key) {
  if (dict.kind == Kind::kDict) {
    const auto at = std::ranges::find(dict.keys, key);
    return at == dict.keys.end() ? nullptr : dict.parts[at - dict.keys.begin()];
  }
  const auto at = dict.constant.dict().find(key);
  return at == dict.constant.dict().end() ? nullptr : MakeConstant(at->second);
}

ExprPtr ReadField(ExprPtr dict, const std::string& key, const Type& type,
                  const Json& fallback) {
  if (IsWrittenOut(*dict)) {
    if (ExprPtr part = PartOf(*dict, key))
      return Convert(std::move(part), type);
    if (fallback.kind() != Json::Kind::kNull)
      return MakeConstant(fallback, type);
  }
  return Finish({.kind = Kind::kField,
                 .type = type,
                 .constant = fallback,
                 .text = key,
                 .parts = {std::move(dict)}});
}

ExprPtr Fit(const ExprPtr& value, const Type& type, const std::string& path);

// Returns the struct `type` with the fields that `dict` gives it, and the
// defaults of the others.
ExprPtr FitFields(const Expr& dict, const Type& type, const std::string& path) {
  for (const std::string& key : dict.keys) {
    if (type.declared->FindField(key) == nullptr) {
      return MakeInvalid(path + ": " + NoSuchField(*type.declared, key));
    }
  }
  std::vector<std::pair<std::string, ExprPtr>> fields;
  for (const Port& field : type.declared->fields) {
    const std::string inner = path + "." + field.name;
    const ExprPtr part = PartOf(dict, field.name);
    const bool is_given =
        part != nullptr && part->kind != Kind::kAbsent &&
        !(IsConstant(part) && part->constant.kind() == Json::Kind::kNull);
    if (is_given) {
      fields.emplace_back(field.name, Fit(part, field.type, inner));
    } else if (field.default_value) {
      fields.emplace_back(field.name,
                          MakeConstant(*field.default_value, field.type));
    } else if (!field.optional) {
      return MakeInvalid(inner + ": this required field is missing");
    }
  }
  Expr fitted = *MakeDict(std::move(fields));
  if (fitted.kind != Kind::kInvalid) fitted.type = type;
  return std::make_shared<const Expr>(std::move(fitted));
}

// Is to an expression what Conform() is to a constant: it checks and completes
// the parts that the pipeline spells out, and checks the types of the others.
ExprPtr Fit(const ExprPtr& value, const Type& type, const std::string& path) {
  if (value->kind == Kind::kInvalid) return value;
  if (value->type.declared && value->type == type) {
    // A list in braces has its items' type, but they may be bad constants.
    if (value->type.kind != Type::Kind::kList) return value;
  } else if (!Assignable(value->type, type) &&
             (value->type.declared || !IsConstant(value))) {
    return MakeInvalid(path + " takes " + type.ToString() + ", but is given " +
                       value->type.ToString());
  }
  if (IsConstant(value)) {
    std::string fault;
    std::optional<Json> constant = Conform(type, value->constant, path, fault);
    return constant ? MakeConstant(*std::move(constant), type)
                    : MakeInvalid(fault);
  }
  if (value->kind == Kind::kDict && IsStruct(type)) {
    return FitFields(*value, type, path);
  }
  if (value->kind == Kind::kList && type.kind == Type::Kind::kList) {
    std::vector<ExprPtr> items;
    for (const ExprPtr& item : value->parts) {
      items.push_back(Fit(item, ItemType(type),
                          path + "[" + std::to_string(items.size()) + "]"));
    }
    return MakeList(std::move(items), type);
  }
  return Convert(value, type);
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
  if (!IsStruct(dict->type)) return ReadField(std::move(dict), key, type, {});
  const DeclaredType& owner = *dict->type.declared;
  const Port* field = owner.FindField(key);
  if (field == nullptr) return MakeInvalid(NoSuchField(owner, key));
  if (!Assignable(field->type, type)) {
    return MakeInvalid(owner.name + "." + key + " is " +
                       field->type.ToString() + ", not " + type.ToString());
  }
  const bool widens = type.kind == Type::Kind::kDouble;
  return ReadField(dict, key, widens ? type : field->type,
                   field->default_value.value_or(Json()));
}

ExprPtr MakeFieldOr(ExprPtr dict, std::string_view name,
                    const ExprPtr& fallback) {
  if (fallback->kind == Kind::kInvalid) return fallback;
  if (!IsConstant(fallback)) {
    return MakeInvalid("value_or needs a constant for the field '" +
                       std::string(name) + "'; use has_value() in an If");
  }
  return ReadField(std::move(dict), std::string(name), fallback->type,
                   fallback->constant);
}

ExprPtr MakeHasField(ExprPtr dict, std::string_view name) {
  const std::string key(name);
  if (IsWrittenOut(*dict)) return MakeConstant(PartOf(*dict, key) != nullptr);
  return Finish({.kind = Kind::kHasField,
                 .type = TypeOf<bool>(),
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

ExprPtr MakeStruct(const Type& type, std::initializer_list<ExprPtr> fields) {
  Expr dict = {.kind = Kind::kDict, .parts = fields};
  for (const Port& field : type.declared->fields)
    dict.keys.push_back(field.name);
  return FitFields(dict, type, type.declared->name);
}

ExprPtr MakeEnumerator(const Type& type, int index) {
  const std::vector<std::string>& names = type.declared->enumerators;
  if (index < 0 || std::cmp_greater_equal(index, names.size())) {
    return MakeInvalid(type.ToString() + " has no enumerator with the number " +
                       std::to_string(index));
  }
  return MakeConstant(names[index], type);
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
  if (type.declared) {
    const bool is_spelt_out = IsConstant(value) || value->kind == Kind::kDict ||
                              value->kind == Kind::kList;
    if (is_spelt_out && Assignable(value->type, type)) {
      return Fit(value, type, type.ToString());
    }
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
      (from.kind == Type::Kind::kList && type == TypeOf<List>()) ||
      (from.declared && !type.declared && from.kind == type.kind &&
       from.item == type.item);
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
