// Lesson 5: fits a preprocessing function to a table, and saves the transform.

#include <iostream>

#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"

namespace analysis = penstock::analysis;

void Preprocess(analysis::Inputs& in, analysis::Outputs& out) {
  out.Add("km_scaled", ZScore(in.Number("km")));
  out.Add("city_id", VocabularyId(in.Text("city")));
}

absl::Status FitAndSave(const char* table, const char* file) {
  auto fitted = analysis::Fit(Preprocess, {analysis::DataFile(table)});
  return fitted.ok() ? fitted->Save(file) : fitted.status();
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: fit TABLE FITTED\n";
    return 2;
  }
  const absl::Status status = FitAndSave(argv[1], argv[2]);
  if (!status.ok()) std::cerr << "error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
