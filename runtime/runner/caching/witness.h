// Records the evidence for a result, and later checks it against the files.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_WITNESS_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_WITNESS_H_

#include <map>
#include <string>
#include <utility>

#include "penstock/runtime/runner/caching/cache.h"
#include "penstock/runtime/runner/caching/evidence.h"
#include "penstock/runtime/runner/observing/code_versions.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// Thread-safe.
class Witness {
 public:
  // A task that looks for a result.
  struct Inquiry {
    const Ports& inputs;
    const Fingerprint& fingerprint;
    // Whether the user wants it reused even if it was not seen to be safe.
    bool reuse_is_asked = false;
    Digests::GiveUp give_up;
    // The states that were found so far, since its candidates share most facts.
    std::map<std::pair<Fact::Aspect, std::string>, std::string> states;
  };

  // The arguments must outlive it.
  Witness(const RunContext& run, Digests& digests, CodeVersions& versions);

  // Call this for a task that has just succeeded.
  Evidence Record(const Launch& launch, const Fingerprint& fingerprint,
                  Footprint footprint) const;

  // Returns why the result cannot stand in for the task, or "" if it can.
  std::string Flaw(const Evidence& evidence, Inquiry& inquiry) const;

 private:
  absl::Status CheckInputs(const Fingerprint& fingerprint,
                           const Digests::GiveUp& give_up) const;
  absl::Status AddOutputs(const Launch& launch, TextSearch& search,
                          const Digests::GiveUp& give_up,
                          std::vector<Fact>& facts) const;
  std::string NamedPaths(const Fingerprint& fingerprint) const;
  std::string DescribeFact(const Fact& fact, const std::string& path,
                           const std::string& state) const;

  const RunContext& run_;
  Digests& digests_;
  CodeVersions& versions_;
  const std::string real_root_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_WITNESS_H_
