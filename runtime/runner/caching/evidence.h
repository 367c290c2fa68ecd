// All that is stored with a result to decide later whether it still holds.
// tests/formats/README.md has the layout.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_EVIDENCE_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_EVIDENCE_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/runtime/runner/observing/footprint.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

struct Evidence {
  // These are the parts of the key, to say what has changed.
  std::map<std::string, std::string> parts;
  std::string variables;
  // The paths of its facts are as Anchors::Store() gives them.
  Footprint footprint;
  // Where the task ran.
  std::string working_directory;
  // If its outputs hold paths, they are right only in that working directory,
  // or only for this digest of the root and the inputs' paths.
  bool names_working_directory = false;
  std::string named_paths;
};

// Returns pieces, of which similar tasks share most.
std::vector<std::string> PackEvidence(Evidence evidence);

// Returns nothing if the pieces are damaged.
std::optional<Evidence> UnpackEvidence(const std::vector<std::string>& pieces);

// Writes paths in a form that means the same in a later run. A stored path is
// absolute, or is one of these, a slash and a relative path:
//
//   c    the working directory
//   r    the root
//   w    the run's workspace
//   i2   the folder of the task that made the third input artifact
class Anchors {
 public:
  // `real_root` is the root with no links in it. `run` must outlive this
  // object.
  Anchors(const RunContext& run, std::string real_root, const Ports& inputs);

  std::string Store(const Fact& fact) const;

  // Returns the paths that a stored fact is about now. There are two if the
  // project has moved and the task may still use the old place. There are none
  // if the fact belongs to an input that the task no longer has.
  std::vector<std::string> Load(const Fact& fact,
                                const std::string& old_working_directory) const;

 private:
  std::string Real(std::string_view path) const;

  const RunContext& run_;
  const std::string real_root_;
  const std::string workspace_;
  // It has "" for an input that no task made.
  std::vector<std::string> input_folders_;
  std::map<std::string, size_t, std::less<>> input_numbers_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_EVIDENCE_H_
