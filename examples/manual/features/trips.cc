// The features of a trip.

#include "penstock/components/analysis/function.h"
#include "penstock/runtime/analysis/analysis.h"

using penstock::analysis::Inputs;
using penstock::analysis::Outputs;

void Preprocess(Inputs& in, Outputs& out) {
  out.Add("km_scaled", ZScore(in.Number("km")));
  out.Add("city_id", VocabularyId(in.Text("city")));
}
PENSTOCK_ANALYSIS(Preprocess);
