// Compares runs and traces their files, as a user would.

#include <filesystem>
#include <fstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// It imports `data`, makes a folder of it, and scores that with `rate`.
constexpr char kPipeline[] = R"yaml(
pipelineInfo: {name: study}
schemaVersion: 2.1.0
root:
  inputDefinitions:
    parameters:
      data: {parameterType: STRING, isOptional: true, defaultValue: rows.csv}
      rate: {parameterType: NUMBER_DOUBLE, isOptional: true, defaultValue: 0.5}
  dag:
    tasks:
      load:
        taskInfo: {name: load}
        componentRef: {name: load}
        inputs: {parameters: {uri: {componentInputParameter: data}}}
      fit:
        taskInfo: {name: fit}
        componentRef: {name: fit}
        cachingOptions: {enableCache: true}
        dependentTasks: [load]
        inputs:
          parameters: {rate: {componentInputParameter: rate}}
          artifacts:
            rows: {taskOutputArtifact: {producerTask: load, outputArtifactKey: artifact}}
components:
  load:
    executorLabel: load
    inputDefinitions: {parameters: {uri: {parameterType: STRING}}}
    outputDefinitions: {artifacts: {artifact: {artifactType: {schemaTitle: system.Dataset}}}}
  fit:
    executorLabel: fit
    inputDefinitions:
      parameters: {rate: {parameterType: NUMBER_DOUBLE}}
      artifacts: {rows: {artifactType: {schemaTitle: system.Dataset}}}
    outputDefinitions:
      artifacts:
        model: {artifactType: {schemaTitle: system.Model}}
        scores: {artifactType: {schemaTitle: system.Metrics}}
deploymentSpec:
  executors:
    load:
      importer:
        artifactUri: {runtimeParameter: uri}
        typeSchema: {schemaTitle: system.Dataset}
    fit:
      container:
        image: busybox
        command:
        - sh
        - -c
        - |
          mkdir -p "$1" && echo "weights $0" > "$1/weights"
          printf '{"artifacts": {"scores": {"artifacts": [{"metadata": {"loss": %s}}]} } }' "$0" > "$2"
        - "{{$.inputs.parameters['rate']}}"
        - "{{$.outputs.artifacts['model'].path}}"
        - "{{$.outputs.output_file}}"
)yaml";

// Each test has a project folder of its own.
class HistoryTest : public testing::Test {
 protected:
  HistoryTest() {
    std::filesystem::create_directories(folder_);
    std::ofstream(folder_ + "/study.yaml") << kPipeline;
    std::ofstream(folder_ + "/rows.csv") << "a,b\n";
  }

  Outcome Shell(const std::string& script) const {
    return RunProgram(
        "/bin/sh",
        {"-c",
         absl::StrCat(R"(penstock() { "$0" "$@"; }; cd "$1" && )", script),
         Runfile("tools/penstock"), folder_});
  }

  std::string Output(const std::string& script) const {
    const Outcome outcome = Shell(script);
    EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.err;
    return outcome.out;
  }

  // Returns the run's id.
  std::string Study(const std::string& flags = "") const {
    return Json::parse(
               Output("penstock run study.yaml --on-host --json " + flags))
        .at("run");
  }

  const std::string folder_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(HistoryTest, ComparesDefaultsAndTheMetricsOfReusedTasks) {
  const std::string first = Study();
  const std::string second = Study("--param rate=0.25");
  const std::string third = Study("--param rate=0.5");
  EXPECT_THAT(Output("penstock runs compare --sort -fit.loss --sort started"),
              ContainsRegex(absl::StrCat("^RUN +STATE +fit.loss +rate +TIME\n",
                                         first, " +SUCCEEDED +0.5 +0.5 .*",
                                         third, " +SUCCEEDED +0.5 +0.5 .*",
                                         second, " +SUCCEEDED +0.25 +0.25 ")));
  const Json chosen =
      Json::parse(Output("penstock runs compare --json last " + first));
  ASSERT_EQ(chosen.size(), 2);
  EXPECT_EQ(chosen[0]["run"], third);
  EXPECT_EQ(chosen[0]["parameters"], Json::object());
  EXPECT_THAT(Shell("penstock runs compare --pipeline stody").err,
              HasSubstr("did you mean 'study'"));
}

TEST_F(HistoryTest, ThePageKeepsTextAsTextAndReplacesNoInput) {
  Study();
  Output("cp rows.csv '<xmp>'");
  Study("--param 'data=<xmp>'");
  EXPECT_THAT(Output("penstock runs compare --html /dev/stdout"),
              AllOf(HasSubstr("<td>&lt;xmp&gt;"), Not(HasSubstr("<xmp>"))));
  EXPECT_EQ(Shell("penstock runs compare --html rows.csv").status, 1);
  EXPECT_EQ(Contents(folder_ + "/rows.csv"), "a,b\n");
}

TEST_F(HistoryTest, RecordsTheCommitAndWhetherTrackedFilesChanged) {
  const auto git_of_a_run = [&] {
    Study();
    return Json::parse(Output("penstock runs show --json"))
        .value("git", Json());
  };
  if (Shell("git init -q").status != 0) GTEST_SKIP() << "there is no git";
  EXPECT_EQ(git_of_a_run(), Json());
  const std::string commit = Output(
      "git add rows.csv && git -c user.name=a -c user.email=a@example.com "
      "commit -qm a && printf %s $(git rev-parse HEAD)");
  EXPECT_EQ(git_of_a_run(),
            Json({{"commit", commit}, {"uncommitted_changes", false}}));
  Output("echo 1,2 >> rows.csv");
  EXPECT_EQ(git_of_a_run()["uncommitted_changes"], true);
  EXPECT_THAT(Output("penstock runs compare"),
              HasSubstr(commit.substr(0, 8) + "* "));
}

TEST_F(HistoryTest, ShowHasParametersTimesAndMetadata) {
  Study("--param rate=2.5");
  Json run = Json::parse(Output("penstock runs show --json -t fit"));
  EXPECT_EQ(run["parameters"], Json({{"data", "rows.csv"}, {"rate", 2.5}}));
  Json& fit = run["tasks"][0];
  EXPECT_EQ(fit["artifacts"]["scores"]["metadata"]["loss"], 2.5);
  EXPECT_EQ(fit["artifacts"]["model"]["uri"], fit["outputs"]["model"]);
  EXPECT_LT(run.at("start_time"), fit.at("start_time"));
  EXPECT_LT(fit.at("end_time"), run.at("end_time"));
}

TEST_F(HistoryTest, TracesACopyBackToItsImport) {
  const std::string maker = Study();
  Study("--param rate=0.25");
  const std::string reuser = Study();
  Output("cp -r .penstock/runs/" + maker + "/tasks/*-fit/model kept");
  EXPECT_THAT(
      Output("penstock runs which kept/weights"),
      AllOf(HasSubstr("is weights in output model of fit in run " + maker),
            HasSubstr("reused by run " + reuser),
            ContainsRegex("task fit\n  rate=0.5\n  rows <- /.*/rows.csv "
                          ".imported.")));
  Json folder = Json::parse(Output("penstock runs which kept --json"));
  ASSERT_EQ(folder["matches"].size(), 1);
  EXPECT_EQ(folder["matches"][0]["reused_by"], Json::array({reuser}));
  EXPECT_EQ(folder["tasks"][0]["inputs"]["rows"]["source"]["task"], 1);
  EXPECT_EQ(folder["tasks"][1]["is_import"], true);

  Output("penstock runs delete " + maker);
  EXPECT_THAT(Output("penstock runs which kept"),
              HasSubstr("run " + maker + ", which was deleted\ntask fit"));
  EXPECT_THAT(Shell("echo >> kept/weights; penstock runs which kept").err,
              HasSubstr("no kept run made or imported the content of kept"));
}

TEST_F(HistoryTest, FollowsAnImportIntoTheRunThatMadeIt) {
  const std::string first = Study();
  Study("--param rate=2.5 --param data=$(ls .penstock/runs/*/tasks/*/model/*)");
  EXPECT_THAT(
      Output("echo weights 2.5 > mine && penstock runs which mine"),
      AllOf(HasSubstr("rows <- weights in output model of fit in run " + first),
            HasSubstr("rows.csv (imported)")));
}

}  // namespace
}  // namespace penstock::test
