// A preprocessing function that calls a row function.

#include <cmath>

#include "penstock/components/analysis/function.h"
#include "penstock/runtime/analysis/analysis.h"

namespace penstock::analysis {
namespace {

const RowFunction kHypot("Hypot", 1,
                         [](double a, double b) { return std::hypot(a, b); });

void OwnFunction(Inputs& in, Outputs& out) {
  out.Add("bill", ZScore(kHypot(in.Number("bill_length_mm"),
                                in.Number("bill_depth_mm"))));
}

}  // namespace
}  // namespace penstock::analysis

PENSTOCK_ANALYSIS(penstock::analysis::OwnFunction);
