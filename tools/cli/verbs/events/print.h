// The forms in which `penstock events` prints scalars.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_EVENTS_PRINT_H_
#define PENSTOCK_TOOLS_CLI_VERBS_EVENTS_PRINT_H_

#include <ostream>
#include <string>
#include <vector>

#include "penstock/runtime/tensorboard/curves.h"
#include "penstock/runtime/tensorboard/value.h"
#include "penstock/tools/cli/verbs/events/trials.h"

namespace penstock::cli {

enum class RowFormat { kCsv, kJsonArray, kJsonLines };

// Prints a line for each scalar as it comes. `out` must outlive it.
class RowPrinter {
 public:
  RowPrinter(std::ostream& out, RowFormat format);

  void Print(const tensorboard::Value& scalar);
  void Finish();

 private:
  std::ostream& out_;
  const RowFormat format_;
  bool empty_ = true;
  std::string line_;
};

// A table with a row and a small drawing for each curve.
std::string SummaryTable(const std::vector<tensorboard::Curve>& curves);

// These give each run's hyperparameters beside its final metrics. The columns
// are those of all runs together.
std::string TrialsTable(const std::vector<TrialRow>& trials);
std::string TrialsCsv(const std::vector<TrialRow>& trials);
std::string TrialsJson(const std::vector<TrialRow>& trials);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_EVENTS_PRINT_H_
