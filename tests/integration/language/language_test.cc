// Compiles pipelines, runs their IR with real shell steps, and checks results.

#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/test_components.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/sdk/kubernetes.h"
#include "penstock/tests/integration/language/language_fixture.h"

namespace penstock {
namespace {

using runner::State;
using test::Echo;
using test::Exit;
using test::Pass;
using test::Read;
using test::Report;
using test::Write;

constexpr char kAwkward[] = "it's \"x\"\\ \n\t{{$.pipeline_job_uuid}} $HOME é";

TEST_F(LanguageTest, MergesBranchesForAnyNumberOfUses) {
  const auto n = p.Input<int64_t>("n");
  const auto size = p.If(n < 0,
                         [&] {
                           const Text word = Pass(p, "negative");
                           Pass(p, word);
                           return word;
                         })
                        .ElseIf(n == 0 || n == 1, [&] { return "small"; })
                        .Else([&] { return "large " + n; });
  p.Output("a", Pass(p, size));
  p.Output("b", size + "!");
  EXPECT_EQ(Run({{"n", "-1"}}), R"({"a":"negative","b":"negative!"})");
  EXPECT_EQ(Run({{"n", "1"}}), R"({"a":"small","b":"small!"})");
  EXPECT_EQ(Run({{"n", "7"}}), R"({"a":"large 7","b":"large 7!"})");
}

TEST_F(LanguageTest, PassesItemFieldsThroughBranchesAndLoops) {
  const List items = {Dict{{"a", 1}, {"name", "x"}, {"b", List{1, 2}}},
                      Dict{{"a", 0}, {"name", "y"}},
                      Dict{{"a", 2}, {"name", "z"}, {"b", List{3}}}};
  p.Output("out", p.ParallelFor(Pass(p, items), [&](auto item) {
    return p
        .If(Field<int64_t>(item, "a") > 0,
            [&] {
              return p.ParallelFor(Field<List>(item, "b"), [&](auto b) {
                return Pass(p, Field<std::string>(item, "name") + b);
              });
            })
        .Else([&] { return std::vector<std::string>(); });
  }));
  EXPECT_EQ(Run(), R"({"out":[["x1","x2"],[],["z3"]]})");
}

TEST_F(LanguageTest, ReusesATaskWithoutOutputsOnlyIfItAsks) {
  const auto step = Exit(0, "effect");
  p.Add(Call{step});
  p.Add(Call{step}).Caching(true);
  p.ParallelFor({1}, [&](auto) { p.Add(Call{step}).Caching(true); });
  p.WithSettings(Settings().Caching(true), [&] { p.Add(Call{step}); });
  Run();
  Run();
  EXPECT_THAT(tasks, testing::ElementsAre(testing::Key("effect"),
                                          testing::Key("effect-4")));
}

TEST_F(LanguageTest, NestedLoopsCollectWhatTheirTypeSays) {
  const auto inner = [&](auto a) {
    return p.ParallelFor({1, 2}, [&](auto b) { return Pass(p, a + b); });
  };
  const Value<std::vector<std::string>> flat = p.ParallelFor({"a", "b"}, inner);
  const Value<std::vector<std::vector<std::string>>> nested = p.ParallelFor(
      {"a", "b"},
      [&](auto a) { return Value<std::vector<std::string>>(inner(a)); });
  p.Output("flat", flat);
  p.Output("nested", nested);
  EXPECT_EQ(Run(), R"({"flat":["a1","a2","b1","b2"],)"
                   R"("nested":[["a1","a2"],["b1","b2"]]})");
}

TEST_F(LanguageTest, LoopsOverInputsAndRunTimeParts) {
  const auto rates = p.Input<std::vector<double>>("rates", {0.5, 1.5});
  const auto [same, all] = p.ParallelFor(
      rates, [&](auto rate) { return std::tuple(rate, Pass(p, rates)); });
  p.Output("same", same);
  p.Output("all", all);
  p.Output("parts", p.ParallelFor({Pass(p, 1), Pass(p, 2)},
                                  [&](auto n) { return Pass(p, n); }));
  EXPECT_EQ(Run(),
            R"({"all":[[0.5,1.5],[0.5,1.5]],"parts":[1,2],"same":[0.5,1.5]})");
  EXPECT_EQ(Run({{"rates", "[]"}}), R"({"all":[],"parts":[1,2],"same":[]})");
}

TEST_F(LanguageTest, CollectedArtifactsReachALaterBranchWhole) {
  const auto files = p.ParallelFor(
      {"a", "b"}, [&](auto x) { return Value<Model>(WriteFile(x, "Model")); });
  p.Output("out", p.If(p.Input<bool>("flag", true), [&] {
                     return p.ParallelFor(files, [&](auto file) {
                       return ReadFile(file, "Model");
                     });
                   }).Else([&] { return std::vector<std::string>(); }));
  EXPECT_EQ(Run(), R"({"out":["a\n","b\n"]})");
}

TEST_F(LanguageTest, ABranchCanReturnAnEarlierArtifact) {
  const Value<Model> old_model = WriteFile("old", "Model");
  const auto model = p.If(p.Input<bool>("retrain"), [&] {
                        return Value<Model>(WriteFile("new", "Model"));
                      }).Else([&] { return old_model; });
  p.Output("out", ReadFile(model, "Model"));
  EXPECT_EQ(Run({{"retrain", "true"}}), R"({"out":"new\n"})");
  EXPECT_EQ(Run({{"retrain", "false"}}), R"({"out":"old\n"})");
}

TEST_F(LanguageTest, TextStaysText) {
  const auto input = p.Input<std::string>("input");
  const auto count = p.Input<int64_t>("count", 3);
  p.Output("constant", Pass(p, kAwkward));
  p.Output("input", input);
  p.Output("equal", p.If(input == kAwkward, [] { return true; }).Else([] {
    return false;
  }));
  p.Output("texts", Pass(p, Value<Dict>{{"id", "id-" + input}, {"n", 1}}));
  p.Output("mixed", Pass(p, Value<List>{input, count, kAwkward,
                                        Value<Dict>{{"on", Pass(p, true)}}}));
  const nlohmann::json expected = {
      {"constant", kAwkward},
      {"input", kAwkward},
      {"equal", true},
      {"texts", {{"id", std::string("id-") + kAwkward}, {"n", 1}}},
      {"mixed", {kAwkward, 3, kAwkward, {{"on", true}}}}};
  EXPECT_EQ(Run({{"input", kAwkward}}), expected.dump());
}

TEST_F(LanguageTest, BracesNestAroundRunTimeParts) {
  const auto n = p.Input<int64_t>("n", 3);
  const auto name = p.Input<std::string>("name", "adam");
  const Value<Dict> config = {{"solver", {{"name", name}, {"steps", {n, 2}}}},
                              {"one", {n}},
                              {"words", {"a", "b"}},
                              {"rows", {{name, n}, {"b", 1}}},
                              {"none", Dict{}}};
  p.Output("dict", Pass(p, config));
  p.Output("list", Pass(p, Value<List>{{{"n", n}}, {"n", n}}));
  EXPECT_EQ(Run(),
            R"({"dict":{"none":{},"one":[3],"rows":[["adam",3],["b",1]],)"
            R"("solver":{"name":"adam","steps":[3,2]},"words":["a","b"]},)"
            R"("list":[{"n":3},["n",3]]})");
}

TEST_F(LanguageTest, AMissingFieldFailsTheRunByName) {
  p.Output("out", Pass(p, Field<double>(p.Input<Dict>("config"), "rat")));
  Run({{"config", R"({"rate": 1})"}}, State::kFailed);
  EXPECT_NE(message.find("'rat'"), std::string::npos) << message;
}

TEST_F(LanguageTest, ExitTaskSeesAFailureInALoop) {
  p.WithExitTask(Call{Report()}, [&] {
    p.ParallelFor({1, 2}, [&](auto n) {
      p.If(n == 2, [&] { p.Add(Call{Exit(1, "fail")}); });
    });
  });
  Run({}, State::kFailed);
  EXPECT_EQ(tasks.at("report")[0].outputs.parameters.at("out")["state"],
            "FAILED");
}

TEST_F(LanguageTest, ExitScopesNestAndTakeEarlierResults) {
  const auto clean_up = [](Pipeline& sub) {
    sub.Add(Call{Report()});
    Pass(sub, sub.Input<std::string>("name"));
  };
  p.Output("out", p.ParallelFor({"a", "b"}, [&](auto item) {
    return p.WithExitTask(
        SubPipeline{"clean up", clean_up, {{"name", Pass(p, item)}}},
        [&] { return Pass(p, item + "!"); });
  }));
  EXPECT_EQ(Run(), R"({"out":["a!","b!"]})");
  EXPECT_EQ(tasks.at("report").size(), 2);
}

TEST_F(LanguageTest, AfterASkippedBranchStillRuns) {
  const auto branch = p.If(p.Input<bool>("flag", false), [&] { Pass(p, 1); });
  p.Add(Call{Exit(0, "later")}).After(branch);
  Run();
  EXPECT_FALSE(tasks.contains("echo"));
  EXPECT_TRUE(tasks.contains("later"));
}

TEST_F(LanguageTest, IgnoringAFailureGivesTheDefault) {
  const auto fail = test::Load(R"(
name: fail
outputs: [{name: out, type: String}]
implementation: {container: {image: i, command: ["false", {outputPath: out}]}}
)");
  const auto mend = test::Load(R"(
name: mend
inputs: [{name: in, type: String, default: none}]
implementation: {container: {image: i, command: [echo, {inputValue: in}]}}
)");
  p.Add(Call{mend, {{"in", p.Add(Call{fail}).Output("out")}}})
      .IgnoreUpstreamFailure();
  Run({}, State::kFailed);
  EXPECT_EQ(tasks.at("mend")[0].command.back(), "none");
}

TEST_F(LanguageTest, OpenOutputsBecomeWhatTheirConsumersNeed) {
  p.Output("value", Text(WriteFile("a\n")));
  p.Output("file", ReadFile(WriteFile("b")));
  EXPECT_EQ(Run(), R"({"file":"b\n","value":"a\n"})");
  EXPECT_FALSE(tasks.contains("to-value"));

  p = Pipeline("test");
  const Value<Open> both = WriteFile("7");
  p.Output("file", ReadFile(both));
  p.Output("text", Pass(p, Text(both)));
  p.Output("again", "#" + both);
  p.Output("number", Pass(p, Value<int64_t>(both)));
  p.Output("list", Value<std::vector<int64_t>>(p.ParallelFor(
                       {"1", "2"}, [&](auto x) { return WriteFile(x); })));
  EXPECT_EQ(Run(), R"({"again":"#7","file":"7\n","list":[1,2],)"
                   R"("number":7,"text":"7"})");
  EXPECT_TRUE(tasks.contains("to-value-2"));
  EXPECT_FALSE(tasks.contains("to-value-3"));
}

TEST_F(LanguageTest, ValuesFeedFilesAndFilesFeedValues) {
  p.Output("constant", ReadFile("text"));
  p.Output("flag", ReadFile(true));
  p.Output("output", ReadFile(Pass(p, "string"), "String"));
  p.Output("forced", As<int64_t>(Pass(p, "12")));
  p.Output("file", p.Add(Call{Echo(""), {{"in", WriteFile("m", "Model")}}})
                       .Output<std::string>("out"));
  EXPECT_EQ(Run(), R"({"constant":"text","file":"m","flag":"True",)"
                   R"("forced":12,"output":"string"})");
}

TEST_F(LanguageTest, CopiesFileOutputsAndSetsRunTimeVariables) {
  const std::string path = testing::TempDir() + "/fixed name";
  const auto tool = test::Load(R"(
name: tool
outputs: [{name: out}]
implementation:
  container:
    image: i
    command: [sh, -c, 'echo "$WORD $FIXED" >"$0"', ")" +
                               path + R"("]
    fileOutputs: {out: ")" + path +
                               "\"}");
  p.Output("out", p.Add(Call{tool})
                      .Env("WORD", "a " + Pass(p, "b"))
                      .Env("FIXED", "c")
                      .Output<std::string>("out"));
  EXPECT_EQ(Run(), R"({"out":"a b c"})");
}

TEST_F(LanguageTest, ImportsFromInputsAndFromOutputs) {
  const std::string path = testing::TempDir() + "/data.txt";
  std::ofstream(path) << "rows";
  const auto data = p.Input<Dataset>("data");
  p.Output("input", ReadFile(data, "Dataset"));
  p.Output("again", ReadFile(p.Import<Dataset>(UriOf(data)), "Dataset"));
  p.Output("constant", ReadFile(p.Import<Dataset>(path), "Dataset"));
  EXPECT_EQ(Run({{"data", path}}),
            R"({"again":"rows","constant":"rows","input":"rows"})");
}

TEST_F(LanguageTest, SubPipelinesKeepTheirOwnBodies) {
  const auto with = [](const char* mark) {
    return [mark](Pipeline& sub) {
      const auto name = sub.Input<std::string>("name");
      sub.Output("all", sub.ParallelFor({1, 2}, [&](auto n) {
        return Pass(sub, name + mark + n);
      }));
    };
  };
  const auto [plus, minus] = p.ParallelFor({"a", "b"}, [&](auto name) {
    const auto call = [&](const char* mark) {
      return p.Add(SubPipeline{"sub", with(mark), {{"name", name}}})
          .template Output<List>("all");
    };
    return std::tuple{call("+"), call("-")};
  });
  p.Output("plus", plus);
  p.Output("minus", minus);
  EXPECT_EQ(Run(), R"({"minus":[["a-1","a-2"],["b-1","b-2"]],)"
                   R"("plus":[["a+1","a+2"],["b+1","b+2"]]})");
}

TEST_F(LanguageTest, ASubPipelineWaitsForAnArgumentThatItDoesNotRead) {
  const Text late = p.Add(Call{Echo("String"), {{"in", "a"}}})
                        .After(p.Add(Call{Exit(1, "fail")}))
                        .Output<std::string>("out");
  const auto inner = [](Pipeline& sub) {
    sub.Input<std::string>("unread");
    sub.Add(Call{Exit(0, "inside")});
  };
  p.Add(SubPipeline{"sub", inner, {{"unread", late + "!"}}});
  Run({}, State::kFailed);
  EXPECT_FALSE(tasks.contains("inside"));
}

TEST_F(LanguageTest, AReturnedInputWaitsForItsScope) {
  const Text folder = p.Input<std::string>("folder", "data");
  Pass(p, p.WithGroup("fill", [&] {
    p.Add(Call{Exit(1, "fail")});
    return folder;
  }));
  Run({}, State::kFailed);
  EXPECT_FALSE(tasks.contains("echo"));
}

TEST_F(LanguageTest, ItemsOfInnerListsKeepTheirType) {
  const auto rows = p.Input<std::vector<std::vector<std::string>>>("rows");
  p.Output("out", p.ParallelFor(rows, [&](auto row) {
    return p.ParallelFor(row, [&](auto cell) {
      return Pass(p, Value<Dict>{{"cell", cell}, {"n", Pass(p, 1)}});
    });
  }));
  EXPECT_EQ(Run({{"rows", R"([["7"]])"}}), R"({"out":[{"cell":"7","n":1}]})");
}

TEST_F(LanguageTest, AbsenceOrTheDefaultReachesASubPipeline) {
  const auto greet = test::Load(R"(
name: greet
inputs: [{name: a, type: String, optional: true}, {name: b, type: String}]
outputs: [{name: out, type: String}]
implementation:
  container:
    image: i
    command: [sh, -c, 'printf "%s" "$*" >"$0"', {outputPath: out},
              {if: {cond: {isPresent: a}, then: {inputValue: a}, else: none}},
              {inputValue: b}]
)");
  const auto inner = [&](Pipeline& sub) {
    sub.Output("out",
               sub.Add(Call{greet,
                            {{"a", sub.OptionalInput<std::string>("a")},
                             {"b", sub.Input<std::string>("b", "default")}}})
                   .Output("out"));
  };
  const auto x = p.OptionalInput<std::string>("x");
  p.Output("left", p.Add(SubPipeline{"one", inner}).Output("out"));
  p.Output(
      "passed",
      p.Add(SubPipeline{"two", inner, {{"a", x}, {"b", x}}}).Output("out"));
  EXPECT_EQ(Run(), R"({"left":"none default","passed":"none default"})");
  EXPECT_EQ(Run({{"x", "y"}}), R"({"left":"none default","passed":"y y"})");
}

TEST_F(LanguageTest, ACompiledPipelineIsAComponent) {
  Pipeline inner("inner");
  const auto name = inner.Input<std::string>("name", "z");
  inner.Output("all", inner.ParallelFor({1, 2}, [&](auto n) {
    return Pass(inner, name + n);
  }));
  Diagnostics diagnostics;
  const auto component =
      test::Load(Compile(inner, diagnostics).value().ToYaml());
  p.Output("each", p.ParallelFor({"a", "b"}, [&](auto item) {
    return p.Add(Call{component, {{"name", item}}})
        .template Output<List>("all");
  }));
  p.Output("default", p.Add(Call{component}).Output("all"));
  EXPECT_EQ(Run(),
            R"({"default":["z1","z2"],"each":[["a1","a2"],["b1","b2"]]})");
}

TEST_F(LanguageTest, RunsAGraphComponent) {
  const auto graph = test::Load(R"(
name: graph
inputs: [{name: Some text}, {name: loud, type: Boolean, default: false}]
outputs: [{name: Result}]
implementation:
  graph:
    tasks:
      second:
        componentRef:
          spec: &twice
            inputs: [{name: in}]
            outputs: [{name: out}]
            implementation:
              container:
                image: i
                command: [sh, -c, 'cat "$0" "$0" >"$1"', {inputPath: in}, {outputPath: out}]
        arguments: {in: {taskOutput: {taskId: first, outputName: out}}}
      first:
        componentRef: {spec: *twice}
        arguments: {in: {graphInput: {inputName: Some text}}}
      shout:
        componentRef: {spec: *twice}
        arguments: {in: "!"}
        isEnabled: {graphInput: {inputName: loud}}
    outputValues: {Result: {taskOutput: {taskId: second, outputName: out}}}
)");
  p.Output(
      "out",
      p.Add(Call{graph, {{"Some text", "a"}, {"loud", p.Input<bool>("loud")}}})
          .Output<std::string>("Result"));
  EXPECT_EQ(Run({{"loud", "false"}}), R"({"out":"aaaa"})");
  EXPECT_FALSE(tasks.contains("shout"));
  Run({{"loud", "true"}});
  EXPECT_TRUE(tasks.contains("shout"));
}

TEST_F(LanguageTest, ExpandsFactsOfTheRun) {
  p.Configure({.workspace = Workspace{.size = "1Gi"}});
  p.Output("task", Pass(p, "in " + TaskName()));
  Pass(p, WorkspacePath() + "/file");
  EXPECT_EQ(Run(), R"({"task":"in echo"})");
  EXPECT_TRUE(tasks.at("echo-2")[0].command[3].ends_with("/workspace/file"));
}

TEST_F(LanguageTest, GivesEachClaimANameAndPassesItOn) {
  p.ParallelFor({1, 2}, [&](auto) {
    const Text claim =
        p.Add(kubernetes::CreatePvc{.size = "1Gi", .name_suffix = "-data"})
            .name();
    p.WithExitTask(kubernetes::DeletePvc{.name = claim}, [&] {
      p.Add(Call{Exit(0, "use")}).With(kubernetes::PvcMount{claim, "/data"});
    });
  });
  EXPECT_EQ(Run(), "{}");
  std::set<std::string> created;
  std::set<std::string> deleted;
  for (const auto& task : tasks.at("createpvc")) {
    created.insert(task.outputs.parameters.at("name").get<std::string>());
  }
  for (const auto& task : tasks.at("deletepvc")) {
    deleted.insert(task.inputs.parameters.at("pvc_name").get<std::string>());
  }
  ASSERT_EQ(created.size(), 2);
  EXPECT_TRUE(created.begin()->ends_with("-data"));
  EXPECT_EQ(deleted, created);
}

TEST_F(LanguageTest, RefusesAClaimWithANameAndASuffix) {
  const auto claim = p.Add(
      kubernetes::CreatePvc{.size = "1Gi",
                            .name = "data-" + p.Input<int64_t>("n", 7),
                            .name_suffix = p.Input<std::string>("suffix", "")});
  p.Output("name", claim.name());
  EXPECT_EQ(Run(), R"({"name":"data-7"})");
  EXPECT_EQ(Run({{"suffix", "-x"}}, State::kFailed), "{}");
}

TEST_F(LanguageTest, ComputesTheValuesOfKubernetesSettings) {
  const auto secret = p.OptionalInput<std::string>("secret");
  p.ParallelFor(std::vector<Dict>{{{"disk", "ssd"}}}, [&](auto item) {
    p.Add(Call{Exit(0, "use")})
        .With(kubernetes::SecretAsVolume{secret, "/secret"})
        .With(kubernetes::NodeSelectorJson{
            .labels = {{"disk", Field<std::string>(item, "disk")}}});
  });
  EXPECT_EQ(Run(), "{}");
  EXPECT_EQ(tasks.at("pass-value")[0].outputs.parameters.at("output").dump(),
            R"({"disk":"ssd"})");
}

}  // namespace
}  // namespace penstock
