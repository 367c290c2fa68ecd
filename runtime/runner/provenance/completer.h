// Works out what the record of a run lacks: its metrics while it has not ended,
// and also its inputs if an earlier release stored it.

#ifndef PENSTOCK_RUNTIME_RUNNER_PROVENANCE_COMPLETER_H_
#define PENSTOCK_RUNTIME_RUNNER_PROVENANCE_COMPLETER_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::runner {
namespace internal {
struct Workflow;
}  // namespace internal

// Use one for many runs, since it parses each distinct IR only once.
class RunCompleter {
 public:
  // `store` must outlive it.
  explicit RunCompleter(Store& store) : store_(store) {}

  // Sets `run.inputs`. Where the run's IR cannot tell more, an input is the
  // text that the user gave.
  void AddInputs(RunInfo& run);
  // Sets `run.metrics`.
  absl::Status AddMetrics(RunInfo& run);

 private:
  // Returns null if the file is missing or damaged.
  const internal::Workflow* WorkflowOf(const std::string& ir_file);

  Store& store_;
  // The key is the digest of the IR's text.
  std::map<std::string, std::shared_ptr<const internal::Workflow>> workflows_;
};

}  // namespace penstock::runner

#endif  // PENSTOCK_RUNTIME_RUNNER_PROVENANCE_COMPLETER_H_
