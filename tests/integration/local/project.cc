#include "penstock/tests/integration/local/project.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/sdk/base/files.h"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

void AddStep(const ShellStep& step, json& ir) {
  const json artifact = {
      {"artifactType", {{"schemaTitle", "system.Artifact"}}}};
  json& component =
      ir["components"][step.name] = {{"executorLabel", step.name}};
  json& task = ir["root"]["dag"]["tasks"][step.name];
  task["taskInfo"]["name"] = task["componentRef"]["name"] = step.name;
  task["cachingOptions"]["enableCache"] = true;
  task["dependentTasks"] = step.after;
  if (step.is_exit_task)
    task["triggerPolicy"]["strategy"] = "ALL_UPSTREAM_TASKS_COMPLETED";

  if (step.retries > 0) task["retryPolicy"]["maxRetryCount"] = step.retries;

  std::string start;
  json arguments = json::array({"sh"});
  const auto pass = [&](const std::string& variable,
                        const std::string& placeholder) {
    absl::StrAppend(&start, variable, "=${", arguments.size(), "}; ");
    arguments.push_back(absl::StrCat("{{$.", placeholder, "}}"));
  };
  for (const std::string& input : step.inputs) {
    component["inputDefinitions"]["artifacts"][input] = artifact;
    json& source = task["inputs"]["artifacts"][input];
    if (input == "data") {
      source["componentInputArtifact"] = input;
    } else {
      source["taskOutputArtifact"] = {{"producerTask", input},
                                      {"outputArtifactKey", "out"}};
      task["dependentTasks"].push_back(input);
    }
    pass(input, absl::StrCat("inputs.artifacts['", input, "'].path"));
  }
  if (step.takes_word) {
    component["inputDefinitions"]["parameters"]["word"]["parameterType"] =
        "STRING";
    task["inputs"]["parameters"]["word"]["componentInputParameter"] = "word";
    pass("word", "inputs.parameters['word']");
  }
  if (step.has_outputs) {
    component["outputDefinitions"]["artifacts"]["out"] = artifact;
    component["outputDefinitions"]["parameters"]["value"]["parameterType"] =
        "STRING";
    pass("out", "outputs.artifacts['out'].path");
    pass("value", "outputs.parameters['value'].output_file");
    start += "exec >\"$value\"; ";
  }
  ir["deploymentSpec"]["executors"][step.name]["container"] = {
      {"image", "none"},
      {"command",
       {step.program.empty() ? "sh" : "/penstock/bin/" + step.program, "-ec",
        start + step.script}},
      {"args", arguments}};
}

}  // namespace

json PipelineOf(const std::vector<ShellStep>& steps) {
  json ir = json::parse(R"({
    "schemaVersion": "2.1.0", "pipelineInfo": {"name": "steps"},
    "root": {"inputDefinitions": {
      "artifacts": {"data": {"artifactType": {"schemaTitle": "system.Artifact"}, "isOptional": true}},
      "parameters": {"word": {"parameterType": "STRING", "defaultValue": "one", "isOptional": true}}}}})");
  for (const ShellStep& step : steps) AddStep(step, ir);
  return ir;
}

std::string Ran::Value(const std::string& step) const {
  const runner::TaskRecord& task = tasks.at(step);
  const auto value = task.outputs.parameters.find("value");
  if (value == task.outputs.parameters.end()) {
    return absl::StrCat(StateName(task.state), " ", task.message);
  }
  return std::string(absl::StripSuffix(value->second.get<std::string>(), "\n"));
}

Project::Project()
    : outside_(fs::current_path()),
      folder_(testing::TempDir() + "/project-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error(folder_);
  fs::create_directories(folder_ + "/here/bin");
  fs::current_path(folder_ + "/here");
  for (const char* name :
       {"probe", "static_cat", "libanswer1.so", "libanswer2.so"}) {
    fs::copy_file(outside_ / "tests/integration/local" / name,
                  fs::path("bin") / name);
  }
  WriteFile("data.txt", "rows\n");
}

Project::~Project() {
  fs::current_path(outside_);
  fs::remove_all(folder_);
}

Ran Project::Run(const std::vector<ShellStep>& steps) {
  Diagnostics diagnostics;
  const auto document =
      ir::ParseDocument(PipelineOf(steps).dump(), "steps.json", diagnostics);
  if (!document) throw std::runtime_error(diagnostics.ToString());

  Ran ran;
  runner::RunOptions all = options;
  if (std::ranges::none_of(all.params, [](const auto& param) {
        return param.first == "data";
      })) {
    all.params.emplace_back("data", "data.txt");
  }
  all.on_unobserved = [&](const std::string& note) {
    ran.notes.push_back(note);
  };
  all.on_task = [&](const runner::TaskRecord& task) {
    ran.tasks[task.path] = task;
    if (options.on_task) options.on_task(task);
  };
  const auto run = runner::Run::Start(*document, all);
  if (!run.ok()) throw std::runtime_error(run.status().ToString());
  ran.result = (*run)->Wait();
  return ran;
}

void Shell(const std::string& command) {
  if (std::system(command.c_str()) != 0) throw std::runtime_error(command);
}

void WriteFile(const std::string& path, const std::string& text) {
  fs::create_directories(fs::absolute(path).parent_path());
  std::ofstream(path) << text;
}

std::string FileText(const std::string& path) {
  return internal::ReadFile(path).value_or("missing");
}

}  // namespace penstock::test
