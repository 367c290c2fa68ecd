// Tells a cluster's pod from a task of a local run.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_CLUSTER_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_CLUSTER_H_

#include <cstdlib>

namespace penstock::internal {

// A local run sets a pod's variables too, so it adds this one.
inline constexpr char kLocalRunVariable[] = "PENSTOCK_LOCAL_RUN";

// Whether open-source Kubeflow's launcher started this process.
inline bool IsOnCluster() {
  return std::getenv("KFP_POD_NAME") != nullptr &&
         std::getenv(kLocalRunVariable) == nullptr;
}

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_CLUSTER_H_
