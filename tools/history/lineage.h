// Tells which tasks made a file, and from what.
//
//   PENSTOCK_ASSIGN_OR_RETURN(Lineage lineage, Trace(store, "model.bin"));
//   std::cout << LineageText(lineage);

#ifndef PENSTOCK_TOOLS_HISTORY_LINEAGE_H_
#define PENSTOCK_TOOLS_HISTORY_LINEAGE_H_

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/tools/history/fields.h"

namespace penstock::history {

// The output of a task that is, or holds, some file.
struct Source {
  // An index into Lineage::makers.
  size_t maker = 0;
  // Such as "model", or "models[2]" for an item of a list.
  std::string output;
  // The file's path within that output. It is empty for the output itself.
  std::string inner_path;
};

struct TracedInput {
  // Such as "data", or "models[2]" for an item of a list.
  std::string name;
  std::string uri;
  // Unset if no kept task made or imported it.
  std::optional<Source> source;
};

// A task that made or imported an artifact.
struct Maker {
  // The run that did the work. If that was deleted, the rest of these fields
  // come from a run that reused the result.
  std::string run;
  std::string path;
  std::string label;
  bool is_import = false;
  Fields parameters;
  std::vector<TracedInput> inputs;
};

// A place that has the content that was asked for.
struct Match {
  std::string path;
  Source source;
  // The other runs that took it from the cache, imported it or read it.
  std::vector<std::string> reused_by;
};

struct Lineage {
  std::string file;
  // The oldest comes first, and what tasks made comes before what they
  // imported.
  std::vector<Match> matches;
  // The makers of the matches and of all that went into them, each once.
  std::vector<Maker> makers;
  // The makers' runs by id, with their inputs. A deleted run has no entry.
  std::map<std::string, runner::RunInfo> runs;
};

// Compares `file`, which may be a folder, with the artifacts of all runs as
// they are now. Fails with NotFound if none has its content.
absl::StatusOr<Lineage> Trace(runner::Store& store, const std::string& file);

// Traces the first 3 matches, and leaves out empty parameters.
std::string LineageText(const Lineage& lineage);

// Returns all of it, as an object. Each of `matches` has a `path`, a `source`
// and `reused_by`. A source has an index into `tasks` as `task`, the `output`,
// and any `inner_path`. Each of `tasks` has `run`, `path`, `is_import`,
// `parameters` and `inputs`, each of which has a `uri` and any `source`. `runs`
// has the makers' runs by id.
std::string LineageJson(const Lineage& lineage);

}  // namespace penstock::history

#endif  // PENSTOCK_TOOLS_HISTORY_LINEAGE_H_
