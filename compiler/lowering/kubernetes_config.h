// Joins a task's Kubernetes settings into what its executor gets.

#ifndef PENSTOCK_COMPILER_LOWERING_KUBERNETES_CONFIG_H_
#define PENSTOCK_COMPILER_LOWERING_KUBERNETES_CONFIG_H_

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// The JSON form of its KubernetesExecutorConfig; empty if it needs none.
Dict KubernetesConfig(const Plan& plan, const PlanStep& step);

// What is constant in those of its settings that can change its result.
List ResultChangingSettings(const PlanStep& step);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_KUBERNETES_CONFIG_H_
