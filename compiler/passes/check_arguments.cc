#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/spec/checkpoint_port.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::internal {
namespace {

std::string InputOf(const PipelinePlan& plan, StepId step, const Port& port) {
  return absl::StrCat("input ", Quoted(port.name), " of ", plan.Describe(step));
}

void CheckArgument(const PipelinePlan& plan, StepId step, const Port& port,
                   const Expr& value) {
  if (value.kind == Expr::Kind::kInvalid) return;
  const Site site = plan.steps[step].site;
  const bool is_constant = value.kind == Expr::Kind::kConstant;
  std::string fault;
  if (value.type.declared && port.type.declared &&
      !Assignable(value.type, port.type)) {
    plan.Error(site, absl::StrCat(InputOf(plan, step, port), " takes ",
                                  port.type.ToString(), ", but is given ",
                                  value.type.ToString()))
        .AddNote(value.type.ToString() == port.type.ToString()
                     ? "two specs declare that type differently; let both "
                       "import it from one file"
                     : "");
  } else if (is_constant && port.type.declared &&
             !Conform(port.type, value.constant, port.name, fault)) {
    plan.Error(site,
               absl::StrCat(InputOf(plan, step, port), " is wrong: ", fault));
  } else if (IsCheckpoint(port) && !plan.graph.is_component) {
    plan.Error(site, InputOf(plan, step, port) +
                         " is a checkpoint, which a pipeline does not pass")
        .AddNote("leave it out, and the task gets a folder of its own");
  } else if (!Assignable(value.type, port.type) ||
             (is_constant && !Holds(port.type, value.constant))) {
    const bool needs_import =
        port.type.is_artifact() && value.type.kind == Type::Kind::kString;
    plan.Error(site, absl::StrCat(InputOf(plan, step, port), " takes ",
                                  port.type.ToString(), ", but is given ",
                                  is_constant ? DescribeConstant(value.constant)
                                              : value.type.ToString()))
        .AddNote(needs_import ? "Import makes an artifact of a path or URI"
                              : "");
  } else if (is_constant && !port.choices.empty() &&
             std::ranges::count(port.choices, value.constant) == 0) {
    plan.Error(site, absl::StrCat(InputOf(plan, step, port), " cannot be ",
                                  DescribeConstant(value.constant)))
        .AddNote("its choices are " + Json(port.choices).ToString());
  } else if (!port.optional && MayBeAbsent(plan.graph, value)) {
    const PipelineInputSpec& input = plan.graph.inputs[Uncast(value).input];
    plan.Error(site, absl::StrCat(InputOf(plan, step, port),
                                  " is required, but a run may leave ",
                                  Quoted(input.port->name), " out"))
        .AddNote(plan.Locate(input.site), "give it a default here");
  } else if (value.type.kind == Type::Kind::kOpen &&
             port.type.kind == Type::Kind::kOpen && !value.type.name.empty() &&
             !port.type.name.empty() &&
             !absl::EqualsIgnoreCase(value.type.name, port.type.name)) {
    plan.Warning(site, absl::StrCat(InputOf(plan, step, port), " expects ",
                                    Quoted(port.type.name), ", but is given ",
                                    Quoted(value.type.name)))
        .AddNote("if that is meant, wrap the argument in As<Open>()");
  }
}

// Checks the default of an input that the task leaves out. IR from other
// compilers can have one of the wrong type, such as "3" for an integer.
void CheckDefault(const PipelinePlan& plan, StepId step, const Port& port) {
  const Json& value = *port.default_value;
  if (value.depth() > kMaxExpressionNesting) {
    plan.Error(
        plan.steps[step].site,
        absl::StrCat("the default of ", InputOf(plan, step, port),
                     " is nested more than ", kMaxExpressionNesting, " deep"));
    return;
  }
  const bool is_placeholder = value.kind() == Json::Kind::kString &&
                              absl::StrContains(value.string(), "{{$");
  if (is_placeholder || ClusterAccepts(port.type, TypeOfConstant(value)))
    return;
  plan.Error(plan.steps[step].site,
             absl::StrCat(InputOf(plan, step, port), " takes ",
                          port.type.ToString(), ", but its default is ",
                          DescribeConstant(value)))
      .AddNote("give that input a value");
}

// Checks each input that the command tests for truth. A shell tests a value
// that only a run knows, so it must know which program to start afterwards.
void CheckTests(const PipelinePlan& plan, StepId step,
                const std::vector<Word>& words) {
  const Node& node = *plan.steps[step].node;
  for (const Word& word : words) {
    CheckTests(plan, step, word.items);
    CheckTests(plan, step, word.else_items);
    if (word.kind != Word::Kind::kIfTrue) continue;
    const InputId input(word.port);
    const Port& port = PortAt(*node.component, input);
    const ExprPtr& value = node.arguments[input];
    if (value == nullptr || value->kind == Expr::Kind::kInvalid) continue;
    if (value->kind != Expr::Kind::kConstant) {
      if (!node.component->implementation->container.command.empty()) continue;
      plan.Error(
              node.site,
              InputOf(plan, step, port) +
                  " decides the form of the command, so it must be a constant")
          .AddNote("give the component a 'command', and any value will do");
    } else if (!TruthOf(value->constant)) {
      plan.Error(node.site, absl::StrCat(InputOf(plan, step, port),
                                         " must be true or false, not ",
                                         DescribeConstant(value->constant)));
    }
  }
}

// Returns the text of its "did you mean" notes, so that the caller does not
// also report those inputs as missing.
std::string ReportUnknownArguments(const PipelinePlan& plan, StepId step) {
  const Node& node = *plan.steps[step].node;
  std::string suggestions;
  for (const std::string& name : node.unknown_arguments) {
    std::vector<std::string> names;
    for (const Port& port : node.component->inputs) names.push_back(port.name);
    const std::string way_out = DidYouMean(name, names);
    plan.Error(node.site, absl::StrCat(plan.Describe(step), " has no input ",
                                       Quoted(name)))
        .AddNote(way_out);
    if (way_out.starts_with("did you mean")) suggestions += way_out;
  }
  return suggestions;
}

void CheckStep(const PipelinePlan& plan, StepId step) {
  const Node& node = *plan.steps[step].node;
  const Component& component = *node.component;
  const std::string suggestions = ReportUnknownArguments(plan, step);
  for (const InputId input : InputIds(component)) {
    const Port& port = PortAt(component, input);
    const ExprPtr& value = node.arguments[input];
    if (value != nullptr && value->kind != Expr::Kind::kAbsent) {
      CheckArgument(plan, step, port, *value);
    } else if (port.default_value) {
      if (node.kind == Node::Kind::kTask) CheckDefault(plan, step, port);
    } else if (!port.optional && port.type.kind != Type::Kind::kFinalStatus &&
               port.type.kind != Type::Kind::kTaskConfig &&
               !absl::StrContains(suggestions, Quoted(port.name))) {
      plan.Error(node.site, InputOf(plan, step, port) + " is not given");
    }
  }
  if (plan.steps[step].is_container()) {
    CheckTests(plan, step, component.implementation->container.command);
    CheckTests(plan, step, component.implementation->container.args);
  }
}

}  // namespace

void CheckArguments(PipelinePlan& plan) {
  for (const StepId id : plan.graph.nodes.ids()) {
    if (plan.graph.nodes[id].component) CheckStep(plan, id);
  }
}

}  // namespace penstock::internal
