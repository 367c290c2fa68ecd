#include "penstock/components/analysis/steps/analyze.h"

#include <iostream>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/formats/widening.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/plan.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::At;

}  // namespace

void Log(const Progress& progress) {
  if (!progress.done) return;
  std::cerr << "phase " << progress.phase << ": " << progress.dataset << ": "
            << (progress.cached ? "cached"
                                : absl::StrCat(progress.rows, " rows"))
            << '\n';
}

absl::StatusOr<Plan> PlanFor(UserFunction function, const Context& context) {
  if (const auto* plain = std::get_if<PlainFunction>(&function)) {
    if (context.setting.empty()) return Plan::Of(*plain);
    return absl::InvalidArgumentError(
        "'setting' is given, but the function takes no Context");
  }
  absl::Status status;
  absl::StatusOr<Plan> plan = Plan::Of([&](Inputs& in, Outputs& out) {
    status = std::get<AdaptiveFunction>(function)(context, in, out);
  });
  if (!status.ok()) return status;
  return plan;
}

absl::StatusOr<Plan> PlanFor(UserFunction function,
                             const std::vector<Dataset>& datasets,
                             const std::string& setting) {
  Context context = {.setting = setting};
  if (!Adapts(function)) return PlanFor(function, context);
  if (datasets.empty()) {
    return absl::InvalidArgumentError(
        "the function adapts to a table's columns, so it needs data");
  }
  for (const Dataset& dataset : datasets) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto columns, ColumnsOf(dataset));
    if (&dataset == &datasets.front()) context.columns = columns;
    PENSTOCK_RETURN_IF_ERROR(
        At(dataset.name(), Widen(context.columns, columns)));
  }
  return PlanFor(function, context);
}

absl::Status Publish(const FittedTransform& fitted, const std::string& path) {
  for (const std::string& warning : fitted.warnings())
    std::cerr << "warning: " << warning << '\n';
  return fitted.Save(path);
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
  return Publish(result, fitted.path);
}

}  // namespace penstock::analysis::internal
