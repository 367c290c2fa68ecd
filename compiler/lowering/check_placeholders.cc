#include "penstock/compiler/lowering/check_placeholders.h"

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/compiler/plan/constants.h"

namespace penstock::internal {
namespace {

// In each method, `what` names the text for a message, such as "the image".
class PlaceholderChecker {
 public:
  PlaceholderChecker(const PipelinePlan& plan, StepId step,
                     const ml_pipelines::ComponentSpec& component)
      : plan_(plan), step_(step), component_(component) {}

  void Element(const std::string& element) const {
    CheckUtf8(plan_, "the command", element, site());
    if (!absl::StrContains(element, '{')) return;
    const absl::StatusOr<ir::Placeholder> parsed = ir::ParseElement(element);
    if (parsed.ok()) {
      Check("the command", *parsed);
    } else {
      plan_.Error(site(),
                  absl::StrCat("in the command of ", plan_.Describe(step_),
                               ", ", parsed.status().message()));
    }
  }

  void Text(std::string_view what, std::string_view text) const {
    if (!absl::StrContains(text, "{{$")) return;
    for (const ir::Placeholder& part : ir::ParseText(text)) Check(what, part);
  }

  void Constant(std::string_view what, const Json& constant) const {
    if (constant.kind() == Json::Kind::kString) {
      Text(what, constant.string());
    } else if (constant.kind() == Json::Kind::kList) {
      for (const Json& item : constant.list()) Constant(what, item);
    } else if (constant.kind() == Json::Kind::kDict) {
      for (const auto& [key, field] : constant.dict()) Constant(what, field);
    }
  }

 private:
  void Check(std::string_view what, const ir::Placeholder& placeholder) const {
    for (const auto& item : placeholder.items) Check(what, item);
    for (const auto& item : placeholder.else_items) Check(what, item);
    const std::optional<ir::PortSort> sort = ir::PortSortOf(placeholder);
    if (!sort) return;
    const auto declares = [&](const auto& ports) {
      return sort->is_artifact ? ports.artifacts().contains(placeholder.name)
                               : ports.parameters().contains(placeholder.name);
    };
    if (sort->is_input ? declares(component_.input_definitions())
                       : declares(component_.output_definitions())) {
      return;
    }
    plan_.Error(
        site(),
        absl::StrCat(what, " has a placeholder for ", Quoted(placeholder.name),
                     ", but ", plan_.Describe(step_), " has no such ",
                     sort->is_input ? "input " : "output ",
                     sort->is_artifact ? "artifact" : "parameter"));
  }

  Site site() const { return plan_.steps[step_].site; }

  const PipelinePlan& plan_;
  const StepId step_;
  const ml_pipelines::ComponentSpec& component_;
};

}  // namespace

void CheckPlaceholders(const PipelinePlan& plan, StepId id, const Leaf& leaf) {
  const PlaceholderChecker check(plan, id, leaf.component);
  const PlanStep& step = plan.steps[id];
  if (step.kind == Node::Kind::kImporter) {
    if (step.node == nullptr) return;
    check.Constant("the URI", step.node->sole_argument()->constant);
    check.Constant("the metadata", step.node->import_options->metadata);
    return;
  }
  const auto& container = leaf.executor.container();
  CheckUtf8(plan, "the image", container.image(), step.site);
  check.Text("the image", container.image());
  for (const std::string& word : container.command()) check.Element(word);
  for (const std::string& word : container.args()) check.Element(word);
  // The other resources are numbers, which CheckSettings has checked.
  check.Text("the accelerator's type",
             container.resources().accelerator().resource_type());
}

void CheckDefaultPlaceholders(const PipelinePlan& plan, StepId id,
                              const ml_pipelines::ComponentSpec& component) {
  const PlanStep& step = plan.steps[id];
  if (step.node == nullptr) return;
  const PlaceholderChecker check(plan, id, component);
  for (const InputId input : InputIds(*step.component)) {
    const Port& port = PortAt(*step.component, input);
    if (!port.default_value || step.node->arguments[input] != nullptr) continue;
    // A default that is only read as a file goes to an adapter, as plain text.
    if (!step.inputs.contains(port.key)) continue;
    check.Constant("a default", *port.default_value);
  }
}

}  // namespace penstock::internal
