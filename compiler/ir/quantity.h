// Kubernetes quantities, as the IR's resource limits hold them.

#ifndef PENSTOCK_COMPILER_IR_QUANTITY_H_
#define PENSTOCK_COMPILER_IR_QUANTITY_H_

#include <optional>
#include <string_view>

namespace penstock::ir {

// The number that text such as "500m", "1.5Gi" or "1e9" stands for. Nothing if
// it is ill-formed or negative.
std::optional<double> ParseQuantity(std::string_view text);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_QUANTITY_H_
