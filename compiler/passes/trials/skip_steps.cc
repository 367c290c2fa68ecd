// A gate is a hidden If that runs a step only if all of its needs are true, and
// otherwise a stand-in. So the gate always succeeds, and has every output.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/trials/trials.h"
#include "penstock/compiler/plan/adapters.h"

namespace penstock::internal {
namespace {

// Whether the step can take the gate's condition itself, which saves a group. A
// backend selects fields and checks choices before it tests a condition, and
// either would fail on a placeholder.
bool CanTestItself(const PlanStep& step) {
  return step.is_container() && !step.is_claim_step() &&
         step.condition.empty() && step.setting_inputs.empty() &&
         std::ranges::all_of(
             step.inputs,
             [](const auto& input) { return input.second.fields.empty(); }) &&
         std::ranges::all_of(step.component->inputs, [](const Port& input) {
           return input.choices.empty();
         });
}

// Gives `step` the flags as inputs, and returns the test that all are true.
std::string BindNeeds(const Needs& needs, PlanStep& step) {
  std::string test;
  int count = 0;
  for (const ChannelId flag : needs) {
    const std::string key =
        absl::StrCat(kChannelPrefix, ir::kNeedInputPrefix, ++count);
    step.inputs[key] = {.channel = flag};
    absl::StrAppend(&test, test.empty() ? "" : " && ",
                    "inputs.parameter_values[", ir::CelString(key),
                    "] == true");
  }
  return test;
}

void AddGate(PipelinePlan& plan, StepId id, const Needs& needs,
             const std::vector<ChannelId>& outputs) {
  const ScopeId gate = Enclose(plan, {&id, 1}, "gate", Node::Kind::kChoice);
  const StepId branch =
      CanTestItself(plan.steps[id])
          ? id
          : Enclose(plan, {&id, 1}, "open", Node::Kind::kBranch);
  plan.steps[branch].condition = BindNeeds(needs, plan.steps[branch]);
  if (outputs.empty()) return;

  ConnectorForm form = {ir::Connector::kStandIn};
  for (const ChannelId output : outputs) {
    form.outputs.push_back(plan.channels[output].type);
  }
  const StepId stand_in = AddConnector(plan, form, gate, plan.steps[id].site);
  plan.steps[stand_in].condition =
      absl::StrCat("!(", BindNeeds(needs, plan.steps[stand_in]), ")");
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Type& type = form.outputs[i];
    Redirect(plan, outputs[i], [&](ChannelId real) {
      if (branch != id) real = AddExport(plan, ScopeId(branch), type, {real});
      const ChannelId placeholder = plan.AddOutputChannel(
          stand_in, absl::StrCat(kAdapterOutput, "-", i), type);
      return AddExport(plan, gate, type, {real, placeholder});
    });
  }
}

}  // namespace

void SkipSteps(PipelinePlan& plan, const std::map<StepId, Needs>& steps) {
  const auto outputs = OutputChannels(plan);
  for (const auto& [id, needs] : steps) AddGate(plan, id, needs, outputs[id]);
}

}  // namespace penstock::internal
