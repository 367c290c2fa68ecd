// Fits the function of trips.cc to trips.csv, with no pipeline.

#include <iostream>

#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"

using penstock::analysis::DataFile;
using penstock::analysis::Fit;
using penstock::analysis::Inputs;
using penstock::analysis::Outputs;

void Preprocess(Inputs& in, Outputs& out);

int main() {
  auto fitted = Fit(Preprocess, {DataFile("trips.csv")});
  auto status = fitted.ok() ? fitted->Save("trips.fitted") : fitted.status();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
