// Finds out which version of its sources a run starts from.

#ifndef PENSTOCK_RUNTIME_RUNNER_PROVENANCE_GIT_H_
#define PENSTOCK_RUNTIME_RUNNER_PROVENANCE_GIT_H_

#include <optional>
#include <string>

#include "penstock/runtime/runner/store.h"

namespace penstock::runner::internal {

// Asks `git` about the checkout that holds the absolute path `folder`, and
// changes nothing in it. Returns nothing if there is no checkout, no commit or
// no `git`. Outside a checkout it starts no process.
std::optional<GitState> ReadGit(const std::string& folder);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_PROVENANCE_GIT_H_
