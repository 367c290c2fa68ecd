// What the verbs under `runs` say about a kept run, in JSON and in words.

#ifndef PENSTOCK_TOOLS_HISTORY_RUN_JSON_H_
#define PENSTOCK_TOOLS_HISTORY_RUN_JSON_H_

#include <span>
#include <string>

#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::history {

// Returns the start of the hash, with a star if there were uncommitted changes.
std::string CommitText(const runner::GitState& git);

// Returns an object with "run", "pipeline" and "state", and with "start_time",
// "end_time" and "git" where the run has them.
nlohmann::json RunFacts(const runner::RunInfo& run);

// Returns the output of `runs show --json`, which is that of `run --json` with
// further fields at the end of each object. `run` must have its inputs.
std::string ShowJson(const runner::RunInfo& run,
                     std::span<const runner::TaskRecord> tasks);

}  // namespace penstock::history

#endif  // PENSTOCK_TOOLS_HISTORY_RUN_JSON_H_
