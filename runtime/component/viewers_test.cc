#include "penstock/runtime/component/viewers.h"

#include <cmath>
#include <fstream>
#include <string>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/contract/executor.h"

namespace penstock {
namespace {

using Json = nlohmann::json;

testing::AssertionResult Says(const absl::Status& status, const char* text) {
  return testing::AssertionResult(status.message().find(text) !=
                                  std::string::npos)
         << status;
}

TEST(ViewersTest, RefusesAnOutputThatTheUiWouldNotShow) {
  OutputArtifact out{.name = "fit", .type = "system.Model"};
  EXPECT_EQ(LogMetric(out, "loss", 1).message(),
            "output 'fit' cannot show the metric 'loss': its type is Model; "
            "declare it with 'type: Metrics'");
  EXPECT_TRUE(Says(LogConfusionMatrix(out, {"a"}, {{1}}), "Classification"));
  EXPECT_TRUE(Says(LogRocCurve(out, {0, 1}, {0, 1}), "Classification"));
  EXPECT_TRUE(Says(WriteHtml(out, "x"), "type: HTML"));
  EXPECT_TRUE(Says(WriteMarkdown(out, "x"), "type: Markdown"));
  EXPECT_TRUE(Says(WriteViewers(out, {}), "type: Artifact"));
  out.type = "system.Artifact";
  EXPECT_TRUE(Says(WriteViewers(out, {}), "named 'mlpipeline-ui-metadata'"));
}

TEST(ViewersTest, LearnsTheTypeFromTheExecutorInput) {
  const char* arguments[] = {"step", "--executor-input", R"({"outputs": {
      "outputFile": "out", "artifacts": {"fit": {"artifacts": [
          {"uri": "/fit", "type": {"schemaTitle": "system.Model"}}]}}}})"};
  OutputArtifact out;
  internal::Executor executor(3, arguments);
  executor.Output("fit", out);
  EXPECT_TRUE(
      Says(WriteHtml(out, ""), "'fit' cannot show HTML: its type is Model"));
}

TEST(ViewersTest, NamesBadNumbersAndKeepsNone) {
  OutputArtifact out;
  EXPECT_TRUE(Says(LogMetric(out, "loss", NAN), "finite"));
  EXPECT_TRUE(Says(LogConfusionMatrix(out, {}, {}), "0 classes"));
  EXPECT_TRUE(Says(LogConfusionMatrix(out, {"a", "a"}, {}), "named 'a'"));
  EXPECT_TRUE(Says(LogConfusionMatrix(out, {"a"}, {}), "0 rows"));
  EXPECT_TRUE(Says(LogConfusionMatrix(out, {"a"}, {{1, 2}}), "2 cells"));
  EXPECT_TRUE(Says(LogConfusionMatrix(out, {"a"}, {{-1}}), "negative"));
  EXPECT_TRUE(Says(LogConfusionMatrix(out, {"a"}, {0}, {}), "0 predictions"));
  EXPECT_TRUE(
      Says(LogConfusionMatrix(out, {"a"}, {0}, {1}), "predictions[0] is 1"));
  EXPECT_TRUE(Says(LogRocCurve(out, {{0, 2, 0}}), "points[0]"));
  EXPECT_TRUE(Says(LogRocCurve(out, {{0, 0, INFINITY}}), "finite"));
  EXPECT_TRUE(Says(LogRocCurve(out, {1, 1}, {0, 1}), "no label is 0"));
  EXPECT_TRUE(Says(LogRocCurve(out, {-1, 1}, {0, 1}), "labels[0] is -1"));
  EXPECT_TRUE(Says(LogRocCurve(out, {0, 1}, {0, NAN}), "scores[1] is nan"));
  EXPECT_TRUE(out.metadata.ToJson().empty());
}

TEST(ViewersTest, WritesTheFileThatTheUiReads) {
  const OutputArtifact out{.path = testing::TempDir() + "ui",
                           .uri = "gs://bucket/ui",
                           .name = "MLPipeline UI_metadata"};
  ASSERT_EQ(
      WriteViewers(out, {TableViewer{{"a", "b"}, {{"1,\"", ""}}},
                         TensorBoardViewer{"gs://logs", "tb", R"({"spec":{}})"},
                         HtmlViewer{"<p>"}, MarkdownViewer{"# A"}}),
      absl::OkStatus());
  EXPECT_TRUE(Says(WriteViewers(out, {TensorBoardViewer{"/gcs/logs"}}), "URI"));
  EXPECT_TRUE(Says(WriteViewers(out, {TensorBoardViewer{"gs://l", "", "["}}),
                   "JSON object"));
  EXPECT_TRUE(Says(WriteViewers(out, {TableViewer{{"a"}, {{"1"}, {}}}}),
                   "rows[1] has 0 cells"));
  EXPECT_TRUE(Says(WriteViewers(out, {HtmlViewer{"\xff"}}), "UTF-8"));
  EXPECT_EQ(Json::parse(std::ifstream(out.path)), Json::parse(R"({"outputs": [
      {"type": "table", "format": "csv", "header": ["a", "b"],
       "storage": "inline", "source": "\"1,\"\"\",\"\"\n"},
      {"type": "tensorboard", "source": "gs://logs", "image": "tb",
       "pod_template_spec": {"spec": {}}},
      {"type": "web-app", "storage": "inline", "source": "<p>"},
      {"type": "markdown", "storage": "inline", "source": "# A"}]})"));
}

TEST(ViewersTest, GivesTensorBoardTheStockStoreAsS3) {
  const OutputArtifact out = {.path = testing::TempDir() + "minio.json"};
  ASSERT_EQ(WriteViewers(out, {TensorBoardViewer{"minio://b/logs"},
                               TensorBoardViewer{"minio://b/logs", "", "{}"}}),
            absl::OkStatus());
  const Json viewers = Json::parse(std::ifstream(out.path))["outputs"];
  EXPECT_EQ(viewers[0]["source"], "s3://b/logs");
  EXPECT_EQ(
      viewers[0].at(
          "/pod_template_spec/spec/containers/0/env/3/value"_json_pointer),
      "http://seaweedfs.kubeflow:9000");
  EXPECT_EQ(viewers[1]["pod_template_spec"], Json::object());
}

}  // namespace
}  // namespace penstock
