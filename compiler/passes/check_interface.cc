#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <unordered_map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/constants.h"
#include "re2/re2.h"

namespace penstock::internal {
namespace {

class PortNames {
 public:
  PortNames(const PipelinePlan& plan, const char* what)
      : plan_(plan), what_(what) {}

  void Check(const std::string& name, Site site) {
    static const LazyRE2 kName = {"[A-Za-z][A-Za-z0-9 _-]*"};
    // A component's ports are named by its spec, and checked when it loads.
    if (!plan_.graph.is_component && !RE2::FullMatch(name, *kName)) {
      plan_.Error(site, absl::StrCat("bad ", what_, " name ", Quoted(name)))
          .AddNote(
              "a name starts with a letter, and has only letters, digits, "
              "spaces, '_' and '-'");
    }
    if (const auto [first, is_new] = sites_.emplace(name, site); !is_new) {
      plan_
          .Error(site,
                 absl::StrCat("there is already an ", what_, " ", Quoted(name)))
          .AddNote(plan_.Locate(first->second), "the first is here");
    }
  }

 private:
  const PipelinePlan& plan_;
  const char* what_;
  std::unordered_map<std::string, Site> sites_;
};

void CheckInput(const PipelinePlan& plan, const Port& port, Site site) {
  const std::string input = "input " + Quoted(port.name);
  CheckUtf8(plan, "the description of " + input, port.description, site);
  if (port.default_value) CheckConstant(plan, *port.default_value, site);
  for (const Json& choice : port.choices) CheckConstant(plan, choice, site);
  if (port.default_value && !port.choices.empty() &&
      std::ranges::count(port.choices, *port.default_value) == 0) {
    plan.Error(site, absl::StrCat("the default of ", input,
                                  " is not among its choices"));
  }
  if (plan.graph.is_component) return;
  if (port.type.kind == Type::Kind::kArtifact && port.optional) {
    plan.Error(site, input + " is an artifact, which a run cannot leave out")
        .AddNote("take its URI with the default \"\", and Import it in an If");
  } else if (port.type.kind == Type::Kind::kArtifactList) {
    plan.Error(site, input + " is a list of artifacts, which a run cannot give")
        .AddNote("take a list of URIs, and Import each in a ParallelFor");
  } else if (port.type.kind == Type::Kind::kJson ||
             (!port.type.is_parameter() && !port.type.is_artifact())) {
    plan.Error(site, absl::StrCat(input, " has the type ", port.type.ToString(),
                                  ", which a run cannot give"));
  }
}

void CheckConfig(const PipelinePlan& plan) {
  const PipelineConfig& config = plan.graph.config;
  const Site site = plan.graph.config_site.value_or(plan.graph.site);
  for (const auto& [name, time] : {std::pair{"deadline", config.deadline},
                                   {"ttl", config.ttl},
                                   {"ttl_on_success", config.ttl_on_success},
                                   {"ttl_on_failure", config.ttl_on_failure}}) {
    if (time.count() < 0 ||
        time.count() > std::numeric_limits<int32_t>::max()) {
      plan.Error(site,
                 absl::StrCat("'", name, "' must be from 0 to 2^31-1 seconds"));
    }
  }
  for (const auto& [name, text] :
       {std::pair{"'display_name'", &config.display_name},
        {"'description'", &config.description},
        {"'pipeline_root'", &config.pipeline_root},
        {"'shell_image'", &config.shell_image}}) {
    CheckUtf8(plan, name, *text, site);
  }
  if (config.shell_image.empty()) plan.Error(site, "'shell_image' is empty");
}

}  // namespace

void CheckInterface(PipelinePlan& plan) {
  const Graph& graph = plan.graph;
  static const LazyRE2 kPipelineName = {"[a-z0-9][a-z0-9-]{0,127}"};
  if (!RE2::FullMatch(graph.name, *kPipelineName)) {
    plan.Error(graph.site, "bad pipeline name " + Quoted(graph.name))
        .AddNote(absl::StrCat(
            "a name has up to 128 lower-case letters, digits and dashes, such "
            "as ",
            Quoted(TaskNameFor(graph.name))));
  }
  if (graph.nodes.size() == 1) {
    plan.Error(graph.site, "pipeline " + Quoted(graph.name) + " has no task");
  }

  PortNames inputs(plan, "input");
  for (const auto& [port, site] : graph.inputs) {
    inputs.Check(port->name, site);
    CheckInput(plan, *port, site);
  }
  for (const Node& node : graph.nodes) {
    const bool is_pipeline = node.kind == Node::Kind::kRoot ||
                             (node.component != nullptr &&
                              node.component->implementation == nullptr);
    if (!is_pipeline) continue;
    PortNames outputs(plan, "output");
    for (const Returned& result : node.results) {
      outputs.Check(result.name, result.site);
      CheckUtf8(plan, "the description of output " + Quoted(result.name),
                result.description, result.site);
    }
  }
  CheckConfig(plan);
}

}  // namespace penstock::internal
