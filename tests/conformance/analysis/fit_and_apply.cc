#include <string>

#include "penstock/sdk/pipeline.h"
#include "tests/conformance/analysis/statistics.h"

void FitAndApply(penstock::Pipeline& p) {
  auto data = p.Input<penstock::Dataset>("data");
  auto columns = p.Input<std::string>("columns");
  auto separator = p.Input<std::string>("separator", "");
  auto fitted =
      p.Add(AnalyzeStatistics{
                .data = data, .setting = columns, .separator = separator})
          .fitted();
  auto applied = p.Add(TransformStatistics{
      .fitted = fitted, .data = data, .separator = separator});
  p.Output("fitted", fitted);
  p.Output("transformed", applied.data());
  p.Output("rows", applied.rows());
}

PENSTOCK_PIPELINE("fit-and-apply", FitAndApply);
