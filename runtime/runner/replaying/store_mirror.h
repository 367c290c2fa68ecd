// Copies parts of a store's runs to a scratch folder, for a task that is given
// their paths as text and could write to them.
//
// With the root /a and the scratch folder /s, the parameter
// "--out=/a/runs/RUN/workspace/x" becomes "--out=/s/runs/RUN/workspace/x", and
// that run's workspace is copied.

#ifndef PENSTOCK_RUNTIME_RUNNER_REPLAYING_STORE_MIRROR_H_
#define PENSTOCK_RUNTIME_RUNNER_REPLAYING_STORE_MIRROR_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"

namespace penstock::runner::internal {

class StoreMirror {
 public:
  StoreMirror(const std::string& root, const std::string& scratch);

  // Changes the parameters and the artifacts' metadata, and makes the copies.
  absl::Status Redirect(Ports& inputs);

  // Copies a path such as "RUN/workspace", unless it is missing or has been
  // copied. A link is replaced by what it leads to, so no write passes through.
  absl::Status Copy(const std::string& part);

 private:
  absl::Status RedirectValue(nlohmann::json& value);
  absl::Status RedirectText(std::string& text);

  // These end in a slash. The store's folder of runs has a second spelling,
  // without links.
  std::vector<std::string> originals_;
  std::string copies_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_REPLAYING_STORE_MIRROR_H_
