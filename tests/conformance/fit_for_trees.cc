// fit_for_trees TRIPS FITTED: saves a transform that prepares taxi trips for a
// model of trees, and splits them by their time.

#include <iostream>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis {
namespace {

void Preprocess(Inputs& in, Outputs& out) {
  const auto fare = in.Number("fare");
  out.DropRows(IsNull(in.Number("tips")) || fare <= 0);
  out.SplitRows(in.Text("trip_start_timestamp"),
                {{"train", 0.8}, {"test", 0.2}});
  out.Add("fare", ZScore(fare));
  out.Add("miles[<1]", in.Number("trip_miles") < 1);
  out.Add("latitude", in.Number("pickup_latitude"));
  out.Add("hour", in.Integer("trip_start_hour"));
  out.Add("payment", OneHot(VocabularyId(in.Text("payment_type"))));
  out.Add("label", in.Number("tips") > fare * 0.2);
}

}  // namespace
}  // namespace penstock::analysis

int main(int argc, char** argv) {
  namespace analysis = penstock::analysis;
  if (argc != 3) return 2;
  const auto fitted =
      analysis::Fit(analysis::Preprocess, {analysis::DataFile(argv[1])});
  const absl::Status status =
      fitted.ok() ? fitted->Save(argv[2]) : fitted.status();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
