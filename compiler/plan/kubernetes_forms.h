// Kubernetes' rules for names, paths and quantities.

#ifndef PENSTOCK_COMPILER_PLAN_KUBERNETES_FORMS_H_
#define PENSTOCK_COMPILER_PLAN_KUBERNETES_FORMS_H_

#include <string_view>

#include "penstock/compiler/plan/plan.h"
#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {

// Reports "bad WHAT 'TEXT'", and the rule, unless `text` has the form.
void CheckForm(const PipelinePlan& plan, Form form, std::string_view what,
               std::string_view text, Site site);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_KUBERNETES_FORMS_H_
