#include "penstock/runtime/analysis/plan.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/runtime/analysis/fitting/tracing.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace {

void AppendPhase(const Plan& plan, const Plan::Phase& phase,
                 std::string& text) {
  for (const Field& column : phase.columns) {
    absl::StrAppend(&text, "  read     ", column.name, " (",
                    ToString(column.type), ")\n");
  }
  for (size_t table : phase.tables)
    absl::StrAppend(&text, "  table    ", plan.nodes()[table].description,
                    "\n");
  for (size_t drop : phase.drops)
    absl::StrAppend(&text, "  drop     ", plan.nodes()[drop].description, "\n");
  for (size_t analyzer : phase.analyzers)
    absl::StrAppend(&text, "  analyze  ", plan.nodes()[analyzer].description,
                    "\n");
}

std::string DotNode(std::string_view id, std::string_view label,
                    std::string_view style) {
  const std::string escaped = absl::StrReplaceAll(
      label, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}, {"\n", "\\n"}});
  return absl::StrCat("  ", id, " [label=\"", escaped, "\", ", style, "];\n");
}

}  // namespace

absl::StatusOr<Plan> Plan::Of(const Function& function) {
  Inputs in;
  Outputs out;
  function(in, out);
  PENSTOCK_ASSIGN_OR_RETURN(
      auto graph,
      internal::MakeGraph(std::move(out.columns_), std::move(out.kept_),
                          std::move(out.rows_)));
  return Plan(std::move(graph));
}

std::span<const Plan::Node> Plan::nodes() const { return graph_->described; }
std::span<const Plan::Phase> Plan::phases() const { return graph_->phases; }
const Plan::Phase& Plan::transform() const { return graph_->transform; }

std::string Plan::ToText() const {
  std::string text;
  for (size_t i = 0; i < phases().size(); ++i) {
    absl::StrAppend(&text, "phase ", i, "\n");
    AppendPhase(*this, phases()[i], text);
  }
  text += "transform\n";
  AppendPhase(*this, transform(), text);
  for (const auto& [name, node] : graph_->columns)
    absl::StrAppend(&text, "  output   ", name, " = ", Describe(*node), "\n");
  for (const auto& [name, node] : graph_->kept)
    absl::StrAppend(&text, "  keep     ", name, " = ", Describe(*node), "\n");
  return text;
}

std::string Plan::ToDot() const {
  // In the order of Node::Role.
  constexpr std::string_view kStyles[] = {"shape=cylinder", "shape=plain",
                                          "shape=ellipse",
                                          "shape=box, style=filled"};
  std::string text = "digraph plan {\n";
  absl::flat_hash_map<std::string_view, size_t> places;
  for (size_t i = 0; i < nodes().size(); ++i) {
    const Node& node = nodes()[i];
    places[graph_->nodes[i]->digest] = i;
    text +=
        DotNode(absl::StrCat("n", i),
                node.inputs.empty() ? node.description : graph_->nodes[i]->name,
                kStyles[static_cast<int>(node.role)]);
    for (size_t input : node.inputs)
      absl::StrAppend(&text, "  n", input, " -> n", i, ";\n");
  }
  for (size_t i = 0; i < phases().size(); ++i) {
    absl::StrAppend(&text, "  subgraph cluster_", i, " { label=\"phase ", i,
                    "\";");
    for (size_t analyzer : phases()[i].analyzers)
      absl::StrAppend(&text, " n", analyzer, ";");
    text += " }\n";
  }
  size_t outputs = 0;
  for (const auto* all : {&graph_->columns, &graph_->kept}) {
    for (const auto& [name, node] : *all) {
      const std::string id = absl::StrCat("out", outputs++);
      absl::StrAppend(&text, DotNode(id, name, "shape=note"), "  n",
                      places.at(node->digest), " -> ", id, ";\n");
    }
  }
  return text + "}\n";
}

}  // namespace penstock::analysis
