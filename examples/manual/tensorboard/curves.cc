// Trains at two rates, and shows both curves on one board.

#include "penstock/components/tensorboard/board.h"
#include "penstock/sdk/pipeline.h"
#include "trace.h"

void Curves(penstock::Pipeline& p) {
  auto board = penstock::AddTensorboard(p);
  p.ParallelFor({0.002, 0.02}, [&](auto rate) {
    board.Show(p.Add(Trace{.rate = rate}).logs());
  });
}
PENSTOCK_PIPELINE("curves", Curves);
