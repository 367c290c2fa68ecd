// Runs a loop of stubs, collects its results and checks them.
//
//   stub_loop ITERATIONS

#include <cstdint>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

#include "penstock/tools/testing/pipeline_tester.h"
#include "tests/benchmarks/increment.stub.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  using Integers = std::vector<int64_t>;
  Integers items(std::stoul(argv[1]));
  std::iota(items.begin(), items.end(), 0);

  penstock::PipelineTester tester([](penstock::Pipeline& p) {
    p.Output("sums", p.ParallelFor(p.Input<Integers>("items"), [&](auto item) {
      return p.Add(Increment{.number = item}).sum();
    }));
  });
  tester.Stub<Increment>(
      [](const auto& in, auto& out) { out.sum = in.number + in.step; });
  const penstock::TestRun run = tester.Run({{"items", items}});

  for (int64_t& item : items) ++item;
  if (!run.Succeeded() || run.Output<Integers>("sums") != items) {
    std::cerr << "wrong sums; " << run.Succeeded().message() << "\n";
    return 1;
  }
}
