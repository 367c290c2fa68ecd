// The verbs that talk to a cluster. Loading libcurl would slow the start of
// every other verb, so they hand over to penstock-cluster. `program` is its
// path, in the way of Verb::program.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_CLUSTER_VERBS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_CLUSTER_VERBS_H_

#include <string>

#include "penstock/tools/cli/pipeline_source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

// The image of a penstock_image. A program that is not one has none.
struct BuiltInImage {
  std::string reference;
  std::string archive;
};

// The verb `submit` compiles and checks the pipeline in this process, and
// leaves the requests to the cluster program.
Verb SubmitVerb(const PipelineSource& source, const std::string& program,
                const BuiltInImage& image = {});

// The same holds for `cluster upload`. The other verbs of `cluster` hand over
// at once.
Verb ClusterVerb(const PipelineSource& source, const std::string& program,
                 const BuiltInImage& image = {});

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_CLUSTER_VERBS_H_
