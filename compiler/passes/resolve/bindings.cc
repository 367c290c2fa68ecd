#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "penstock/compiler/passes/resolve/resolver.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/plan/selector.h"

namespace penstock::internal {
namespace {

bool IsText(const Type& type) {
  return type.kind == Type::Kind::kString || type.kind == Type::Kind::kOpen;
}

// Returns `value` without the casts that change nothing but its C++ type.
const ExprPtr& Plain(const ExprPtr& value) {
  if (value->kind != Expr::Kind::kCast) return value;
  const Type& from = value->parts[0]->type;
  return from.kind == value->type.kind && from.kind == Type::Kind::kList &&
                 from.item != Type::Kind::kOpen
             ? Plain(value->parts[0])
             : value;
}

// Whether a constant with placeholders can stand for the value. A placeholder
// gives text, so the run-time parts of a list or a dict must be strings.
bool CanInline(const ExprPtr& any) {
  const Expr& value = *Plain(any);
  if (value.kind != Expr::Kind::kList && value.kind != Expr::Kind::kDict) {
    return value.kind == Expr::Kind::kConstant ||
           value.kind == Expr::Kind::kRunValue ||
           value.kind == Expr::Kind::kText;
  }
  return std::ranges::all_of(value.parts, [](const ExprPtr& part) {
    return IsText(part->type) || CanInline(part);
  });
}

// Cuts the JSON text of a list or dict into `parts`, where constant text and
// run-time values take turns. The text after the last value stays in `text`.
// So {"a": [1, x]} gives the parts `{"a":[1,` and x, and leaves `]}`.
void Split(const ExprPtr& any, std::vector<ExprPtr>& parts, std::string& text) {
  const ExprPtr& value = Plain(any);
  if (value->kind == Expr::Kind::kConstant) {
    text += value->constant.ToString();
  } else if (value->kind == Expr::Kind::kList ||
             value->kind == Expr::Kind::kDict) {
    const bool is_dict = value->kind == Expr::Kind::kDict;
    text += is_dict ? '{' : '[';
    for (size_t i = 0; i < value->parts.size(); ++i) {
      if (i > 0) text += ',';
      if (is_dict) absl::StrAppend(&text, Json(value->keys[i]).ToString(), ":");
      Split(value->parts[i], parts, text);
    }
    text += is_dict ? '}' : ']';
  } else {
    parts.push_back(MakeConstant(std::exchange(text, "")));
    parts.push_back(value);
  }
}

}  // namespace

void Resolver::Bind(StepId step, const std::string& key, const ExprPtr& value,
                    const Type& want, const Use& use) {
  Binding binding;
  if (value->kind == Expr::Kind::kFinalStatus) {
    BindStatus(step, key, use);
    return;
  }
  if (value->kind == Expr::Kind::kRunValue && want.is_parameter()) {
    CheckRunValue(*value, use);
    binding.constant = value->text;
  } else if (want.is_parameter() && CanInline(value)) {
    if (value->kind == Expr::Kind::kConstant) {
      CheckConstant(plan_, value->constant, use.site);
    }
    binding.constant = Inline(step, value, use);
  } else {
    binding = Refer(value, want, use);
    if (!binding.channel) return;
  }
  plan_.steps[step].inputs[key] = std::move(binding);
}

Json Resolver::Inline(StepId step, const ExprPtr& any, const Use& use) {
  const ExprPtr& value = Plain(any);
  if (value->kind == Expr::Kind::kConstant)
    return Escape(step, value->constant);
  if (value->kind != Expr::Kind::kText && value->kind != Expr::Kind::kList &&
      value->kind != Expr::Kind::kDict) {
    return ParameterPlaceholder(BindOperand(step, value, use));
  }
  List parts;
  for (const ExprPtr& part : value->parts) {
    if (part->kind == Expr::Kind::kConstant &&
        part->constant.kind() != Json::Kind::kNull) {
      CheckConstant(plan_, part->constant, use.site);
    }
    // In text, a list or a dict is an input, so that it gets JSON's quoting.
    parts.push_back(value->kind == Expr::Kind::kText &&
                            part->kind != Expr::Kind::kConstant
                        ? ParameterPlaceholder(BindOperand(step, part, use))
                        : Inline(step, part, use));
  }
  if (value->kind == Expr::Kind::kList) return parts;
  if (value->kind == Expr::Kind::kText) {
    return absl::StrJoin(parts, "", [](std::string* text, const Json& part) {
      *text += part.string();
    });
  }
  Dict fields;
  for (size_t i = 0; i < parts.size(); ++i) {
    CheckUtf8(plan_, "the name of a field", value->keys[i], use.site);
    fields[value->keys[i]] = parts[i];
  }
  return fields;
}

// The IR has no escape for "{{$", so the first brace is replaced by a
// placeholder for an input whose value is "{".
Json Resolver::Escape(StepId step, const Json& constant) {
  if (constant.kind() == Json::Kind::kList) {
    List items;
    for (const Json& item : constant.list())
      items.push_back(Escape(step, item));
    return items;
  }
  if (constant.kind() == Json::Kind::kDict) {
    Dict fields;
    for (const auto& [key, field] : constant.dict()) {
      fields.emplace_hint(fields.end(), key, Escape(step, field));
    }
    return fields;
  }
  if (constant.kind() != Json::Kind::kString ||
      !absl::StrContains(constant.string(), "{{$")) {
    return constant;
  }
  return absl::StrReplaceAll(
      constant.string(),
      {{"{{$", ParameterPlaceholder(BindConstant(step, "brace", "{")) + "{$"}});
}

std::string Resolver::BindConstant(StepId step, const std::string& label,
                                   const std::string& text) {
  std::string& key = constant_keys_[text];
  if (key.empty())
    key = plan_.channel_keys.Claim(kChannelPrefix + Dashed(label));
  plan_.steps[step].inputs[key] = {.constant = text};
  return key;
}

std::string Resolver::BindOperand(StepId step, const ExprPtr& value,
                                  const Use& use) {
  // A cluster expands a fact of the run only if it is the whole of a constant,
  // so each gets an input of its own.
  if (value->kind == Expr::Kind::kRunValue) {
    CheckRunValue(*value, use);
    return BindConstant(step, value->text, value->text);
  }
  if (value->type.is_artifact()) {
    plan_.Error(use.site, "an artifact cannot be a part of another value")
        .AddNote("UriOf() gives its URI, and As<std::string>() its content");
    return "";
  }
  Binding binding = Require(value, Settle(value->type, {}), use);
  if (!binding.channel) return "";
  std::string key = plan_.channels[*binding.channel].key;
  if (!binding.fields.empty()) {
    std::string& part_key = part_keys_[{*binding.channel, SelectorOf(binding)}];
    if (part_key.empty()) {
      part_key = plan_.channel_keys.Claim(absl::StrCat(
          key, "-subvar-", Dashed(absl::StrJoin(binding.fields, "-"))));
    }
    key = part_key;
  }
  plan_.steps[step].inputs[key] = std::move(binding);
  return key;
}

void Resolver::BindStatus(StepId step, const std::string& key, const Use& use) {
  // The status goes to the innermost step around this one that runs after a
  // failure. If that is a group, it hands the status down as its own channel.
  StepId reader = step;
  while (reader != kRootScope && !plan_.steps[reader].runs_after_failure) {
    reader = plan_.steps[reader].scope();
  }
  if (reader == kRootScope) {
    plan_
        .Error(use.site, absl::StrCat(plan_.Describe(step),
                                      " reads a final status, but it runs "
                                      "only after success"))
        .AddNote("pass it to WithExitTask, or call IgnoreUpstreamFailure");
  } else if (reader == step) {
    plan_.steps[step].inputs[key] = {.is_status = true};
  } else {
    PlanStep& group = plan_.steps[reader];
    if (group.own_channels.empty()) {
      const ChannelId status =
          AddOwnChannel(ScopeId(reader), "status", TypeOf<TaskFinalStatus>());
      group.inputs[plan_.channels[status].key] = {.is_status = true};
    }
    plan_.steps[step].inputs[key] = {.channel = group.own_channels[0]};
  }
}

void Resolver::CheckRunValue(const Expr& value, const Use& use) {
  if (value.text == ExprOf(WorkspacePath())->text &&
      !plan_.graph.config.workspace) {
    plan_.Error(use.site, "WorkspacePath() needs a workspace")
        .AddNote("call Configure({.workspace = Workspace{.size = \"1Gi\"}})");
  } else if (value.text == ExprOf(PipelineRoot())->text) {
    plan_
        .Warning(use.site,
                 "an open-source cluster does not expand PipelineRoot()")
        .rules_out_cluster = true;
  }
}

bool Resolver::CheckPresent(const Binding& binding, const Use& use) {
  if (!binding.channel) return false;
  if (!plan_.channels[*binding.channel].may_be_absent) return true;
  plan_
      .Error(use.site, absl::StrCat(plan_.Describe(use.step), " needs ",
                                    Quoted(plan_.ChannelName(*binding.channel)),
                                    ", which a run may leave out"))
      .AddNote("give that input a default");
  return false;
}

Binding Resolver::Require(const ExprPtr& value, const Type& want,
                          const Use& use) {
  Binding binding = Refer(value, want, use);
  return CheckPresent(binding, use) ? binding : Binding();
}

Binding Resolver::Whole(const ExprPtr& value, const Type& want,
                        bool may_be_absent, const Use& use) {
  Binding source =
      may_be_absent ? Refer(value, want, use) : Require(value, want, use);
  if (source.fields.empty()) return source;
  const auto [entry, is_new] = adapted_.try_emplace(
      {*source.channel, SelectorOf(source), want.ToString(), use.scope});
  if (is_new) entry->second = Forward(source, want, use);
  return {.channel = entry->second};
}

std::optional<ChannelId> Resolver::Compute(const ExprPtr& value,
                                           const Type& want, const Use& use) {
  const bool is_constant = value->kind == Expr::Kind::kConstant;
  const Type type = want.kind == Type::Kind::kArtifact && CanInline(value)
                        ? want
                        : Settle(value->type, want);
  // Equal constants share a step, and so do the uses of one expression.
  auto& [kept, channel] = computed_[{
      is_constant ? nullptr : value.get(),
      type.ToString() + (is_constant ? value->constant.ToString() : ""),
      use.scope}];
  if (kept != nullptr) return channel;
  kept = value;

  if (value->kind == Expr::Kind::kUri || value->kind == Expr::Kind::kOrElse) {
    const bool is_uri = value->kind == Expr::Kind::kUri;
    if (is_uri && !Assignable(value->parts[0]->type, TypeOf<Artifact>())) {
      plan_.Error(use.site, "UriOf needs an artifact, not " +
                                value->parts[0]->type.ToString());
      return std::nullopt;
    }
    const Binding input =
        Refer(value->parts[0], is_uri ? TypeOf<Artifact>() : type, use);
    return channel =
               AddAdapter(is_uri ? adapters_.Uri(/*from_text=*/false)
                                 : adapters_.OrElse(type, value->constant),
                          input, use.scope, use.site);
  }
  if (value->kind == Expr::Kind::kCountUp ||
      value->kind == Expr::Kind::kIndexed) {
    return channel = MakeItems(*value, use);
  }
  if (!CanInline(value)) return channel = Join(value, use);

  const StepId step =
      plan_.AddTask(adapters_.FromValue(type), use.scope, use.site);
  if (is_constant) CheckConstant(plan_, value->constant, use.site);
  Bind(step, kAdapterInput,
       is_constant && type.is_artifact()
           ? MakeConstant(ConstantText(value->constant))
           : value,
       TypeOf<std::string>(), use);
  return channel = plan_.AddOutputChannel(step, kAdapterOutput, type);
}

std::optional<ChannelId> Resolver::MakeItems(const Expr& items,
                                             const Use& use) {
  const bool counts = items.kind == Expr::Kind::kCountUp;
  const ExprPtr& source = items.parts[0];
  const Binding input =
      counts && source->kind == Expr::Kind::kConstant
          ? Binding{.constant = source->constant}
          : Require(source, counts ? TypeOf<int64_t>() : TypeOf<List>(), use);
  const StepId step =
      plan_.AddTask(plan_.ConnectorFor({counts ? ir::Connector::kCountUp
                                               : ir::Connector::kIndexItems,
                                        items.type}),
                    use.scope, use.site);
  plan_.steps[step].inputs[kAdapterInput] = input;
  return plan_.AddOutputChannel(step, kAdapterOutput, items.type);
}

std::optional<ChannelId> Resolver::Join(const ExprPtr& value, const Use& use) {
  std::vector<ExprPtr> parts;
  std::string text;
  Split(value, parts, text);
  parts.push_back(MakeConstant(text));
  std::vector<const Expr*> unchecked = {value.get()};
  while (!unchecked.empty()) {
    const Expr& part = *unchecked.back();
    unchecked.pop_back();
    if (part.constant.kind() != Json::Kind::kNull) {
      CheckConstant(plan_, part.constant, use.site);
    }
    for (const std::string& key : part.keys) {
      CheckUtf8(plan_, "the name of a field", key, use.site);
    }
    for (const ExprPtr& inner : part.parts) unchecked.push_back(inner.get());
  }

  std::string pattern;
  for (const ExprPtr& part : parts) {
    if (part->type.kind == Type::Kind::kJson) {
      plan_.Error(use.site, "a list or dict holds a value of unknown type")
          .AddNote("say its type, with Field<T>() or As<T>()");
      return std::nullopt;
    }
    pattern += pattern.size() % 2 == 1 && IsText(part->type) ? 's' : 'r';
  }
  const Type type = Settle(value->type, {});
  const StepId step =
      plan_.AddTask(adapters_.Join(type, pattern), use.scope, use.site);
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string key = absl::StrCat(kAdapterInput, "-", i);
    if (CanInline(parts[i])) {
      Bind(step, key, parts[i], TypeOf<std::string>(), use);
    } else {
      plan_.steps[step].inputs[key] =
          Require(parts[i], Settle(parts[i]->type, {}), use);
    }
  }
  return plan_.AddOutputChannel(step, kAdapterOutput, type);
}

}  // namespace penstock::internal
