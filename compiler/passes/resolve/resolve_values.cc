// Says what each kind of step needs from the resolver.

#include <algorithm>
#include <map>
#include <set>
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

Use UseBy(const PipelinePlan& plan, StepId id, Site site) {
  ScopeId scope = plan.steps[plan.Outer(id)].scope();
  // An If may hold only its branches, and an exit scope only its body and its
  // exit task, so the adapters for those go one scope further out.
  if (plan.steps[scope].kind == Node::Kind::kChoice ||
      plan.steps[scope].kind == Node::Kind::kExitScope) {
    scope = plan.steps[scope].scope();
  }
  return {id, scope, site};
}

// Whether `value` would be a constant with placeholders for its run-time parts.
bool IsComposed(const Expr& value) {
  const Expr::Kind kind = Uncast(value).kind;
  return kind == Expr::Kind::kText || kind == Expr::Kind::kList ||
         kind == Expr::Kind::kDict;
}

// As<Open>() hides a value's type from CheckArguments, but not from a cluster.
// This checks the input `key` now that its channel is known.
void CheckChannelType(const PipelinePlan& plan, const std::string& key,
                      const Type& want, const Use& use) {
  const auto& inputs = plan.steps[use.step].inputs;
  const auto input = inputs.find(key);
  if (input == inputs.end()) return;
  const Binding& binding = input->second;
  if (!binding.channel || !binding.fields.empty()) return;
  const Channel& channel = plan.channels[*binding.channel];
  // The IR gives a loop's item no type to compare with.
  if (channel.kind == Channel::Kind::kOwn || ClusterAccepts(want, channel.type))
    return;
  plan.Error(use.site,
             absl::StrCat(plan.Describe(use.step), " needs ", want.ToString(),
                          ", but ", Quoted(plan.ChannelName(*binding.channel)),
                          " is ", channel.type.ToString()))
      .AddNote("As<Open>() converts nothing; name the type in As<T>()");
}

void BindPort(PipelinePlan& plan, Resolver& resolver, const Port& port,
              ExprPtr value, const Use& use) {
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
    return;  // CheckArguments has reported the mismatch.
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
      CheckChannelType(plan, port.key, port.type, use);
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

void BindSetting(PipelinePlan& plan, Resolver& resolver, StepId id,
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
    // A value that can change a cached result stays an input of the task, since
    // only inputs are a part of a cluster's cache key.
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

void ResolveTask(PipelinePlan& plan, Resolver& resolver, StepId id) {
  const PlanStep& step = plan.steps[id];
  const Use use = UseBy(plan, id, step.site);
  for (const InputId input : InputIds(*step.component)) {
    BindPort(plan, resolver, PortAt(*step.component, input),
             step.node->arguments[input], use);
  }
  if (!step.is_container()) return;
  for (const Setting* setting : step.settings) {
    if (setting->value->kind != Expr::Kind::kConstant) {
      BindSetting(plan, resolver, id, *setting);
    }
  }
}

// Binds a loop's items or an importer's URI, unless they are a constant.
void BindSource(PipelinePlan& plan, Resolver& resolver, StepId id,
                const std::string& key, const Type& want) {
  PlanStep& step = plan.steps[id];
  const ExprPtr& source = step.node->sole_argument();
  if (source->kind != Expr::Kind::kInvalid && !Assignable(source->type, want)) {
    plan.Error(step.site,
               absl::StrCat(plan.Describe(id), " needs a ", want.ToString(),
                            ", not ", source->type.ToString()));
    return;
  }
  if (source->kind == Expr::Kind::kConstant) {
    CheckConstant(plan, source->constant, step.site);
    step.constant_source = source->constant;
    return;
  }
  Binding binding = resolver.Require(source, want, UseBy(plan, id, step.site));
  if (step.wrapper) {
    const ChannelId alias = resolver.AddOwnChannel(*step.wrapper, key, want);
    plan.steps[*step.wrapper].inputs[plan.channels[alias].key] = binding;
    binding = {.channel = alias};
  }
  step.source_input = key;
  step.inputs[key] = binding;
  // A cluster also loops over a string that holds the JSON text of a list.
  if (binding.channel &&
      plan.channels[*binding.channel].type.kind != Type::Kind::kString) {
    CheckChannelType(plan, key, want, UseBy(plan, id, step.site));
  }
}

void ResolveLoop(PipelinePlan& plan, Resolver& resolver, StepId id) {
  const Expr& items = *plan.steps[id].node->sole_argument();
  const Type& type = items.type;
  plan.steps[id].has_distinct_items =
      items.kind == Expr::Kind::kCountUp || items.kind == Expr::Kind::kIndexed;
  // The body cannot read the input that has the loop's items. If it needs the
  // whole list too, RouteChannels passes that down under another name.
  BindSource(plan, resolver, id, "items",
             type.kind == Type::Kind::kArtifactList ? type : TypeOf<List>());
}

// A branch runs if its test holds and those of the earlier branches do not.
void ResolveBranches(PipelinePlan& plan, Resolver& resolver,
                     const Node& choice) {
  std::string earlier;
  // The channels that are true once the earlier tests have failed.
  std::set<ChannelId> known;
  const PlanStep* previous = nullptr;
  for (const StepId id : choice.children) {
    PlanStep& step = plan.steps[id];
    if (previous != nullptr) {
      step.inputs = previous->inputs;
      step.known_true_at = previous->known_true_at;
    }
    step.known_true = known;
    previous = &step;
    step.condition = earlier;
    const ExprPtr& test = step.node->condition;
    if (test == nullptr) continue;
    auto [text, if_true, if_false] =
        WriteCondition(plan, resolver, test, UseBy(plan, id, step.site), known);
    step.known_true.merge(if_true);
    known.merge(if_false);
    const char* conjunction = earlier.empty() ? "" : " && ";
    const bool needs_brackets = !earlier.empty() && test->text == "||";
    absl::StrAppend(&step.condition, conjunction,
                    needs_brackets ? absl::StrCat("(", text, ")") : text);
    absl::StrAppend(&earlier, conjunction, "!(", text, ")");
  }
}

// A cluster refuses a group that holds no task.
void FillEmptyGroups(PipelinePlan& plan, Resolver& resolver) {
  for (const StepId id : plan.graph.nodes.ids()) {
    const PlanStep& step = plan.steps[id];
    if (!step.is_group() || step.name.empty() || !step.children.empty())
      continue;
    if (step.node->results.empty() && !plan.diagnostics.has_errors()) {
      plan.Warning(step.site, plan.Describe(id) + " holds no task");
    }
    plan.AddTask(resolver.adapters().Nothing(), ScopeId(id), step.site);
  }
}

}  // namespace

void ResolveValues(PipelinePlan& plan) {
  Resolver resolver(plan);
  for (const StepId id : plan.graph.nodes.ids()) {
    PlanStep& step = plan.steps[id];
    if (step.kind == Node::Kind::kImporter)
      step.settled_outputs[kSoleOutput] = step.node->type;
    if (step.kind != Node::Kind::kLoop) continue;
    resolver.AddOwnChannel(ScopeId(id), "item", Settle(step.node->type, {}));
  }
  for (const StepId id : plan.graph.nodes.ids()) {
    PlanStep& step = plan.steps[id];
    if (step.kind == Node::Kind::kTask) ResolveTask(plan, resolver, id);
    if (step.kind == Node::Kind::kLoop) ResolveLoop(plan, resolver, id);
    if (step.kind == Node::Kind::kChoice)
      ResolveBranches(plan, resolver, *step.node);
    if (step.kind == Node::Kind::kImporter) {
      BindSource(plan, resolver, id, "uri", TypeOf<std::string>());
      CheckConstant(plan, step.node->import_options->metadata, step.site);
      step.reimport = step.node->import_options->reimport;
    }
    if (step.kind != Node::Kind::kBranch && step.node->condition != nullptr) {
      step.condition = WriteCondition(plan, resolver, step.node->condition,
                                      UseBy(plan, id, step.site))
                           .text;
    }
  }
  for (const OutputId output : plan.graph.nodes[kRootScope].results.ids()) {
    resolver.ExportPipelineOutput(output);
  }
  resolver.Finish();
  FillEmptyGroups(plan, resolver);
}

}  // namespace penstock::internal
