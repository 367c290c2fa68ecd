#include "penstock/runtime/component/contract/executor.h"

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/ports.h"

namespace penstock::internal {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

static_assert(std::is_assignable_v<Result<int64_t>&, size_t>);
static_assert(std::is_assignable_v<Result<double>&, int>);
static_assert(!std::is_assignable_v<Result<int64_t>&, double>);
static_assert(!std::is_assignable_v<Result<bool>&, const char*>);

class ExecutorTest : public testing::Test {
 protected:
  void TearDown() override {
    unsetenv("KFP_POD_NAME");
    unsetenv("PENSTOCK_LOCAL_RUN");
  }

  // Returns what a body sees of an input's metadata, alone and in a list.
  Json Seen(const std::string& metadata) const {
    Executor executor = Start(
        R"({"artifacts": {"in": {"artifacts": [{"uri": "s3://b/out", "metadata": )" +
        metadata + "}]}}}");
    InputArtifact one;
    std::vector<InputArtifact> all;
    executor.Input("in", one);
    executor.Input("in", all);
    EXPECT_EQ(all.at(0).metadata.ToJson(), one.metadata.ToJson());
    return one.metadata.ToJson();
  }

  Executor Start(const std::string& inputs,
                 std::vector<const char*> flags = {}) const {
    const std::string text =
        R"({"inputs": )" + inputs + R"(, "outputs": {"outputFile": ")" +
        output_file_ + R"(", "artifacts": {"model": {"artifacts": [{"uri": ")" +
        folder_ + R"(/task/model"}]}}}})";
    flags.insert(flags.begin(), {"train", "--executor-input", text.c_str()});
    return {static_cast<int>(flags.size()), flags.data()};
  }

  std::string Failure(
      Executor& executor,
      const std::function<absl::Status()>& body = absl::OkStatus) const {
    testing::internal::CaptureStderr();
    const int exit_status = executor.Run(body);
    std::string message = testing::internal::GetCapturedStderr();
    EXPECT_EQ(exit_status, 1);
    EXPECT_FALSE(std::filesystem::exists(output_file_));
    return message;
  }

  template <typename T>
  std::string InputFailure(const std::string& json) const {
    Executor executor = Start(R"({"parameterValues": {"x": )" + json + "}}");
    T value{};
    executor.Input("x", value);
    return Failure(executor, []() -> absl::Status {
      ADD_FAILURE() << "the body ran";
      return absl::OkStatus();
    });
  }

  template <typename T>
  std::string OutputFailure(const T& value) const {
    Executor executor = Start("{}");
    Result<T> result;
    executor.Output("x", result);
    result = value;
    return Failure(executor);
  }

  std::string folder_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
  std::string output_file_ = folder_ + "/new/output.json";
};

TEST_F(ExecutorTest, NamesTheInputThatLacksAKey) {
  Executor executor = Start(R"({"parameterValues": {"config": {"rate": 1}}})");
  Json config;
  executor.Input("config", config);
  const auto body = [&in = std::as_const(config)] {
    return absl::UnknownError(in["rat"].dump());
  };
  EXPECT_THAT(Failure(executor, body),
              testing::EndsWith(
                  "error: input 'config' has no key 'rat'; it has 'rate'\n"));
}

TEST_F(ExecutorTest, ReadsItsInputFromAFile) {
  const std::string path = folder_ + ".json";
  const char* const flags[] = {"train", "--executor-input-file", path.c_str()};
  Executor absent(3, flags);
  EXPECT_THAT(Failure(absent), HasSubstr("cannot read " + path));

  std::ofstream(path) << R"({"inputs": {"parameterValues": {"n": 7}},)"
                      << R"("outputs": {"outputFile": "unused"}})";
  int64_t number = 0;
  Executor(3, flags).Input("n", number);
  EXPECT_EQ(number, 7);
}

TEST_F(ExecutorTest, ReadsEveryParameterType) {
  Executor executor = Start(R"({"parameterValues": {"s": "é", "i": 3.0, "d": 2,
      "b": true, "l": [1, -9007199254740992], "j": {"a": [1]}, "null": null}})");
  std::string text;
  int64_t integer = 0;
  std::optional<double> number;
  bool flag = false;
  std::vector<int64_t> list;
  std::optional<Json> object;
  std::optional<std::string> null;
  std::optional<InputArtifact> absent;
  executor.Input("s", text);
  executor.Input("i", integer);
  executor.Input("d", number);
  executor.Input("b", flag);
  executor.Input("l", list);
  executor.Input("j", object);
  executor.Input("null", null);
  executor.Input("absent", absent);
  EXPECT_EQ(executor.Run(absl::OkStatus), 0);
  EXPECT_EQ(text, "é");
  EXPECT_EQ(integer, 3);
  EXPECT_EQ(number, 2.0);
  EXPECT_TRUE(flag);
  EXPECT_THAT(list, ElementsAre(1, -9007199254740992));
  EXPECT_EQ(object.value().dump(), R"({"a":[1]})");
  EXPECT_FALSE(null.has_value());
  EXPECT_FALSE(absent.has_value());
}

TEST_F(ExecutorTest, RefusesInputsOfTheWrongKind) {
  EXPECT_EQ(InputFailure<int64_t>("1.5"),
            "error: input 'x' is 1.5, not an integer\n");
  EXPECT_THAT(InputFailure<int64_t>("9007199254740993"), HasSubstr("2^53"));
  EXPECT_THAT(InputFailure<int64_t>("1e300"), HasSubstr("2^53"));
  EXPECT_THAT(InputFailure<bool>(R"("false")"), HasSubstr("not a Boolean"));
  EXPECT_THAT(InputFailure<double>("null"), HasSubstr("'x' is missing"));
  EXPECT_THAT(InputFailure<std::vector<double>>("[1, {}]"),
              HasSubstr("index 1 that is an object, not a number"));
  EXPECT_THAT(
      InputFailure<Json>(std::string(50000, '[') + std::string(50000, ']')),
      HasSubstr("more than 100 levels"));
}

TEST_F(ExecutorTest, DerivesPathsFromUris) {
  Executor executor = Start(R"({"artifacts": {"none": {}, "all": {"artifacts": [
      {"uri": "gs://b/x", "metadata": {"rate": 0.5, "by": "me"}},
      {"uri": "s3://b/x"}, {"uri": "minio://b/x"}, {"uri": "oci://r/m:1"},
      {"uri": "/tmp/x"}, {"uri": "gs://b/x", "customPath": "/mine"},
      {"uri": "s3://b/x", "metadata": {"_kfp_workspace": true}}]}}})");
  std::vector<InputArtifact> all;
  std::vector<InputArtifact> none;
  executor.Input("all", all);
  executor.Input("none", none);
  ASSERT_EQ(executor.Run(absl::OkStatus), 0);
  std::vector<std::string> paths;
  paths.reserve(all.size());
  for (const InputArtifact& artifact : all) paths.push_back(artifact.path);
  EXPECT_THAT(paths, ElementsAre("/gcs/b/x", "/s3/b/x", "/minio/b/x",
                                 "/oci/r_m:1/models", "/tmp/x", "/mine",
                                 "/kfp-workspace/.artifacts/s3/b/x"));
  EXPECT_EQ(all[0].metadata.Number("rate"), 0.5);
  EXPECT_EQ(all[0].metadata.Text("by"), "me");
  EXPECT_EQ(all[0].metadata.Number("by"), std::nullopt);
  EXPECT_TRUE(none.empty());
}

TEST_F(ExecutorTest, UndoesWhatAClusterDoesToMetadata) {
  setenv("KFP_POD_NAME", "pod", 1);
  EXPECT_EQ(Seen(R"({"l": {"list": [true]}, "m": {"struct": {"list": [1]}},
      "yes": 1, "no": 0, "one": 1, "penstock_exact": {"list": ["yes", "no"]},
      "display_name": "out", "store_session_info": "{}"})")
                .dump(),
            R"({"l":[true],"m":{"list":[1]},"no":false,"one":1,"yes":true})");
  EXPECT_EQ(Seen(R"({"display_name": "Mine"})")["display_name"], "Mine");
  EXPECT_EQ(Seen(R"({"display_name": "out",
      "penstock_exact": {"list": ["display_name"]}})")
                .dump(),
            R"({"display_name":"out"})");
}

TEST_F(ExecutorTest, HidesOnlyItsOwnMetadataInALocalRun) {
  setenv("KFP_POD_NAME", "task", 1);
  setenv("PENSTOCK_LOCAL_RUN", "1", 1);
  EXPECT_EQ(
      Seen(R"({"m": {"list": [1]}, "display_name": "out", "penstock_x": 1})")
          .dump(),
      R"({"display_name":"out","m":{"list":[1]}})");
}

TEST_F(ExecutorTest, NamesTheBooleansThatAClusterWouldLose) {
  setenv("KFP_POD_NAME", "pod", 1);
  Executor executor = Start("{}");
  OutputArtifact model;
  executor.Output("model", model);
  model.metadata.Set("best", true);
  model.metadata.Set("rows", 1);
  ASSERT_EQ(executor.Run(absl::OkStatus), 0);
  const Json output = Json::parse(std::ifstream(output_file_));
  EXPECT_EQ(output["artifacts"]["model"]["artifacts"][0]["metadata"].dump(),
            R"({"best":true,"penstock_exact":["best"],"rows":1})");
}

TEST_F(ExecutorTest, IgnoresTheInputsThatTheCompilerAdds) {
  Executor executor = Start(R"({"parameterValues": {"penstock-key": null},
      "artifacts": {"penstock-first": {"artifacts": [{"uri": "ftp://x"}]}}})");
  EXPECT_EQ(executor.Run(absl::OkStatus), 0);
}

TEST_F(ExecutorTest, GivesTheUriOfAnOutputAsAParameter) {
  Executor wrong = Start("{}", {"--write-uri", "report=a"});
  EXPECT_EQ(Failure(wrong), "error: output 'report' is missing\n");
  Executor ill_formed = Start("{}", {"--write-uri", "model"});
  EXPECT_THAT(Failure(ill_formed), HasSubstr("takes OUTPUT=PARAMETER"));

  Executor executor =
      Start("{}", {"--write-uri", "model=a", "--write-uri", "model=b"});
  ASSERT_EQ(executor.Run(absl::OkStatus), 0);
  const std::string uri = folder_ + "/task/model";
  EXPECT_EQ(Json::parse(std::ifstream(output_file_))["parameterValues"],
            (Json{{"a", uri}, {"b", uri}}));
}

TEST_F(ExecutorTest, RefusesAnIllFormedRetry) {
  for (const char* plan :
       {"", "1,0,2", "1,0,2,9,", "-1,0,2,9", "1.5,0,2,9", "1,nan,2,9"}) {
    Executor executor = Start("{}", {"--retry", plan});
    EXPECT_THAT(Failure(executor), HasSubstr("--retry takes COUNT,")) << plan;
  }
}

TEST_F(ExecutorTest, ReportsEveryUnusableArtifact) {
  Executor executor = Start(R"({"artifacts": {
      "a": {"artifacts": [{"uri": "ftp://x"}]},
      "b": {"artifacts": [{"uri": "/x"}, {"uri": "/y"}]}}})");
  InputArtifact artifact;
  for (const char* name : {"a", "b", "c"}) executor.Input(name, artifact);
  const std::string message = Failure(executor);
  EXPECT_THAT(message, HasSubstr("'a' has the URI 'ftp://x'"));
  EXPECT_THAT(message, HasSubstr("'b' is a list of 2 artifacts"));
  EXPECT_THAT(message, HasSubstr("'c' is missing"));
}

TEST_F(ExecutorTest, ReadsTheFinalStatus) {
  Executor executor = Start(R"({"parameterValues": {"s": {"state": "FAILED",
      "pipelineTaskName": "t", "error": {"code": 9, "message": "why"}}}})");
  TaskStatus status;
  executor.Input("s", status);
  EXPECT_FALSE(status.succeeded());
  EXPECT_EQ(status.task_name, "t");
  EXPECT_EQ(status.error_code, 9);
  EXPECT_EQ(status.error_message, "why");
  for (const char* state : {"COMPLETE", "CACHED", "SUCCEEDED"}) {
    EXPECT_TRUE(TaskStatus{.state = state}.succeeded());
  }
}

TEST_F(ExecutorTest, RecordsResultsAndMetadata) {
  Executor executor = Start("{}", {"--env", "PENSTOCK_TEST_VARIABLE=a=b"});
  OutputArtifact model;
  Result<std::string> text;
  Result<std::vector<bool>> flags;
  executor.Output("model", model);
  executor.Output("text", text);
  executor.Output("flags", flags);
  ASSERT_EQ(executor.Run([&] {
    EXPECT_TRUE(std::ofstream(model.path).good());
    model.metadata.Set("rows", size_t{3});
    model.metadata.Set("kind", "softmax");
    text = std::getenv("PENSTOCK_TEST_VARIABLE");
    flags = {true, false};
    return absl::OkStatus();
  }),
            0);
  const Json output = Json::parse(std::ifstream(output_file_));
  EXPECT_EQ(output["parameterValues"].dump(),
            R"({"flags":[true,false],"text":"a=b"})");
  EXPECT_EQ(output["artifacts"]["model"]["artifacts"][0]["metadata"].dump(),
            R"({"kind":"softmax","rows":3})");
}

TEST_F(ExecutorTest, RefusesResultsThatAPipelineCannotCarry) {
  EXPECT_THAT(OutputFailure<double>(NAN), HasSubstr("output 'x' holds nan"));
  EXPECT_THAT(OutputFailure<std::vector<double>>({1, INFINITY}),
              HasSubstr("finite"));
  EXPECT_THAT(OutputFailure<int64_t>((int64_t{1} << 53) + 1),
              HasSubstr("2^53"));
  EXPECT_THAT(OutputFailure<std::string>("\xff"), HasSubstr("not UTF-8"));
  EXPECT_THAT(OutputFailure<Json>({{"\xff", 1}}), HasSubstr("not UTF-8"));
  EXPECT_THAT(OutputFailure<Json>(7), HasSubstr("not a list or an object"));
}

TEST_F(ExecutorTest, NamesAnUnsetResultAndBadMetadata) {
  Executor executor = Start("{}");
  Result<double> accuracy;
  OutputArtifact model;
  executor.Output("accuracy", accuracy);
  executor.Output("model", model);
  model.metadata.SetJson("loss", nullptr);
  const std::string message = Failure(executor);
  EXPECT_THAT(message, HasSubstr("output 'accuracy' was never set"));
  EXPECT_THAT(message, HasSubstr("'model' has metadata 'loss' that is null"));
}

TEST_F(ExecutorTest, ReportsAFailingOrThrowingBody) {
  Executor failing = Start("{}");
  EXPECT_EQ(Failure(failing, [] { return absl::NotFoundError("no rows"); }),
            "error: no rows\n");
  Executor throwing = Start("{}");
  EXPECT_THAT(
      Failure(throwing,
              []() -> absl::Status { throw std::runtime_error("boom"); }),
      HasSubstr("threw an exception: boom"));
}

TEST_F(ExecutorTest, ReportsAFailedWrite) {
  std::ofstream(folder_) << "a file where the folder should be";
  Executor executor = Start("{}");
  EXPECT_THAT(Failure(executor), HasSubstr(folder_));
}

TEST_F(ExecutorTest, ReportsABadCommandLineAlone) {
  Executor executor = Start("{}", {"--env", "NAME"});
  double rate = 0;
  executor.Input("rate", rate);
  EXPECT_EQ(Failure(executor), "error: --env takes NAME=VALUE\n");
  Executor not_json = Start("{");
  EXPECT_THAT(Failure(not_json), HasSubstr("is not JSON"));
}

}  // namespace
}  // namespace penstock::internal
