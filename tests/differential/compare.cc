#include "penstock/tests/differential/compare.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/tests/differential/evaluate.h"

namespace penstock::differential {
namespace {

using runner::State;

// So many that a task which lacks a dependency starts too early.
constexpr int kJobs = 32;

Data Contents(const runner::Ports& ports) {
  Data contents;
  for (const auto& [name, value] : ports.parameters) {
    // The operands of interpolation are not inputs of the component.
    if (name.starts_with("pipelinechannel--")) continue;
    contents[name] = value.contains("state") ? value["state"] : value;
  }
  for (const auto& [name, artifacts] : ports.artifacts) {
    Data files = Data::array();
    for (const runner::Artifact& artifact : artifacts.items) {
      std::ifstream file(artifact.uri);
      files.push_back(std::string(std::istreambuf_iterator<char>(file), {}));
    }
    contents[name] = artifacts.is_list ? files : files[0];
  }
  return contents;
}

struct Trace : Observation {
  void Add(const runner::TaskRecord& task) {
    const std::vector<std::string> words = absl::StrSplit(task.name, '-');
    if (words[0] != "user" || task.state == State::kSkipped) return;
    std::string key = words[1];
    for (size_t at = 0; (at = task.path.find('[', at)) != std::string::npos;
         ++at) {
      key += task.path.substr(at, task.path.find(']', at) + 1 - at);
    }
    starts.emplace(key, ++clock);
    if (task.state == State::kRunning || task.state == State::kRetrying) return;
    if (!ends.emplace(key, clock).second) key += " again";
    Data& record = tasks[key] = Contents(task.inputs);
    record["attempts"] = task.attempts;
    record["succeeded"] = task.state == State::kSucceeded;
  }

  int clock = 0;
};

}  // namespace

std::string Differences(Expectation expected, Observation seen) {
  std::string lines;
  const auto check = [&](const std::string& subject, const Data& want,
                         const Data& got) {
    if (want != got)
      absl::StrAppend(&lines, subject, ": expected ", want.dump(), ", got ",
                      got.dump(), "\n");
  };
  check("success", expected.succeeded, seen.succeeded);
  if (seen.succeeded) check("outputs", expected.outputs, seen.outputs);
  for (const auto& [key, task] : seen.tasks) expected.tasks.try_emplace(key);
  for (const auto& [key, task] : expected.tasks)
    check("task " + key, task, seen.tasks[key]);
  for (const auto& [first, second] : expected.order) {
    if (seen.starts.contains(second) &&
        seen.starts[second] < seen.ends[first]) {
      absl::StrAppend(&lines, "task ", second, " did not wait for ", first,
                      "\n");
    }
  }
  if (!lines.empty() && !seen.succeeded)
    absl::StrAppend(&lines, "the run said: ", seen.message, "\n");
  return lines;
}

void EnterScratchFolder(const std::string& folder) {
  std::filesystem::create_directories(folder);
  std::filesystem::current_path(folder);
  for (int i = 0; i < kIndexLimit; ++i) {
    const std::string name = absl::StrCat(kImportPrefix, i);
    std::ofstream(name) << name;
  }
}

std::string Compare(const Program& program, const std::string& ir_yaml) {
  Diagnostics diagnostics;
  const auto document = ir::ParseDocument(ir_yaml, "ir.yaml", diagnostics);
  if (!document) return diagnostics.ToString();

  Trace trace;
  runner::RunOptions options = {
      .jobs = kJobs,
      .use_cache = false,
      .on_host = true,
      .on_task = [&](const runner::TaskRecord& task) { trace.Add(task); }};
  for (size_t i = 0; !program.uses_defaults && i < program.arguments.size();
       ++i) {
    const Data& value = program.arguments[i].value;
    options.params.emplace_back(
        InputName(program.parameters[i]),
        value.is_string() ? value.get<std::string>() : value.dump());
  }
  const auto run = runner::Run::Start(*document, options);
  if (!run.ok()) return absl::StrCat(run.status().message(), "\n");
  const runner::RunResult& result = (*run)->Wait();
  trace.succeeded = result.state == State::kSucceeded;
  trace.message = result.message;
  trace.outputs = Contents(result.outputs);
  std::string lines = Differences(Evaluate(program), trace);
  if (lines.empty())
    std::filesystem::remove_all(
        std::filesystem::path((*run)->ir_file()).parent_path());
  return lines;
}

}  // namespace penstock::differential
