// fit TABLE FITTED scales the column x to [0, 1].

#include <iostream>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"

namespace analysis = penstock::analysis;

void Preprocess(analysis::Inputs& in, analysis::Outputs& out) {
  const auto shifted = in.Number("x") - Min(in.Number("x"));
  out.Add("scaled", shifted / Max(shifted));
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto fitted = analysis::Fit(Preprocess, {analysis::DataFile(argv[1])});
  const absl::Status status =
      fitted.ok() ? fitted->Save(argv[2]) : fitted.status();
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
