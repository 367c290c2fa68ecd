// Compiles, for each FILE, a pipeline that has it as a step inside a loop.
// Prints how many compiled.

#include <iostream>
#include <string>
#include <vector>

#include "penstock/compiler/compiler.h"
#include "penstock/compiler/spec/load.h"

namespace penstock {
namespace {

Argument SampleFor(const Port& port, Pipeline& p) {
  const auto file = [&] { return p.Import<Artifact>("gs://bucket/file"); };
  if (!port.choices.empty()) return {port.name, port.choices.front()};
  switch (port.type.kind) {
    case Type::Kind::kInteger:
    case Type::Kind::kDouble:
      return {port.name, 1};
    case Type::Kind::kBoolean:
      return {port.name, true};
    case Type::Kind::kList:
      return {port.name, List{}};
    case Type::Kind::kDict:
      return {port.name, Dict{}};
    case Type::Kind::kArtifact:
      return {port.name, file()};
    case Type::Kind::kArtifactList:
      return {port.name, p.ParallelFor({1, 2}, [&](auto) { return file(); })};
    default:
      return {port.name, "true"};
  }
}

bool CompilesAsStep(const std::string& path, Diagnostics& diagnostics) {
  const auto component = LoadComponent(path, diagnostics);
  if (component == nullptr) return false;
  Pipeline p("user");
  p.Configure({.workspace = Workspace{.size = "1Gi"}});
  p.ParallelFor({1, 2}, [&](auto) {
    Call call = {component};
    bool takes_status = false;
    for (const Port& port : component->inputs) {
      if (port.type.kind == Type::Kind::kFinalStatus) {
        takes_status = true;
      } else if (!port.optional && port.type.kind != Type::Kind::kTaskConfig) {
        call.arguments.push_back(SampleFor(port, p));
      }
    }
    if (takes_status) {
      p.WithExitTask(call, [] {});
    } else {
      p.Add(call);
    }
  });
  return Compile(p, diagnostics).has_value();
}

}  // namespace
}  // namespace penstock

int main(int argc, char** argv) {
  int compiled = 0;
  for (const std::string& path :
       std::vector<std::string>(argv + 1, argv + argc)) {
    penstock::Diagnostics diagnostics;
    if (penstock::CompilesAsStep(path, diagnostics)) {
      ++compiled;
    } else {
      std::cerr << path << ":\n"
                << diagnostics.ToString(penstock::Severity::kError);
    }
  }
  std::cout << compiled << "\n";
  return compiled == argc - 1 ? 0 : 1;
}
