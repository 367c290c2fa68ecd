// Fits the function of trips.cc to trips.csv, with no pipeline.

#include <iostream>

#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"

using namespace penstock::analysis;

void Preprocess(Inputs& in, Outputs& out);

int main() {
  auto fitted = Fit(Preprocess, {DataFile("trips.csv")});
  auto status = fitted.ok() ? fitted->Save("trips.fitted") : fitted.status();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
