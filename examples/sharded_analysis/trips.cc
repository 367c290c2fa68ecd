// Features of taxi trips, in two phases.

#include "penstock/components/analysis/function.h"
#include "penstock/runtime/analysis/analysis.h"

void Preprocess(penstock::analysis::Inputs& in,
                penstock::analysis::Outputs& out) {
  const auto above_least = in.Number("fare") - Min(in.Number("fare"));
  out.Add("fare", above_least / Max(above_least));
  out.Add("company", VocabularyId(in.Text("company")));
}

PENSTOCK_ANALYSIS(Preprocess);
