#include "penstock/tools/cli/verbs/cluster/imports.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/values.h"

namespace penstock::cli {
namespace {

using ml_pipelines::ComponentSpec;
using ml_pipelines::PipelineTaskSpec;
using nlohmann::json;
using Imports = std::map<std::string, UriOrigins>;
using Kind = UriOrigin::Kind;

UriOrigin ConstantOrigin(const json& value) {
  // A placeholder gets its text on the cluster.
  const bool is_plain =
      value.is_string() && !absl::StrContains(value.get<std::string>(), "{{");
  return is_plain ? UriOrigin{Kind::kConstant, value} : UriOrigin{};
}

// Returns the origins that stand for `value`, or with kItems for its items.
std::vector<UriOrigin> ConstantOrigins(Kind kind, const json& value) {
  if (kind == Kind::kInput) return {ConstantOrigin(value)};
  if (!value.is_array()) return {UriOrigin{}};
  std::vector<UriOrigin> origins;
  for (const json& item : value) origins.push_back(ConstantOrigin(item));
  return origins;
}

// Follows an origin in an input of `task` out to `dag`, which holds the task.
// Items stay what they are when a connector numbers them.
std::vector<UriOrigin> PassedBy(const ml_pipelines::DagSpec& dag,
                                const PipelineTaskSpec& task,
                                const ComponentSpec& callee,
                                const UriOrigin& origin) {
  const auto passed = task.inputs().parameters().find(origin.text);
  if (passed == task.inputs().parameters().end()) {
    const auto& inputs = callee.input_definitions().parameters();
    const auto input = inputs.find(origin.text);
    if (input == inputs.end()) return {UriOrigin{}};
    return ConstantOrigins(origin.kind,
                           ir::ToJson(input->second.default_value()));
  }
  const auto& source = passed->second;
  if (!source.parameter_expression_selector().empty() &&
      !ir::IsNumberedItem(source.component_input_parameter())) {
    return {UriOrigin{}};
  }
  if (const std::string& producer =
          source.task_output_parameter().producer_task();
      producer.starts_with(ir::ConnectorName(ir::Connector::kNumberItems))) {
    return PassedBy(dag, dag.tasks().at(producer), ComponentSpec(),
                    {origin.kind, "input"});
  }
  if (source.has_component_input_parameter()) {
    return {{origin.kind, source.component_input_parameter()}};
  }
  return ConstantOrigins(origin.kind, ir::ToJson(source.runtime_value()));
}

// Works from the importers up to the root, and looks at each component once.
class ImportFinder {
 public:
  explicit ImportFinder(const ir::Document& document) : document_(document) {}

  // In the result, an origin in an input names an input of `component`.
  const Imports& Of(const ComponentSpec& component) {
    const auto [entry, is_new] = known_.try_emplace(&component);
    Imports& imports = entry->second;
    if (!is_new) return imports;
    for (const auto& [key, task] : component.dag().tasks()) {
      AddTask(component.dag(), task, imports);
    }
    if (!component.has_executor_label()) return imports;
    const auto& executor =
        document_.deployment.executors().at(component.executor_label());
    if (!executor.has_importer()) return imports;
    const auto& uri = executor.importer().artifact_uri();
    imports[component.executor_label()] = {
        {uri.has_runtime_parameter()
             ? UriOrigin{Kind::kInput, uri.runtime_parameter()}
             : ConstantOrigin(ir::ToJson(uri)),
         false}};
    return imports;
  }

 private:
  void AddTask(const ml_pipelines::DagSpec& dag, const PipelineTaskSpec& task,
               Imports& imports) {
    const ComponentSpec& callee =
        document_.spec.components().at(task.component_ref().name());
    const auto& loop = task.parameter_iterator();
    // A hidden loop over a literal is a wrapper, which runs once.
    const bool is_loop =
        task.iterator_case() != PipelineTaskSpec::ITERATOR_NOT_SET &&
        !(ir::IsHiddenTask(task.task_info().name()) && loop.items().has_raw());
    for (const auto& [label, origins] : Of(callee)) {
      for (const auto& [inner, repeats] : origins) {
        const bool is_item =
            is_loop && inner.is_input() && inner.text == loop.item_input();
        std::vector<UriOrigin> outer = {inner};
        if (is_item && inner.kind == Kind::kItems) {
          outer = {UriOrigin{}};
        } else if (is_item && loop.items().has_raw()) {
          outer = ConstantOrigins(
              Kind::kItems, json::parse(loop.items().raw(), nullptr, false));
        } else if (is_item) {
          outer = PassedBy(dag, task, callee,
                           {Kind::kItems, loop.items().input_parameter()});
        } else if (inner.is_input()) {
          outer = PassedBy(dag, task, callee, inner);
        }
        for (UriOrigin& origin : outer) {
          const auto [entry, is_first] =
              imports[label].try_emplace(std::move(origin));
          entry->second = !is_first || repeats || (is_loop && !is_item);
        }
      }
    }
  }

  const ir::Document& document_;
  std::map<const ComponentSpec*, Imports> known_;
};

}  // namespace

Imports FindImports(const ir::Document& document) {
  return ImportFinder(document).Of(document.spec.root());
}

json InputValues(const ir::Document& document,
                 const std::map<std::string, std::string>& given) {
  json values = json::object();
  for (const auto& [name, input] :
       document.spec.root().input_definitions().parameters()) {
    if (const auto text = given.find(name); text != given.end()) {
      values[name] = json::parse(text->second);
    } else if (input.has_default_value()) {
      values[name] = ir::ToJson(input.default_value());
    }
  }
  return values;
}

std::vector<json*> ValuesOf(const UriOrigin& origin, json& inputs) {
  if (!origin.is_input() || !inputs.contains(origin.text)) return {};
  json& value = inputs[origin.text];
  if (origin.kind == Kind::kInput) return {&value};
  std::vector<json*> items;
  if (!value.is_array()) return items;
  for (json& item : value) items.push_back(&item);
  return items;
}

std::string LocalPathOf(const std::string& uri) {
  std::string_view path = uri;
  if (absl::ConsumePrefix(&path, "file://")) return std::string(path);
  return absl::StrContains(uri, "://") ? "" : uri;
}

}  // namespace penstock::cli
