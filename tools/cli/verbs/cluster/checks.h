// What `submit` refuses before it sends anything.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_CHECKS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_CHECKS_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::cli {

// Adds an error if a container has no image that a cluster could pull.
void CheckImages(const ir::Document& document, Diagnostics& diagnostics);

// Adds an error for a command that only a local run would resolve.
void CheckSteps(const ir::Document& document, Diagnostics& diagnostics);

// Reads names and values as a local run does, and returns the values as JSON
// text. Also adds an error for a value that would not reach the steps as it is.
std::map<std::string, std::string> ReadParameters(
    const ir::Document& document,
    const std::vector<std::pair<std::string, std::string>>& params,
    Diagnostics& diagnostics);

// Removes the default of each input that is `given`, if a cluster might refuse
// its text. The server does that even to a default that the run does not use.
void DropRefusedDefaults(ir::Document& document,
                         const std::map<std::string, std::string>& given);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_CHECKS_H_
