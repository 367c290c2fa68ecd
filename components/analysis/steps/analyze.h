// What the programs of every penstock_analysis rule do, compiled once.

#ifndef PENSTOCK_COMPONENTS_ANALYSIS_STEPS_ANALYZE_H_
#define PENSTOCK_COMPONENTS_ANALYSIS_STEPS_ANALYZE_H_

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/plan.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/runtime/component/ports.h"

namespace penstock::analysis::internal {

inline bool Adapts(UserFunction function) {
  return std::holds_alternative<AdaptiveFunction>(function);
}

absl::StatusOr<Plan> PlanFor(UserFunction function, const Context& context);
// Only an adaptive function makes it read the datasets.
absl::StatusOr<Plan> PlanFor(UserFunction function,
                             const std::vector<Dataset>& datasets,
                             const std::string& setting);

// Logs a finished scan to standard error.
void Log(const Progress& progress);
// Logs its warnings and saves it.
absl::Status Publish(const FittedTransform& fitted, const std::string& path);

// The inputs of analyze.yaml.in.
struct AnalyzeInputs {
  template <typename Args>
  static AnalyzeInputs Of(const Args& in) {
    return {in.data, in.parts, in.setting, Reading::Of(in), in.cache};
  }

  std::optional<InputArtifact> data;
  std::optional<std::vector<InputArtifact>> parts;
  std::string setting;
  Reading reading;
  std::string cache;
};

// Logs the plan, each finished scan and the warnings to standard error.
absl::Status Analyze(UserFunction function, const AnalyzeInputs& in,
                     OutputArtifact& fitted);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_COMPONENTS_ANALYSIS_STEPS_ANALYZE_H_
