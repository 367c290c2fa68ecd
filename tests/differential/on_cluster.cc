#include "penstock/tests/differential/on_cluster.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/tests/differential/build.h"
#include "penstock/tests/differential/compare.h"
#include "penstock/tests/differential/evaluate.h"
#include "penstock/tests/differential/generate.h"
#include "penstock/tests/differential/model/cluster.h"

namespace penstock::differential {
namespace {

Observation Observe(const model::Run& run) {
  Observation seen = {.succeeded = run.succeeded, .message = run.message};
  int clock = 0;
  for (const model::TaskRun& task : run.tasks) {
    const std::vector<std::string> words = absl::StrSplit(task.name, '-');
    if (words[0] != "user") continue;
    std::string key = words[1] + task.indexes;
    if (seen.tasks.contains(key)) key += " again";
    seen.starts[key] = seen.ends[key] = ++clock;
    Data& record = seen.tasks[key] = task.inputs;
    for (Data& value : record) {
      if (value.contains("state")) value = Data(value["state"]);
    }
    record["succeeded"] = task.state != model::State::kFailed &&
                          (!task.outputs.contains(ir::kSucceededOutput) ||
                           task.outputs[ir::kSucceededOutput] == true);
    if (task.state == model::State::kCached) continue;
    const std::vector<std::string> parts =
        absl::StrSplit(task.log, kAttemptMark);
    record["attempts"] = parts.size() - 1;
  }
  return seen;
}

Data ParametersOf(const Program& program) {
  Data parameters = Data::object();
  for (size_t i = 0; !program.uses_defaults && i < program.arguments.size();
       ++i) {
    parameters[InputName(program.parameters[i])] = program.arguments[i].value;
  }
  return parameters;
}

}  // namespace

ClusterTrial TryOnModel(const Program& program, int seed,
                        const std::string& folder) {
  Diagnostics diagnostics;
  const absl::StatusOr<std::string> ir = BuildIr(program, folder, &diagnostics);
  if (!ir.ok()) return {.differences = std::string(ir.status().message())};
  for (const Diagnostic& warning : diagnostics.Sorted(Severity::kWarning)) {
    if (warning.message.find("cluster") == std::string::npos) continue;
    return {.warning = warning.message};
  }
  const ir::Document document =
      ir::ParseDocument(*ir, "ir.yaml", diagnostics).value();

  ClusterTrial trial = {.record = {{"seed", seed}, {"ir", *ir}}};
  model::Cluster cluster(seed);
  for (int i = 0; i < kIndexLimit; ++i) {
    const std::string name = absl::StrCat(kImportPrefix, i);
    cluster.Put(folder + name, name);
    trial.record["objects"][folder + name] = name;
  }
  for (const Program& version : {program, ChangeOneInput(program, seed)}) {
    const Data parameters = ParametersOf(version);
    const model::Run run = cluster.Start(document, parameters);
    const Observation seen = Observe(run);
    Expectation expected = Evaluate(version);
    // A cluster does not work out a pipeline's outputs, and a cached task makes
    // no attempt.
    expected.outputs = Data();
    for (auto& [key, task] : expected.tasks) {
      if (seen.tasks.contains(key) &&
          !seen.tasks.at(key).contains("attempts")) {
        task.erase("attempts");
      }
    }
    if (const std::string lines = Differences(expected, seen); !lines.empty()) {
      absl::StrAppend(&trial.differences, "in run ",
                      trial.record["runs"].size() + 1, ":\n", lines);
    }
    trial.record["runs"].push_back(
        {{"parameters", parameters},
         {"pods", run.pods},
         {"expected",
          {{"succeeded", expected.succeeded}, {"tasks", expected.tasks}}},
         {"modeled", {{"succeeded", seen.succeeded}, {"tasks", seen.tasks}}}});
  }
  return trial;
}

}  // namespace penstock::differential
