// Compiles a pipeline, and runs its IR with real shell steps.

#ifndef PENSTOCK_TESTS_INTEGRATION_LANGUAGE_LANGUAGE_FIXTURE_H_
#define PENSTOCK_TESTS_INTEGRATION_LANGUAGE_LANGUAGE_FIXTURE_H_

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/test_components.h"
#include "penstock/runtime/runner/run.h"

namespace penstock {

using Text = Value<std::string>;
using Params = std::vector<std::pair<std::string, std::string>>;

class LanguageTest : public testing::Test {
 protected:
  // The pipeline's output parameters, as JSON text.
  std::string Run(Params params = {},
                  runner::State expected = runner::State::kSucceeded) {
    Diagnostics diagnostics;
    const std::optional<CompiledPipeline> compiled = Compile(p, diagnostics);
    if (!compiled) return diagnostics.ToString();
    tasks.clear();
    const auto run = runner::Run::Start(
        compiled->document(), {.params = std::move(params),
                               .root = testing::TempDir() + "/root",
                               .host_access = compiled->host_access(),
                               .on_task = [&](const runner::TaskRecord& task) {
                                 if (task.state == runner::State::kSucceeded)
                                   tasks[task.name].push_back(task);
                               }});
    if (!run.ok()) return run.status().ToString();
    const runner::RunResult& result = (*run)->Wait();
    EXPECT_EQ(result.state, expected) << result.message;
    message = result.message;
    return nlohmann::json(result.outputs.parameters).dump();
  }

  Value<Open> WriteFile(const Text& text, const std::string& type = "") {
    return p.Add(Call{test::Write(type), {{"in", text}}}).Output("out");
  }

  template <typename U>
  Text ReadFile(const U& file, const std::string& type = "") {
    return p.Add(Call{test::Read(type), {{"in", file}}})
        .template Output<std::string>("out");
  }

  Pipeline p{"test"};
  // What the last run said of its end.
  std::string message;
  // Those that succeeded, by name.
  std::map<std::string, std::vector<runner::TaskRecord>> tasks;
};

}  // namespace penstock

#endif  // PENSTOCK_TESTS_INTEGRATION_LANGUAGE_LANGUAGE_FIXTURE_H_
