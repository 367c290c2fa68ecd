// Finds the event files under a log folder.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_FIND_RUNS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_FIND_RUNS_H_

#include <map>
#include <set>
#include <string>

#include "penstock/runtime/tensorboard/internal/problems.h"

namespace penstock::tensorboard::internal {

// The paths of each run's files. If `path` is a file, it is the run ".",
// whatever its name. Symbolic links are followed, but each folder is listed
// once, by its own name if that is under `path`.
std::map<std::string, std::set<std::string>> FindRuns(const std::string& path,
                                                      Problems& problems);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_FIND_RUNS_H_
