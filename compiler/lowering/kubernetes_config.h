// Joins a task's Kubernetes settings into what its executor gets.

#ifndef PENSTOCK_COMPILER_LOWERING_KUBERNETES_CONFIG_H_
#define PENSTOCK_COMPILER_LOWERING_KUBERNETES_CONFIG_H_

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Returns the JSON form of the step's KubernetesExecutorConfig, which is empty
// if the step needs none.
Dict KubernetesConfig(const PipelinePlan& plan, const PlanStep& step);

// Returns the constant parts of the settings that can change the step's result.
List ResultChangingSettings(const PlanStep& step);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_KUBERNETES_CONFIG_H_
