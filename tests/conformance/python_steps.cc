// Prints the IR of a pipeline of Python components, which test_python_steps.py
// has compiled into FOLDER: python_steps FOLDER loops|wrappers.

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "penstock/compiler/compiler.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/pipeline.h"

int main(int argc, char** argv) {
  using penstock::Call;
  using Number = penstock::Value<int64_t>;
  using Numbers = std::vector<int64_t>;
  if (argc != 3) return 2;
  penstock::Diagnostics diagnostics;
  penstock::Pipeline p("loops");
  const auto call = [&](const std::string& name,
                        const std::vector<penstock::Argument>& arguments) {
    const std::string file = std::string(argv[1]) + "/" + name + ".yaml";
    return p.Add(Call{penstock::LoadComponent(file, diagnostics), arguments});
  };
  const auto add = [&](const Number& a, const Number& b) {
    return call("add", {{"a", a}, {"b", b}}).Output<int64_t>("Output");
  };
  const auto total = [&](const penstock::Value<Numbers>& numbers) {
    return call("total", {{"numbers", numbers}}).Output<int64_t>("Output");
  };
  const auto add_to_each = [&](const auto& items, const Number& amount) {
    return total(p.ParallelFor(items, [&](auto n) { return add(n, amount); }));
  };

  const auto given = p.Input<Numbers>("given");
  const auto made = call("count", {{"n", 3}}).Output<Numbers>("Output");
  p.Output("literal", add_to_each(Numbers{1, 2}, 10));
  p.Output("input", add_to_each(given, 10));
  p.Output("output", add_to_each(made, add(50, 50)));
  p.Output("nested", total(p.ParallelFor(given, [&](auto outer) {
             return add_to_each(given, outer);
           })));
  const auto files = p.ParallelFor(given, [&](auto n) {
    return call("write", {{"n", n}}).template Output<penstock::Dataset>("file");
  });
  p.Output("files", call("read", {{"files", files}}).Output<int64_t>("Output"));

  if (std::string(argv[2]) == "wrappers") {
    const auto moved = call("move", {}).Retry(1);
    p.Output("moved", UriOf(moved.Output<penstock::Dataset>("moved")));
    p.Output("kept", UriOf(moved.Output<penstock::Dataset>("kept")));
    call("invert", {{"n", 0}}).MayFail();
  }

  const auto compiled = penstock::Compile(p, diagnostics);
  std::cerr << diagnostics.ToString();
  if (!compiled) return 1;
  std::cout << compiled->ToYaml();
}
