// Compiles pipelines with structs, and runs them locally and on the model of
// Kubeflow's backend.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/test_components.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/sdk/base/files.h"
#include "penstock/tests/differential/model/cluster.h"
#include "tests/integration/structs/parse.h"
#include "tests/integration/structs/show.h"
#include "tests/integration/structs/train.h"

namespace penstock {
namespace {

using ml::Optimizer;
using ml::Stage;
using ml::Trial;
using ::testing::HasSubstr;

class StructRunsTest : public testing::Test {
 protected:
  // Gives the output "out", or the reason for failing.
  std::string RunLocally(const std::string& text) {
    const CompiledPipeline compiled = Compiled();
    std::string log;
    const auto keep_log = [&](const runner::TaskRecord& task) {
      if (task.state != runner::State::kFailed) return;
      log += internal::ReadFile(task.log).value_or("");
    };
    const auto run = runner::Run::Start(compiled.document(),
                                        {.params = {{"text", text}},
                                         .root = testing::TempDir() + "runs",
                                         .host_access = compiled.host_access(),
                                         .on_task = keep_log});
    if (!run.ok()) return run.status().ToString();
    const runner::RunResult result = (*run)->Wait();
    if (result.state != runner::State::kSucceeded) return result.message + log;
    return result.outputs.parameters.at("out").get<std::string>();
  }

  // Gives what the task `show` wrote, or the reason for failing.
  std::string RunOnModel(const std::string& text) {
    const CompiledPipeline compiled = Compiled();
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(testing::TempDir());
    const auto run = differential::model::Cluster(/*seed=*/1)
                         .Start(compiled.document(), {{"text", text}});
    std::filesystem::current_path(before);
    if (!run.succeeded) return run.message;
    return run.tasks.back().outputs.at("shown").get<std::string>();
  }

  CompiledPipeline Compiled() {
    Diagnostics diagnostics;
    std::optional<CompiledPipeline> compiled = Compile(p, diagnostics);
    EXPECT_EQ(diagnostics.ToString(Severity::kError), "");
    return std::move(compiled).value();
  }

  std::string Errors() {
    Diagnostics diagnostics;
    EXPECT_FALSE(Compile(p, diagnostics));
    return diagnostics.ToString(Severity::kError);
  }

  void Give(const Value<std::string>& text) {
    p.Output("out", p.Add(Show{.text = text}).shown());
  }

  Pipeline p{"structs"};
  Value<Trial> trial =
      p.Add(Parse{.text = p.Input<std::string>("text")}).trial();
};

TEST_F(StructRunsTest, RefusesABadParamBeforeAnyTaskStarts) {
  p.Output("trials", p.Input<std::vector<Trial>>("trials"));
  const auto run = runner::Run::Start(
      Compiled().document(),
      {.params =
           {{"text", "{}"},
            {"trials",
             R"([{"rate": 1}, {"rate": 1, "stages": [{"epochs": "x"}]}])"}},
       .root = testing::TempDir() + "refused"});
  EXPECT_THAT(run.status().message(),
              HasSubstr("trials[1].stages[0].epochs: 'x' is not an integer"));
}

TEST_F(StructRunsTest, ReadsDefaultsForFieldsThatAreMissingOrNull) {
  const auto cooldown = trial.cooldown().value_or(Stage{.epochs = 9});
  Give("" + trial.layers() + " " + trial.optimizer() + " " +
       trial.seed().has_value() + " " + trial.seed().value_or(-1) + " " +
       trial.seed().value_or(-2) + " " + trial.warmup().epochs() + " " +
       trial.warmup().tag() + " " + trial.stages() + " " + cooldown.epochs() +
       " " + cooldown.frozen().has_value());
  // The IR can then be given to a real cluster too.
  if (const char* folder = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR")) {
    ASSERT_TRUE(Compiled().Write(std::string(folder) + "/defaults.yaml").ok());
  }

  const std::string defaults = "2 sgd false -1 -2 5 warm [] 9 false";
  for (const auto& [given, shown] : {
           std::pair<std::string, std::string>{R"({"rate": 1})", defaults},
           {R"({"rate": 1, "layers": null, "seed": null, "warmup": null})",
            defaults},
           {R"({"rate": 1, "layers": 0, "optimizer": "adam", "seed": 0,
                "warmup": {"epochs": 1},
                "cooldown": {"epochs": 3, "frozen": []}})",
            "0 adam true 0 0 1 it's {{plain}} [] 3 true"},
       }) {
    EXPECT_EQ(RunLocally(given), shown);
    EXPECT_EQ(RunOnModel(given), shown);
  }
}

TEST_F(StructRunsTest, LoopsOverAFieldThatHasADefault) {
  Give("" + p.ParallelFor(trial.stages(), [&](auto stage) {
    return p.Add(Show{.text = stage.tag() + stage.epochs()}).shown();
  }));
  for (const auto& [given, shown] : {
           std::pair{R"({"rate": 1})", "[]"},
           {R"({"rate": 1, "stages": [{"epochs": 3, "tag": "x"}]})",
            R"(["x3"])"},
       }) {
    EXPECT_EQ(RunLocally(given), shown);
    EXPECT_EQ(RunOnModel(given), shown);
  }
}

TEST_F(StructRunsTest, AProgramCompletesAndChecksWhatItGets) {
  const auto outcome = p.Add(Train{.trial = trial, .extra = {}}).outcome();
  Give("" + outcome.trial());
  EXPECT_EQ(
      RunLocally(
          R"({"rate": 0.5, "seed": null, "layers": 3.0, "warmup": {"epochs": 5}})"),
      R"({"layers":3,"optimizer":"sgd","rate":0.5,"stages":[],"warmup":{"epochs":5,"tag":"it's {{plain}}"}})");
  EXPECT_THAT(RunLocally(R"({"rate": 1, "optimizer": "adm"})"),
              HasSubstr("input 'trial' is wrong: trial.optimizer is \"adm\", "
                        "not one of sgd, adam, 1-cycle"));
  EXPECT_THAT(RunLocally(R"({"rate": 1, "stages": [{"epochs": 1.5}]})"),
              HasSubstr("trial.stages[0].epochs is 1.5, not an integer"));
  EXPECT_THAT(RunLocally(R"({"rat": 1})"),
              HasSubstr("'rat', which Trial lacks; did you mean 'rate'?"));
  EXPECT_THAT(RunLocally("{}"), HasSubstr("trial.rate is missing"));
  EXPECT_THAT(RunLocally(R"({"rate": 0})"),
              HasSubstr("output 'outcome' is wrong: outcome.loss holds inf"));
}

TEST_F(StructRunsTest, ALoopKeepsTheStructsOfTrialsThatSucceed) {
  const auto outcomes = p.ParallelFor(
      {Trial{.rate = 0}, Trial{.rate = 4, .warmup = trial.warmup()}},
      [&](auto item) {
        return p.Add(Train{.trial = item}).MayFail().outcome();
      });
  Give("" + p.ParallelFor(outcomes, [](auto outcome) {
    return outcome.trial().warmup().tag() + " " + outcome.loss();
  }));
  EXPECT_EQ(RunLocally(R"({"rate": 1})"), R"(["warm 0.25"])");
}

TEST_F(StructRunsTest, ASubPipelineTakesAndGivesAStruct) {
  const auto deepen = [](Pipeline& inner) {
    const auto given = inner.Input<Trial>("trial");
    inner.Output("trial", Trial{.rate = given.rate(),
                                .layers = 8,
                                .seed = inner.OptionalInput<int64_t>("seed")});
  };
  const auto deeper = p.Add(SubPipeline{"deepen", deepen, {{"trial", trial}}})
                          .Output<Trial>("trial");
  Give("" + deeper.rate() + " " + deeper.layers() + " " +
       deeper.seed().has_value());
  EXPECT_EQ(RunLocally(R"({"rate": 0.5})"), "0.5 8 false");
  EXPECT_EQ(RunOnModel(R"({"rate": 0.5})"), "0.5 8 false");
}

TEST_F(StructRunsTest, APipelineInputHasPlainTypesInTheIr) {
  p.Input<Trial>("trial", Trial{.rate = 1});
  p.Input<Optimizer>("optimizer", Optimizer::kAdam);
  const CompiledPipeline compiled = Compiled();
  const auto& inputs =
      compiled.document().spec.root().input_definitions().parameters();
  using ml_pipelines::ParameterType;
  EXPECT_EQ(inputs.at("trial").parameter_type(), ParameterType::STRUCT);
  const auto& fields = inputs.at("trial").default_value().struct_value();
  EXPECT_EQ(fields.fields().at("layers").number_value(), 2);
  EXPECT_EQ(inputs.at("optimizer").parameter_type(), ParameterType::STRING);
  EXPECT_EQ(inputs.at("optimizer").literals_size(), 3);
}

TEST_F(StructRunsTest, CallRefusesAnotherStruct) {
  p.Add(Call{Train::Definition(), {{"trial", trial.warmup()}}});
  p.Add(Call{test::Load("{name: other, types: {Trial: {rate: Float}}, "
                        "inputs: [{name: trial, type: Trial}]}"),
             {{"trial", Value<Dict>(trial)}}});
  const std::string errors = Errors();
  EXPECT_THAT(errors, HasSubstr("takes Trial, but is given Stage"));
  EXPECT_THAT(errors, HasSubstr("two specs declare that type differently"));
}

TEST_F(StructRunsTest, CallChecksWhatADictSpellsOut) {
  const auto call = [&](const Value<Dict>& fields) {
    p.Add(Call{Train::Definition(), {{"trial", fields}}});
  };
  call({{"rate", 1}, {"optimizer", "adm"}});
  call({{"rate", trial.rate()}, {"layrs", 1}});
  call({{"rate", trial.optimizer()}});
  call({{"layers", trial.layers()}});
  const std::string errors = Errors();
  EXPECT_THAT(errors, HasSubstr("trial.optimizer: 'adm' is not one of"));
  EXPECT_THAT(errors, HasSubstr("no field 'layrs'; did you mean 'layers'?"));
  EXPECT_THAT(errors, HasSubstr("rate takes Float, but is given Optimizer"));
  EXPECT_THAT(errors, HasSubstr("Trial.rate: this required field is missing"));
}

TEST_F(StructRunsTest, ReadsByNameAreCheckedToo) {
  Give("" + Field<int64_t>(trial, "sead"));
  p.Add(Show{.text = Field<std::string>(trial, "rate")});
  p.Add(Show{.text = "" + trial.seed().value_or(trial.layers())});
  p.If(Field(trial, "optimizer") == "adm", [&] { p.Add(Show{.text = "a"}); });
  const std::string errors = Errors();
  EXPECT_THAT(errors, HasSubstr("Trial has no field 'sead'"));
  EXPECT_THAT(errors, HasSubstr("Trial.rate is Float, not String"));
  EXPECT_THAT(errors, HasSubstr("value_or needs a constant"));
  EXPECT_THAT(errors, HasSubstr("'adm' is not one of sgd, adam"));
}

}  // namespace
}  // namespace penstock
