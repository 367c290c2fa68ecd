// Text that Argo or Kubernetes would rewrite on its way to a task.

#ifndef PENSTOCK_COMPILER_PLAN_ESCAPES_H_
#define PENSTOCK_COMPILER_PLAN_ESCAPES_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace penstock::internal {

enum class Hazards {
  // Each "{{", "$$" and "$(NAME)".
  kOfValue,
  // Only Argo's own tags, and "$$". Programs have many a harmless "{{", and
  // "$(NAME)" in a command is how one asks Kubernetes for a variable.
  kOfCommand,
};

// Returns `text` with `replace(c)` for each '{' or '$' that is part of a
// hazard. Kubeflow's own placeholders stay.
std::string EscapeForCluster(std::string_view text, Hazards hazards,
                             absl::FunctionRef<std::string(char)> replace);

// Whether a cluster is sure to refuse or to change `text`, if that reaches it
// with no escape.
bool IsRewrittenByCluster(std::string_view text);

// The name of the input whose value is `character`, which is '{' or '$'.
std::string EscapeInput(char character);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_ESCAPES_H_
