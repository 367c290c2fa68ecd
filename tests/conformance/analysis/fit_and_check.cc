#include "penstock/components/analysis/validate.h"
#include "penstock/sdk/pipeline.h"
#include "tests/conformance/analysis/every_column.h"

void FitAndCheck(penstock::Pipeline& p) {
  auto train = p.Input<penstock::Dataset>("train");
  auto today = p.Input<penstock::Dataset>("today");
  auto fitted = p.Add(AnalyzeEveryColumn{.data = train}).fitted();
  auto check = p.Add(penstock::ValidateData{.fitted = fitted, .data = today});
  p.If(check.passed(),
       [&] { p.Add(TransformEveryColumn{.fitted = fitted, .data = today}); });
  p.Output("fitted", fitted);
  p.Output("summary", check.summary());
  p.Output("page", check.page());
}

PENSTOCK_PIPELINE("fit-and-check", FitAndCheck);
