// Fits and applies the function of trips.cc as two tasks.

#include "penstock/sdk/pipeline.h"
#include "trips.h"

void Prepare(penstock::Pipeline& p) {
  auto trips = p.Input<penstock::Dataset>("trips");
  auto fitted = p.Add(AnalyzeTrips{.data = trips}).fitted();
  auto rows = p.Add(TransformTrips{.fitted = fitted, .data = trips});
  p.Output("fitted", fitted);
  p.Output("rows", rows.data());
}
PENSTOCK_PIPELINE("prepare", Prepare);
