// Compiles a pipeline, and runs its IR with stubs in the place of components.

#ifndef PENSTOCK_TOOLS_TESTING_INTERNAL_STUBBED_RUN_H_
#define PENSTOCK_TOOLS_TESTING_INTERNAL_STUBBED_RUN_H_

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/sdk/pipeline.h"
#include "penstock/tools/testing/stub_call.h"

namespace penstock::internal {

struct StubbedRun {
  struct Call {
    std::string path;
    // The component that the stub was given for, which decides the type of
    // `args`.
    const Component* component = nullptr;
    std::shared_ptr<const void> args;
  };

  StubbedRun() = default;
  StubbedRun(const StubbedRun&) = delete;
  StubbedRun& operator=(const StubbedRun&) = delete;
  // Deletes `folder`.
  ~StubbedRun();

  runner::RunResult result;
  std::vector<Call> calls;
  // The first few calls in words, for failure messages.
  std::vector<std::string> first_calls;
  // Faults of the test itself, as opposed to failures of the pipeline.
  std::set<std::string> mistakes;
  std::string folder;
};

// Fails if the run cannot start. Its files go in a new folder in `temporary`.
// Of several stubs for one component, the last counts.
absl::Status RunWithStubs(const Pipeline& pipeline, const Dict& inputs,
                          const std::vector<Stub>& stubs,
                          const std::string& temporary, StubbedRun& run);

}  // namespace penstock::internal

#endif  // PENSTOCK_TOOLS_TESTING_INTERNAL_STUBBED_RUN_H_
