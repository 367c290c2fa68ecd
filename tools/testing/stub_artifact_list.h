// The type by which a stub fills in an output that is a list of artifacts.

#ifndef PENSTOCK_TOOLS_TESTING_STUB_ARTIFACT_LIST_H_
#define PENSTOCK_TOOLS_TESTING_STUB_ARTIFACT_LIST_H_

#include <deque>
#include <string>

#include "penstock/runtime/component/ports.h"

namespace penstock {
namespace internal {
class StubCall;
}  // namespace internal

// An output that is a list of artifacts, for a stub to fill. It starts empty.
class StubArtifactList {
 public:
  // Appends an artifact with a path of its own. The reference is valid until
  // the stub returns.
  OutputArtifact& Add() {
    const std::string path = stem_ + "." + std::to_string(items_.size());
    items_.push_back({path, path, {}});
    return items_.back();
  }

 private:
  friend class internal::StubCall;

  std::string stem_;
  std::deque<OutputArtifact> items_;
};

}  // namespace penstock

#endif  // PENSTOCK_TOOLS_TESTING_STUB_ARTIFACT_LIST_H_
