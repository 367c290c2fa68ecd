// Refresh the goldens with `UPDATE_GOLDENS=1 tools/bazel run
// //codegen:generate_test`.

#include "penstock/codegen/generate.h"

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/str_replace.h"
#include "codegen/testdata/awkward.h"
#include "codegen/testdata/compiled.h"
#include "codegen/testdata/graph.h"
#include "codegen/testdata/lone.h"
#include "codegen/testdata/nested.h"
#include "gtest/gtest.h"
#include "penstock/codegen/generate_command.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/identifiers.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/graph/equality.h"
#include "penstock/sdk/graph/implementation.h"
#include "penstock/sdk/graph/json_text.h"

namespace penstock::codegen {
namespace {

using acme::steps::TaskComponent;
using penstock::internal::ParseJson;
using penstock::internal::ReadFile;
using penstock::internal::SameComponent;

constexpr char kTrain[] = "codegen/testdata/train.yaml";

// The default of awkward.yaml's first input.
Json AwkwardText() {
  return *ParseJson(R"json("\"); ?\u003F/ \u0000 \\ \u202E é $KEY")json");
}

std::string Errors(const std::string& text, const GenerateOptions& options) {
  Diagnostics diagnostics;
  const auto component = ParseComponent(text, "c.yaml", diagnostics);
  EXPECT_TRUE(component &&
              Generate(*component, "c.yaml", options, diagnostics).empty());
  return diagnostics.ToString();
}

TEST(GenerateTest, MatchesTheGoldens) {
  Diagnostics diagnostics;
  const auto component = LoadComponent(kTrain, diagnostics);
  ASSERT_NE(component, nullptr) << diagnostics.ToString();
  const auto files =
      Generate(*component, kTrain,
               {.name_space = "acme", .include_prefix = "steps"}, diagnostics);
  ASSERT_EQ(files.size(), 4u);
  const char* checkout = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  for (const auto& [name, content] : files) {
    const std::string golden = "codegen/testdata/" + name + ".golden";
    if (checkout != nullptr && std::getenv("UPDATE_GOLDENS") != nullptr) {
      EXPECT_TRUE(penstock::internal::ReplaceFile(
                      std::filesystem::path(checkout) / golden, content)
                      .ok());
    } else {
      EXPECT_EQ(content, ReadFile(golden).value_or(""));
    }
  }
}

TEST(GenerateTest, ReportsPortsThatCollideOnlyInCpp) {
  EXPECT_EQ(Errors("inputs:\n- name: a_b\n- name: a__b", {}),
            "c.yaml:3:9: error: inputs 'a_b' and 'a__b' both become 'a_b' in "
            "C++; rename one\n  c.yaml:2:9: note: the other is here\n");
}

TEST(GenerateTest, ReportsTypesThatCollideOnlyInCpp) {
  const auto errors = [](const std::string& types) {
    return Errors("name: fit\ninputs: [{name: x, type: A}]\ntypes: " + types,
                  {});
  };
  EXPECT_EQ(errors("{A: {f: Fit}, Fit: {x: Float}}"),
            "c.yaml:3:22: error: the type 'Fit' needs the C++ name 'Fit', "
            "which the component or another type has\n");
  EXPECT_EQ(errors("{A: {d: AData}, AData: {enum: [x]}}"),
            "c.yaml:3:9: error: the type 'A' needs the C++ name 'AData', which "
            "the component or another type has\n");
  EXPECT_EQ(errors("{A: {enum: [a_b, a-b]}}"),
            "c.yaml:3:9: error: values 'a_b' and 'a-b' both become 'kAB' in "
            "C++; rename one\n");
  EXPECT_EQ(errors("{A: {a_b: Float, a-b: Float}}"),
            "c.yaml:3:25: error: fields 'a_b' and 'a-b' both become 'a_b' in "
            "C++; rename one\n  c.yaml:3:13: note: the other is here\n");
}

TEST(GenerateTest, RefusesOptionsThatAreNotCpp) {
  EXPECT_EQ(Errors("name: a", {.name_space = "a {"}),
            "c.yaml: error: 'a {' is not a C++ namespace\n");
  EXPECT_EQ(Errors("name: a", {.stem = "a/b"}),
            "c.yaml: error: a header cannot be named 'a/b.h'\n");
}

TEST(GenerateTest, NamesClasses) {
  const auto name = [](const char* text) {
    Diagnostics diagnostics;
    return internal::ChooseIdentifiers({.name = text}, "", diagnostics).type;
  };
  EXPECT_EQ(name("train XGBoost-model"), "TrainXGBoostModel");
  EXPECT_EQ(name("EOF"), "Eof");
  EXPECT_EQ(name("3d"), "Component3d");
  EXPECT_EQ(name("input"), "InputComponent");
}

TEST(GenerateTest, KeepsTextInsideComments) {
  EXPECT_EQ(internal::Comment("a\\ \r\n\nb\rc\xE2\x80\xAE\xFF", 1),
            " // a\\ //\n //\n // b<U+000D>c<U+202E><U+FFFD>\n");
}

TEST(GenerateTest, SpellsTextReadably) {
  using Lines = std::vector<std::string>;
  EXPECT_EQ(internal::ReadableLiterals("it's größe"), Lines{"\"it's größe\""});
  EXPECT_EQ(internal::ReadableLiterals("{\"a\": 1}"),
            Lines{"R\"({\"a\": 1})\""});
  EXPECT_EQ(internal::ReadableLiterals("\"f()\""),
            Lines{"R\"text(\"f()\")text\""});
  EXPECT_EQ(internal::ReadableLiterals("a\\ \nb"),
            (Lines{R"("a\\ \n")", R"("b")"}));
}

TEST(GenerateCommandTest, NeedsEitherSrcsOrAnImplementation) {
  const std::string out = testing::TempDir() + "out";
  EXPECT_EQ(GenerateCommand({.file = kTrain, .out = out, .has_srcs = false}),
            1);
  EXPECT_FALSE(std::filesystem::exists(out));
  EXPECT_EQ(GenerateCommand({.file = kTrain, .out = out}), 0);
  EXPECT_TRUE(std::filesystem::exists(out + "/train.main.cc"));
}

TEST(RuleTest, CarriesAwkwardTextUnchanged) {
  const TaskComponent task = {.errno_ = 1, ._3d = {true}};
  EXPECT_EQ(task.Arguments()[0], nullptr);
  EXPECT_NE(task.Arguments()[1], nullptr);
  EXPECT_EQ(TaskComponent::Definition()->inputs[0].default_value,
            AwkwardText());
}

std::shared_ptr<const Component> Load(const std::string& name,
                                      const LoadOptions& options = {}) {
  Diagnostics diagnostics;
  auto component =
      LoadComponent("codegen/testdata/" + name, diagnostics, options);
  EXPECT_NE(component, nullptr) << diagnostics.ToString();
  return component ? component : std::make_shared<Component>();
}

TEST(RuleTest, DefinesExactlyWhatTheSpecLoadsAs) {
  const Component& awkward = *TaskComponent::Definition();
  EXPECT_TRUE(SameComponent(
      awkward,
      *Load("awkward.yaml",
            {.program_name = "awkward",
             .program_path = awkward.implementation->container.program_path})));
  const std::string child = "codegen/testdata/child.yaml";
  EXPECT_TRUE(SameComponent(
      *Greet::Definition(),
      *Load("graph.yaml",
            {.types = {{"who", "String"}},
             .children = {{"echo", child},
                          {"https://example.com/echo.yaml", child}},
             .on_host = true})));
  EXPECT_TRUE(SameComponent(*Nested::Definition(), *Load("nested.yaml")));
  EXPECT_TRUE(SameComponent(*Lone::Definition(), *Load("lone.yaml")));
  EXPECT_TRUE(SameComponent(*Compiled::Definition(), *Load("compiled.yaml")));
}

TEST(SameComponentTest, SeesAChangeDeepInAChild) {
  const std::string text = ReadFile("codegen/testdata/nested.yaml").value();
  const auto same_after = [&](const char* from, const char* to) {
    Diagnostics diagnostics;
    const auto changed = ParseComponent(absl::StrReplaceAll(text, {{from, to}}),
                                        "c.yaml", diagnostics);
    EXPECT_NE(changed, nullptr) << diagnostics.ToString();
    return changed && SameComponent(*changed, *Nested::Definition());
  };
  EXPECT_TRUE(same_after("name: Nested", "\nname: Nested"));
  EXPECT_FALSE(same_after("innermost", "other"));
  EXPECT_FALSE(same_after("whole: 2.0", "whole: 2"));
  EXPECT_FALSE(same_after("MODE:", "MOOD:"));
  EXPECT_FALSE(same_after("maxRetries: 2", "maxRetries: 3"));
  EXPECT_FALSE(same_after("op2: never", "op2: ever"));
}

TEST(RuleTest, BuildsAProgramThatRunsTheBody) {
  const std::string folder = testing::TempDir();
  const std::string command = absl::StrReplaceAll(
      R"("$TEST_SRCDIR/PROGRAM" --executor-input '{
        "inputs": {"parameterValues": {"3d": [false], "on": {"state": "FAILED"}}},
        "outputs": {"outputFile": "OUT/result.json", "parameters": {
          "assert": {"outputFile": "OUT/a"}, "task": {"outputFile": "OUT/b"}}}}')",
      {{"PROGRAM",
        TaskComponent::Definition()->implementation->container.program_path},
       {"OUT/", folder}});
  ASSERT_EQ(std::system(command.c_str()), 0);
  const auto result = ParseJson(ReadFile(folder + "result.json").value_or(""));
  ASSERT_TRUE(result.has_value());
  const Dict& values = result->dict().at("parameterValues").dict();
  EXPECT_EQ(values.at("assert"), AwkwardText());
  EXPECT_EQ(values.at("task").ToString(), R"([["a","b"],[false],{"a":1}])");
}

TEST(RuleTest, PassesItsOptionsToTheLoader) {
  static_assert(std::is_same_v<decltype(Greet::who)::Type, std::string>);
  static_assert(std::is_base_of_v<PipelineTask<Greet::Task>, Greet::Task>);
  const auto& graph = *Greet::Definition()->implementation;
  ASSERT_EQ(graph.tasks.size(), 2u);
  EXPECT_EQ(graph.tasks[1].component->name, "Echo");
  EXPECT_TRUE(graph.tasks[1].component->implementation->on_host);
}

}  // namespace
}  // namespace penstock::codegen
