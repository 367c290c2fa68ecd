// Chooses among the outputs and the rows of a fitted transform.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

absl::StatusOr<Named> FindNamed(std::span<const Named> all,
                                std::string_view what, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return *found;
  std::vector<std::string> names;
  for (const Named& named : all) names.push_back(named.name);
  const std::string hint = DidYouMean(name, names);
  return absl::InvalidArgumentError(
      absl::StrCat("the transform has no ", what, " ", Quoted(name),
                   hint.empty() ? "" : "; ", hint));
}

bool Reads(std::span<const NodePtr> roots, std::string_view input) {
  return std::ranges::any_of(InOrder(roots), [&](const NodePtr& node) {
    return node->role == Node::Role::kInput && node->name == input;
  });
}

absl::StatusOr<std::vector<Named>> ChosenColumns(const Fitted& fitted,
                                                 const Selection& selection) {
  std::vector<Named> columns;
  if (selection.only.empty()) columns = fitted.columns;
  for (const std::string& name : selection.only) {
    if (std::ranges::count(selection.only, name) > 1) {
      return absl::InvalidArgumentError(
          absl::StrCat("the output ", Quoted(name), " is chosen twice"));
    }
    PENSTOCK_ASSIGN_OR_RETURN(columns.emplace_back(),
                              FindNamed(fitted.columns, "output", name));
  }
  for (const std::string& name : selection.without) {
    PENSTOCK_RETURN_IF_ERROR(
        FindNamed(fitted.columns, "output", name).status());
    std::erase_if(columns,
                  [&](const Named& column) { return column.name == name; });
    if (columns.empty())
      return absl::InvalidArgumentError("the selection leaves no output");
  }
  return columns;
}

}  // namespace

std::vector<NodePtr> Fitted::Conditions() const {
  std::vector<NodePtr> conditions = rows.drops;
  for (const Named& part : rows.parts) {
    if (part.name == chosen_part) conditions.push_back(part.node);
  }
  return conditions;
}

std::string HowToDoWithout(const Fitted& fitted, std::string_view input) {
  std::vector<std::string> outputs;
  for (const Named& column : fitted.columns) {
    if (Reads({&column.node, 1}, input)) outputs.push_back(Quoted(column.name));
  }
  if (outputs.size() == fitted.columns.size()) return "";
  std::vector<std::string> steps;
  if (!outputs.empty()) {
    steps.push_back(absl::StrCat("leave out the output",
                                 outputs.size() > 1 ? "s " : " ",
                                 absl::StrJoin(outputs, ", "), " (--without)"));
  }
  if (Reads(fitted.rows.drops, input))
    steps.emplace_back("drop no rows (--all-rows)");
  if (!fitted.chosen_part.empty() &&
      Reads({&fitted.rows.parts[0].node, 1}, input)) {
    steps.emplace_back("choose no part (--part)");
  }
  if (steps.empty()) return "";
  return absl::StrCat("; to do without ", Quoted(input), ", ",
                      absl::StrJoin(steps, " and "),
                      "; Select() and the tasks have the same options");
}

}  // namespace internal

absl::StatusOr<FittedTransform> FittedTransform::Select(
    const Selection& selection) const {
  internal::Fitted selected = *fitted_;
  PENSTOCK_ASSIGN_OR_RETURN(selected.columns,
                            internal::ChosenColumns(*fitted_, selection));
  if (selection.all_rows) selected.rows.drops.clear();
  if (!selection.part.empty()) {
    PENSTOCK_RETURN_IF_ERROR(
        internal::FindNamed(fitted_->rows.parts, "part", selection.part)
            .status());
    selected.chosen_part = selection.part;
  }
  return Complete(std::move(selected));
}

std::vector<std::string> FittedTransform::parts() const {
  std::vector<std::string> names;
  for (const internal::Named& part : fitted_->rows.parts)
    names.push_back(part.name);
  return names;
}

}  // namespace penstock::analysis
