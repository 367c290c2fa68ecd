#include "penstock/components/analysis/internal/analyze.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/diagnostics/status_macros.h"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/internal/files.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/plan.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/runtime/component/ports.h"

namespace penstock::analysis::internal {
namespace {

// An empty column of a CSV file counts as one of numbers. If it had values
// that the wider type cannot hold, reading them fails.
bool Covers(Type wide, Type narrow) {
  return wide == narrow ||
         (narrow == Type{Kind::kNumber} && wide != Type{Kind::kInteger}) ||
         (wide == Type{Kind::kText} && !narrow.list) ||
         (wide == Type{Kind::kNumber, narrow.list} &&
          narrow.kind == Kind::kInteger);
}

absl::StatusOr<std::vector<Field>> CommonColumns(
    const std::vector<Dataset>& datasets) {
  if (datasets.empty()) {
    return absl::InvalidArgumentError(
        "the function adapts to a table's columns, so it needs data");
  }
  PENSTOCK_ASSIGN_OR_RETURN(auto columns, ColumnsOf(datasets.front()));
  for (auto dataset = datasets.begin() + 1; dataset != datasets.end();
       ++dataset) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto others, ColumnsOf(*dataset));
    for (Field& column : columns) {
      const auto other = std::ranges::find(others, column.name, &Field::name);
      if (other == others.end() || Covers(column.type, other->type)) continue;
      if (!Covers(other->type, column.type)) {
        return absl::InvalidArgumentError(
            absl::StrCat(dataset->name(), ": the column '", column.name,
                         "' has the type ", ToString(other->type),
                         ", but in earlier files ", ToString(column.type)));
      }
      column = *other;
    }
  }
  return columns;
}

void Log(const Progress& progress) {
  if (!progress.done) return;
  std::cerr << "phase " << progress.phase << ": " << progress.dataset << ": "
            << (progress.cached ? "cached"
                                : absl::StrCat(progress.rows, " rows"))
            << '\n';
}

}  // namespace

absl::StatusOr<Plan> PlanFor(UserFunction function,
                             const std::vector<Dataset>& datasets,
                             const std::string& setting) {
  if (const auto* plain = std::get_if<PlainFunction>(&function)) {
    if (setting.empty()) return Plan::Of(*plain);
    return absl::InvalidArgumentError(
        "'setting' is given, but the function takes no Context");
  }
  PENSTOCK_ASSIGN_OR_RETURN(auto columns, CommonColumns(datasets));
  const Context context = {std::move(columns), setting};
  absl::Status status;
  absl::StatusOr<Plan> plan = Plan::Of([&](Inputs& in, Outputs& out) {
    status = std::get<AdaptiveFunction>(function)(context, in, out);
  });
  if (!status.ok()) return status;
  return plan;
}

absl::Status Analyze(UserFunction function, const AnalyzeInputs& in,
                     OutputArtifact& fitted) {
  std::vector<InputArtifact> artifacts =
      in.parts.value_or(std::vector<InputArtifact>());
  if (in.data) artifacts.insert(artifacts.begin(), *in.data);
  if (artifacts.empty()) {
    return absl::InvalidArgumentError(
        "there is nothing to analyze; give 'data' or 'parts'");
  }
  std::vector<Dataset> datasets;
  for (const InputArtifact& artifact : artifacts) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto files,
                              DatasetsOf(artifact, in.reading));
    datasets.insert(datasets.end(), files.begin(), files.end());
  }

  PENSTOCK_ASSIGN_OR_RETURN(const Plan plan,
                            PlanFor(function, datasets, in.setting));
  std::cerr << plan.ToText();
  PENSTOCK_ASSIGN_OR_RETURN(
      const FittedTransform result,
      Fit(plan, datasets, {.cache = in.cache, .progress = Log}));
  for (const std::string& warning : result.warnings())
    std::cerr << "warning: " << warning << '\n';
  return result.Save(fitted.path);
}

}  // namespace penstock::analysis::internal
