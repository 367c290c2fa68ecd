// On its way to a task, a constant passes through Argo, which expands
// "{{...}}", and Kubernetes, which expands "$$" and "$(NAME)". Kubeflow's
// launcher comes last, so text that it fills in is safe from both. It fills in
// without escaping, though, which breaks JSON around a quote or a newline.
//
// So each such '{' or '$' becomes a placeholder for an input, and a connector
// joins any run-time text that would land inside JSON.

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/adapters.h"
#include "penstock/compiler/plan/commands.h"
#include "penstock/compiler/plan/escapes.h"

namespace penstock::internal {
namespace {

using PartKind = ir::Placeholder::Kind;

bool MayNeedCare(const Json& constant) {
  switch (constant.kind()) {
    case Json::Kind::kString:
      return constant.string().find_first_of("{$") != std::string::npos;
    case Json::Kind::kList:
    case Json::Kind::kDict:
      return true;
    default:
      return false;
  }
}

// Whether the text is the same inside a JSON string.
bool NeedsNoQuoting(const Json& value) {
  return value.kind() == Json::Kind::kString
             ? !absl::StrContains(value.ToString(), '\\')
             : value.is_number() || value.kind() == Json::Kind::kBoolean;
}

class TextProtector {
 public:
  TextProtector(PipelinePlan& plan, StepId id)
      : plan_(plan), step_(plan.steps[id]) {}

  void Run() {
    std::vector<std::string> keys;
    for (const auto& [key, binding] : step_.inputs) {
      if (MayNeedCare(binding.constant)) keys.push_back(key);
    }
    for (const std::string& key : keys) {
      Binding& binding = step_.inputs.at(key);
      binding.constant = Escape(binding.constant);
      if (NeedsJoin(binding.constant)) binding = {.channel = Join(binding)};
    }
  }

 private:
  std::string Escape(const std::string& text) {
    return EscapeForCluster(text, Hazards::kOfValue, [&](char character) {
      const std::string key = EscapeInput(character);
      step_.inputs[key] = {.constant = std::string(1, character)};
      return ParameterPlaceholder(key);
    });
  }

  Json Escape(const Json& constant) {
    if (constant.kind() == Json::Kind::kString) {
      return Escape(constant.string());
    }
    if (constant.kind() == Json::Kind::kList) {
      List items;
      for (const Json& item : constant.list()) items.push_back(Escape(item));
      return items;
    }
    if (constant.kind() != Json::Kind::kDict) return constant;
    Dict fields;
    for (const auto& [key, field] : constant.dict()) {
      fields[Escape(key)] = Escape(field);
    }
    return fields;
  }

  static std::vector<ir::Placeholder> PartsOf(const Json& constant) {
    return ir::ParseText(constant.kind() == Json::Kind::kString
                             ? constant.string()
                             : constant.ToString());
  }

  const Binding* Operand(const ir::Placeholder& part) const {
    if (part.kind != PartKind::kInputParameter) return nullptr;
    const auto found = step_.inputs.find(part.name);
    return found == step_.inputs.end() ? nullptr : &found->second;
  }

  // Whether each value that the operand can have needs no quoting.
  bool IsPlain(const Binding& operand) const {
    if (!operand.channel) {
      // Of the facts of a run, only its name is text that a person chose.
      return NeedsNoQuoting(operand.constant) &&
             operand.constant != ExprOf(RunName())->text;
    }
    if (!operand.fields.empty()) return false;
    const Channel& channel = plan_.channels[*operand.channel];
    const Json& items = plan_.steps[channel.step].constant_source;
    if (channel.kind == Channel::Kind::kOwn &&
        items.kind() == Json::Kind::kList) {
      return std::ranges::all_of(items.list(), NeedsNoQuoting);
    }
    return channel.type.kind == Type::Kind::kInteger ||
           channel.type.kind == Type::Kind::kDouble ||
           channel.type.kind == Type::Kind::kBoolean;
  }

  bool NeedsJoin(const Json& constant) const {
    bool has_operand = false;
    bool may_need_quoting = false;
    for (const ir::Placeholder& part : PartsOf(constant)) {
      const Binding* operand = Operand(part);
      has_operand |= operand != nullptr;
      may_need_quoting |= operand != nullptr && !IsPlain(*operand);
    }
    if (!has_operand) return false;
    // A group fills in no placeholder.
    if (!step_.is_container()) return true;
    const Container& container = step_.component->implementation->container;
    return JoinsInputToOutput(container) ||
           (may_need_quoting && (constant.kind() != Json::Kind::kString ||
                                 ReadsExecutorInput(container)));
  }

  ChannelId Join(const Binding& binding) {
    // Constant text and run-time values take turns. The text keeps the
    // placeholders of constant operands, which need no quoting.
    std::map<std::string, Binding> inputs;
    int count = 0;
    std::string text;
    const auto add = [&](Binding part) {
      inputs[absl::StrCat(kAdapterInput, "-", count++)] = std::move(part);
    };
    for (const ir::Placeholder& part : PartsOf(binding.constant)) {
      const Binding* operand = Operand(part);
      // In the connector, this placeholder would give the connector's name.
      if (operand != nullptr && operand->constant == ExprOf(TaskName())->text) {
        text += step_.name;
        continue;
      }
      if (operand != nullptr && (operand->channel || !IsPlain(*operand))) {
        add({.constant = std::exchange(text, "")});
        add(*operand);
        continue;
      }
      text += part.text;
      if (operand != nullptr) inputs[part.name] = *operand;
    }
    add({.constant = text});

    const Json::Kind kind = binding.constant.kind();
    const Type type = kind == Json::Kind::kList   ? TypeOf<List>()
                      : kind == Json::Kind::kDict ? TypeOf<Dict>()
                                                  : TypeOf<std::string>();
    const StepId join = AddConnector(plan_, {ir::Connector::kJoin, type, count},
                                     step_.scope(), step_.site);
    plan_.steps[join].inputs = std::move(inputs);
    return plan_.AddOutputChannel(join, kAdapterOutput, type);
  }

  PipelinePlan& plan_;
  PlanStep& step_;
};

}  // namespace

void ProtectText(PipelinePlan& plan) {
  const size_t count = plan.steps.size();
  for (const StepId id : plan.steps.ids()) {
    const PlanStep& step = plan.steps[id];
    // A step for a volume claim has no launcher. A hook that could not be made
    // must wait for no further step.
    if (step.kind == Node::Kind::kTask && !step.is_claim_step() &&
        !step.runs_after_failure) {
      TextProtector(plan, id).Run();
    }
  }
  if (plan.steps.size() > count) Rewire(plan);
}

}  // namespace penstock::internal
