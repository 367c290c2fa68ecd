// Finds the results of a fit among the constants of its transform.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CHECKING_STATISTICS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CHECKING_STATISTICS_H_

#include <string>
#include <vector>

#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/frame.h"

namespace penstock::analysis::internal {

// What HeldValue::role is for a value that its use does not explain. A
// transform does not record whether that was a statistic or a literal.
inline constexpr char kPlainValue[] = "value";

// A constant that a mapper uses.
struct HeldValue {
  // Such as "mean", "vocabulary" or "boundaries".
  std::string role;
  // The mapper's name, and the columns that it is applied to.
  std::string mapper;
  std::string of;
  // The outputs that depend on it.
  std::vector<std::string> outputs;
  // This points into the transform.
  const Frame* frame;
  bool is_table;
};

std::vector<HeldValue> HeldValues(const FittedTransform& fitted);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CHECKING_STATISTICS_H_
