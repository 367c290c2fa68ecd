// Builds, compiles and writes a pipeline, and prints the seconds that it took.
//
//   compile_shapes chain|fan|nest TASKS OUT

#include <chrono>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>

#include "penstock/compiler/compiler.h"
#include "tests/benchmarks/increment.h"

namespace {

using Number = penstock::Value<int64_t>;

Number Next(penstock::Pipeline& p, const Number& number) {
  return p.Add(Increment{.number = number}).sum();
}

// Each level reads the pipeline's input, and what the level inside it returns.
Number Nest(penstock::Pipeline& p, const Number& start, int levels) {
  if (levels == 0) return start;
  return p.WithGroup("level", [&] {
    const Number inner = Nest(p, start, levels - 1);
    return p.Add(Increment{.number = inner, .step = start}).sum();
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string shape = argv[1];
  const int tasks = std::stoi(argv[2]);
  const auto begin = std::chrono::steady_clock::now();

  penstock::Pipeline p(shape);
  Number number = p.Input<int64_t>("start");
  if (shape == "chain") {
    for (int i = 0; i < tasks; ++i) number = Next(p, number);
  } else if (shape == "fan") {
    const Number source = Next(p, number);
    auto sink = p.Add(Increment{.number = source});
    for (int i = 2; i < tasks; ++i)
      sink.After(p.Add(Increment{.number = source}));
    number = sink.sum();
  } else {
    number = Nest(p, number, tasks);
  }
  p.Output("result", number);

  penstock::Diagnostics diagnostics;
  const auto compiled = penstock::Compile(p, diagnostics);
  const absl::Status status =
      compiled ? compiled->Write(argv[3])
               : absl::InvalidArgumentError(diagnostics.ToString());
  if (!status.ok()) {
    std::cerr << status.message() << "\n";
    return 1;
  }
  const std::chrono::duration<double> time =
      std::chrono::steady_clock::now() - begin;
  std::cout << time.count() << "\n";
}
