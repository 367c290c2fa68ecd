// Decides which importers let a cluster reuse results.
//
// Kubeflow's cache knows an artifact by its ID. An importer with `reimport`
// makes a new one in each run, so all that reads it runs again. One without
// takes an earlier artifact of the same URI and metadata, whatever has become
// of the object. That is right only if the metadata says which object it was.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_REUSE_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_REUSE_H_

#include <functional>
#include <optional>
#include <string>

#include "nlohmann/json_fwd.hpp"

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::cli {

// Turns on `reimport`, except where the user has said that an object never
// changes. IR from Python has it off by default.
void DistrustImports(ir::Document& document);

// Returns text that changes whenever what is at a URI does, which is empty if
// that cannot change. Returns nothing if there is no telling.
using Evidence = std::function<std::optional<std::string>(const std::string&)>;

// Turns `reimport` off where there is evidence for every URI that the importer
// can get from `inputs`, and returns whether there was such an importer. The
// document is then right only for these inputs, and only for now.
bool TrustImports(ir::Document& document, nlohmann::json inputs,
                  const Evidence& evidence);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_REUSE_H_
