// A pipeline whose one step is written in Python.

#include "penstock/sdk/pipeline.h"
#include "tests/conformance/cmake_project/add.h"

void Sum(penstock::Pipeline& p) {
  p.Output("sum", p.Add(Add{.a = 2, .b = 3}).output());
}
PENSTOCK_PIPELINE("sum", Sum);
