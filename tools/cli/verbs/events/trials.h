// The hyperparameters and final metrics of a log folder's runs.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_EVENTS_TRIALS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_EVENTS_TRIALS_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::cli {

struct FinalMetric {
  double value = 0;
  bool single_precision = false;
};

struct TrialRow {
  std::string run;
  tensorboard::DecodedHyperparameters hyperparameters;
  // The last value of each tag.
  std::map<std::string, FinalMetric, std::less<>> metrics;
};

// Gathers a row for each run from the values that a reader delivers.
class TrialCollector {
 public:
  void Add(const tensorboard::Value& value);

  // Returns the rows by name. A run without hyperparameters that lies inside
  // one with them, as Keras's "trial/validation" does, has no row of its own.
  // Its metrics go to the outer run, with names such as "validation/loss".
  std::vector<TrialRow> Rows() const;

  // Tells of the first hyperparameters that were malformed.
  const absl::Status& status() const { return status_; }

 private:
  struct Run {
    std::optional<tensorboard::DecodedHyperparameters> hyperparameters;
    std::map<std::string, FinalMetric, std::less<>> metrics;
  };

  // Returns the nearest run with hyperparameters that is `run` or holds it, or
  // `run` itself if there is none.
  std::string TrialOf(const std::string& run) const;

  std::map<std::string, Run, std::less<>> runs_;
  absl::Status status_;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_EVENTS_TRIALS_H_
