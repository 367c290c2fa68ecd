// A C++ component that does nothing, once for each item.

#include <cstdint>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/benchmarks/nothing.h"

void Fan(penstock::Pipeline& p) {
  p.ParallelFor(p.Input<std::vector<int64_t>>("items"),
                [&](auto item) { p.Add(Nothing{.number = item}); });
}

PENSTOCK_PIPELINE("fan", Fan);
