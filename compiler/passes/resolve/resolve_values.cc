// Says what each kind of step needs from the resolver.

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/passes/resolve/conditions.h"
#include "penstock/compiler/passes/resolve/resolver.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {
namespace {

using Delivery = Port::Delivery;

Use UseBy(const Plan& plan, int id, Site site) {
  int scope = plan.steps[plan.Outer(id)].parent;
  // These hold only their branches, or their body and its exit task.
  if (plan.steps[scope].kind == Node::Kind::kChoice ||
      plan.steps[scope].kind == Node::Kind::kExitScope) {
    scope = plan.steps[scope].parent;
  }
  return {id, scope, site};
}

// Whether it would be a constant with placeholders for its run-time parts.
bool IsComposed(const Expr& value) {
  const Expr::Kind kind = Uncast(value).kind;
  return kind == Expr::Kind::kText || kind == Expr::Kind::kList ||
         kind == Expr::Kind::kDict;
}

void BindPort(Plan& plan, Resolver& resolver, const Port& port, ExprPtr value,
              const Use& use) {
  if (port.type.kind == Type::Kind::kFinalStatus) {
    if (value == nullptr && plan.graph.is_component) return;
    resolver.Bind(use.step, port.key, MakeFinalStatus(), port.type, use);
    return;
  }
  const bool is_default = value == nullptr;
  if (is_default && !port.default_value) return;
  if (is_default) value = MakeConstant(*port.default_value, port.type);
  if (value->kind != Expr::Kind::kInvalid &&
      !Assignable(value->type, port.type)) {
    return;  // CheckArguments has said so.
  }

  Delivery delivery = port.delivery;
  if (delivery == Delivery::kEither) {
    delivery = value->type.is_parameter() ? Delivery::kValue : Delivery::kFile;
  }
  if (delivery != Delivery::kFile) {
    const bool is_open = !port.type.is_parameter();
    if (is_open && value->kind == Expr::Kind::kConstant) {
      if (!is_default) CheckConstant(plan, value->constant, use.site);
      value = MakeConstant(ConstantText(value->constant));
    }
    // A cluster fails on the placeholder of an input that is left to its
    // default. A default may hold placeholders, so it goes as it is.
    if (is_default) {
      plan.steps[use.step].inputs[port.key] = {.constant = value->constant};
    } else if (plan.steps[use.step].is_claim_step() && IsComposed(*value)) {
      // A cluster fills in placeholders only inside a pod.
      plan.steps[use.step].inputs[port.key] =
          resolver.Require(value, port.type, use);
    } else {
      resolver.Bind(use.step, port.key, value,
                    is_open ? TypeOf<std::string>() : port.type, use);
    }
  }
  if (delivery != Delivery::kValue) {
    if (port.default_value && MayBeAbsent(plan.graph, *value)) {
      value = MakeOrElse(value, *port.default_value);
    }
    resolver.Bind(use.step, FileKey(port), value,
                  port.type.is_artifact() ? port.type : TypeOf<Artifact>(),
                  use);
  }
}

void BindSetting(Plan& plan, Resolver& resolver, int id,
                 const Setting& setting) {
  PlanStep& step = plan.steps[id];
  std::string key =
      setting.kubernetes
          ? absl::StrCat(kSettingInputPrefix, step.setting_inputs.size() + 1)
      : setting.kind == Setting::Kind::kImage ? "base_image"
      : setting.kind == Setting::Kind::kEnv   ? "env_" + setting.name
                                              : setting.name;
  while (std::ranges::count(step.component->inputs, key, &Port::key) > 0) {
    key += '_';
  }
  const Use use = UseBy(plan, id, setting.site);
  const Type text = TypeOf<std::string>();
  if (const KubernetesSetting* recorded = setting.kubernetes.get()) {
    if (!recorded->mistakes.empty()) return;
    Binding& binding = step.inputs[key] = resolver.Whole(
        setting.value, recorded->type, recorded->skipped_if_absent, use);
    // As an input, it is a part of a cluster's cache key.
    binding.is_for_setting = !recorded->changes_result || !step.caching;
  } else if (setting.kind == Setting::Kind::kEnv &&
             (setting.value->kind == Expr::Kind::kText ||
              setting.value->kind == Expr::Kind::kRunValue)) {
    resolver.Bind(id, key, setting.value, text, use);
  } else {
    // A cluster reads an image or a resource before it expands any text.
    step.inputs[key] = resolver.Require(setting.value, text, use);
  }
  step.setting_inputs[&setting] = key;
}

void ResolveTask(Plan& plan, Resolver& resolver, int id) {
  const PlanStep& step = plan.steps[id];
  const Use use = UseBy(plan, id, step.site);
  for (size_t i = 0; i < step.component->inputs.size(); ++i) {
    BindPort(plan, resolver, step.component->inputs[i], step.node->arguments[i],
             use);
  }
  if (!step.is_container()) return;
  for (const Setting* setting : step.settings) {
    if (setting->value->kind != Expr::Kind::kConstant) {
      BindSetting(plan, resolver, id, *setting);
    }
  }
}

// Binds a loop's items or an importer's URI, unless they are a constant.
void BindSource(Plan& plan, Resolver& resolver, int id, const std::string& key,
                const Type& want) {
  PlanStep& step = plan.steps[id];
  const ExprPtr& source = step.node->arguments[0];
  if (source->kind != Expr::Kind::kInvalid && !Assignable(source->type, want)) {
    plan.Error(step.site,
               absl::StrCat(plan.Describe(id), " needs a ", want.ToString(),
                            ", not ", source->type.ToString()));
    return;
  }
  if (source->kind == Expr::Kind::kConstant) {
    CheckConstant(plan, source->constant, step.site);
    return;
  }
  Binding binding = resolver.Require(source, want, UseBy(plan, id, step.site));
  if (step.wrapper != kNone) {
    const int alias = resolver.AddOwnChannel(step.wrapper, key, want);
    plan.steps[step.wrapper].inputs[plan.channels[alias].key] = binding;
    binding = {.channel = alias};
  }
  step.source_input = key;
  step.inputs[key] = binding;
}

void ResolveLoop(Plan& plan, Resolver& resolver, int id) {
  const Type& type = plan.steps[id].node->arguments[0]->type;
  // The body cannot read the input that has the items, so that is never the one
  // by which the same list is passed down.
  BindSource(plan, resolver, id, "items",
             type.kind == Type::Kind::kArtifactList ? type : TypeOf<List>());
}

// A branch runs if its test holds and those of the earlier branches do not.
void ResolveBranches(Plan& plan, Resolver& resolver, const Node& choice) {
  std::string earlier;
  const PlanStep* previous = nullptr;
  for (const int id : choice.children) {
    PlanStep& step = plan.steps[id];
    if (previous != nullptr) step.inputs = previous->inputs;
    previous = &step;
    step.condition = earlier;
    const ExprPtr& test = step.node->condition;
    if (test == nullptr) continue;
    const std::string text =
        WriteCondition(plan, resolver, test, UseBy(plan, id, step.site));
    const char* conjunction = earlier.empty() ? "" : " && ";
    const bool needs_brackets = !earlier.empty() && test->text == "||";
    absl::StrAppend(&step.condition, conjunction,
                    needs_brackets ? absl::StrCat("(", text, ")") : text);
    absl::StrAppend(&earlier, conjunction, "!(", text, ")");
  }
}

// A cluster refuses a group that holds no task.
void FillEmptyGroups(Plan& plan, Resolver& resolver) {
  for (int id = 1; std::cmp_less(id, plan.graph.nodes.size()); ++id) {
    const PlanStep& step = plan.steps[id];
    if (!step.is_group() || step.name.empty() || !step.children.empty())
      continue;
    if (step.node->results.empty() && !plan.diagnostics.has_errors()) {
      plan.Warning(step.site, plan.Describe(id) + " holds no task");
    }
    plan.AddTask(resolver.adapters().Nothing(), id, step.site);
  }
}

}  // namespace

void ResolveValues(Plan& plan) {
  Resolver resolver(plan);
  const int count = static_cast<int>(plan.graph.nodes.size());
  for (int id = 0; id < count; ++id) {
    PlanStep& step = plan.steps[id];
    if (step.kind == Node::Kind::kImporter)
      step.settled_outputs[0] = step.node->type;
    if (step.kind != Node::Kind::kLoop) continue;
    resolver.AddOwnChannel(id, "item", Settle(step.node->type, {}));
  }
  for (int id = 1; id < count; ++id) {
    PlanStep& step = plan.steps[id];
    if (step.kind == Node::Kind::kTask) ResolveTask(plan, resolver, id);
    if (step.kind == Node::Kind::kLoop) ResolveLoop(plan, resolver, id);
    if (step.kind == Node::Kind::kChoice)
      ResolveBranches(plan, resolver, *step.node);
    if (step.kind == Node::Kind::kImporter) {
      BindSource(plan, resolver, id, "uri", TypeOf<std::string>());
      CheckConstant(plan, step.node->import_options->metadata, step.site);
    }
    if (step.kind != Node::Kind::kBranch && step.node->condition != nullptr) {
      step.condition = WriteCondition(plan, resolver, step.node->condition,
                                      UseBy(plan, id, step.site));
    }
  }
  for (size_t i = 0; i < plan.graph.nodes[kRootStep].results.size(); ++i) {
    resolver.ExportPipelineOutput(static_cast<int>(i));
  }
  resolver.Finish();
  FillEmptyGroups(plan, resolver);
}

}  // namespace penstock::internal
