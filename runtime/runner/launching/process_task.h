// Runs the attempts of tasks that are processes of this machine.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_TASK_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_TASK_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/launching/pinned_programs.h"
#include "penstock/runtime/runner/launching/placement.h"
#include "penstock/runtime/runner/launching/python/python_environments.h"
#include "penstock/runtime/runner/observing/code_versions.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// Thread-safe. Its methods block.
class ProcessTasks {
 public:
  // The arguments must outlive it.
  ProcessTasks(const RunContext& run, const Environment& environment,
               Keepers& keepers, Digests& digests, CodeVersions& versions);

  absl::Status Pin(const std::string& program) {
    return programs_.Pin(program);
  }

  absl::StatusOr<Provenance> Identify(Launch& launch, const Placement& place);

  // Runs one attempt, whose folder has been prepared, and returns its outputs.
  // If it sets `rest`, that gives the rest of the footprint.
  absl::StatusOr<Ports> Run(const Launch& launch, const Placement& place,
                            Footprint& footprint,
                            std::function<Footprint()>& rest);

 private:
  // How a task is started.
  struct Manner {
    bool operator==(const Manner&) const = default;

    bool observed = true;
    bool with_copies = false;
  };

  // It changes `manner` if the task must be started again in another one.
  absl::Status RunObserved(const Launch& launch, const Placement& place,
                           const std::string& program,
                           std::vector<std::string> command, Manner& manner,
                           Footprint& footprint,
                           std::function<Footprint()>& rest);
  absl::Status RunCommand(const Launch& launch, const Placement& place,
                          std::string program, std::vector<std::string> command,
                          Observer* observer);

  const RunContext& run_;
  const Environment& environment_;
  Keepers& keepers_;
  Digests& digests_;
  CodeVersions& versions_;
  PinnedPrograms programs_;
  PythonEnvironments pythons_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_TASK_H_
