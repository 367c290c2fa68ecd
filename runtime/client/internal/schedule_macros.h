// Makes macros such as [[ScheduledTime]] work in the inputs of a schedule that
// keeps its IR.
//
// Kubeflow compiles such a schedule to one Argo workflow, and leaves its macros
// as text. But it labels each copy of that workflow with the run's time and
// index, and Argo fills in references to labels wherever they stand. So the
// client writes those references in place of the macros.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_SCHEDULE_MACROS_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_SCHEDULE_MACROS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace penstock::client::internal {

// Returns `text` with Argo's form of each macro. Fails on a time format that
// cannot be passed to Argo.
absl::StatusOr<std::string> WithMacrosForArgo(std::string_view text);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_SCHEDULE_MACROS_H_
