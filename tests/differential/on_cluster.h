// Runs a program twice on the model of Kubeflow's backend, the second time with
// one input changed, and compares each run with what the program means.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_ON_CLUSTER_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_ON_CLUSTER_H_

#include <string>
#include <vector>

#include "penstock/tests/differential/program.h"

namespace penstock::differential {

struct ClusterTrial {
  // The first warning about clusters, if there is one. It is then not run.
  std::string warning;
  // A line for each difference. It is empty if there is none.
  std::string differences;
  // All that is needed to repeat it on a real cluster: "ir", the "objects" to
  // put there, and for each of the "runs" its "parameters" and "pods", and the
  // "expected" and the "modeled" outcome.
  Data record;
};

// The program imports from `folder`, a minio:// URI that ends with a slash.
ClusterTrial TryOnModel(const Program& program, int seed,
                        const std::string& folder = "minio://bucket/data/");

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_ON_CLUSTER_H_
