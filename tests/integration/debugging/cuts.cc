// A pipeline to debug: with `--param bytes=-1`, its task `first` crashes.

#include <cstdint>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/integration/debugging/cut.h"
#include "tests/integration/debugging/say.h"

void Cuts(penstock::Pipeline& p) {
  auto bytes = p.Input<int64_t>("bytes", 4);
  auto sizes = p.Input<std::vector<int64_t>>("sizes", {1, 2});
  auto source = p.Add(Say{.word = "penstock"}).DisplayName("source");
  p.Add(Say{.word = "aside"}).DisplayName("aside");
  auto first = p.Add(Cut{.text = source.text(), .keep_bytes = bytes})
                   .DisplayName("first");
  p.ParallelFor(sizes, [&](auto size) {
    auto inner = p.Add(Cut{.text = first.text(), .keep_bytes = size})
                     .DisplayName("inner");
    p.Add(
         Cut{.text = inner.text(), .style = Style{.suffix = "?"}, .loud = true})
        .DisplayName("shout");
  });
  p.Output("size", first.size());
}

PENSTOCK_PIPELINE("cuts", Cuts);
