// What `submit` hands to penstock-cluster, the program that has the HTTP
// library. Both come from one build, and nothing keeps the encoded form.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SUBMISSION_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SUBMISSION_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/tools/cli/verbs/cluster/flags.h"
#include "penstock/tools/cli/verbs/cluster/ship_flags.h"

namespace penstock::cli {

// With this and a submission's file as its arguments, penstock-cluster prints
// the version of the server.
inline constexpr char kAskForVersion[] = "--ask-for-version";

// A pipeline and its arguments, which have passed every check that needs no
// server.
struct Submission {
  ServerFlags server;
  StartFlags start;
  ShipFlags ship;
  std::string pipeline;
  std::string description;
  std::string ir;
  // Each value is JSON text.
  std::map<std::string, std::string> parameters;
  // If Ship() sets this, it is the IR to run. It is right only for these
  // parameters, so it must not become a version that others could start.
  std::string run_ir;
};

// Writes a file with no name, and returns a path by which this process reads
// it, also after it has become another program.
absl::StatusOr<std::string> WriteSubmission(const Submission& submission);

absl::StatusOr<Submission> ReadSubmission(const std::string& path);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SUBMISSION_H_
