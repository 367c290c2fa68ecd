// The half of a local run's downloads that talks to object stores.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_FETCH_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_FETCH_H_

#include <optional>
#include <string>
#include <vector>

namespace penstock::cli {

// If `arguments` are a question of runtime/runner/supplies/fetch_protocol.h,
// prints the answer and returns the exit status.
std::optional<int> AnswerFetch(const std::vector<std::string>& arguments);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_FETCH_H_
