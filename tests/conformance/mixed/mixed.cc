// A C++ component between two that the Python SDK has compiled into the working
// directory.

#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/pipeline.h"
#include "tests/conformance/mixed/shout.h"

namespace {

std::shared_ptr<const penstock::Component> Load(const std::string& path) {
  penstock::Diagnostics diagnostics;
  auto component = penstock::LoadComponent(path, diagnostics);
  std::cerr << diagnostics.ToString();
  if (component == nullptr) std::exit(1);
  return component;
}

void Mixed(penstock::Pipeline& p) {
  auto parts = p.ParallelFor({"one", " two"}, [&](auto text) {
    return p.Add(penstock::Call{Load("write.yaml"), {{"text", text}}})
        .template Output<penstock::Dataset>("data");
  });
  auto joined = p.Add(Shout{.parts = parts}).joined();
  p.Output("text", p.Add(penstock::Call{Load("read.yaml"), {{"data", joined}}})
                       .Output<std::string>("Output"));
}

}  // namespace

PENSTOCK_PIPELINE("mixed", Mixed);
