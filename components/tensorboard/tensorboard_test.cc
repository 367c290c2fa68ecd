#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/viewers.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::HasSubstr;

Outcome TensorBoard(const std::string& uri, const std::string& other_input) {
  return RunProgram(
      Runfile("tools/penstock"),
      {"run", Runfile("components/tensorboard/tensorboard.yaml"), "--on-host",
       "--param", "log_dir_uri=" + uri, "--param", other_input});
}

TEST(TensorBoardTest, PassesTheUriOnAndDescribesTheViewer) {
  const Outcome run =
      TensorBoard("gs://b/logs", R"(pod_template_spec={"spec": {}})");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("log_dir_uri: gs://b/logs\nml"));
  EXPECT_EQ(Contents(Printed(run.out, "mlpipeline_ui_metadata")),
            R"({"outputs": [{"type": "tensorboard",
  "source": "gs://b/logs",
  "image": "",
  "pod_template_spec": {"spec": {}}}]}
)");
}

TEST(TensorBoardTest, DescribesTheStockStoreAsTheViewerOfABodyDoes) {
  const OutputArtifact expected = {.path = testing::TempDir() + "viewers.json"};
  ASSERT_TRUE(
      WriteViewers(expected, {TensorBoardViewer{"minio://b/logs", "tb"}}).ok());
  const Outcome run = TensorBoard("minio://b/logs", "image=tb");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Printed(run.out, "log_dir_uri"), "minio://b/logs");
  EXPECT_EQ(nlohmann::json::parse(
                Contents(Printed(run.out, "mlpipeline_ui_metadata"))),
            nlohmann::json::parse(Contents(expected.path)));
}

TEST(TensorBoardTest, KeepsAGivenTemplateForMinio) {
  const Outcome run = TensorBoard("minio://b/logs", "pod_template_spec={}");
  EXPECT_THAT(Contents(Printed(run.out, "mlpipeline_ui_metadata")),
              HasSubstr(R"("source": "s3://b/logs",
  "image": "",
  "pod_template_spec": {}})"));
}

TEST(TensorBoardTest, EscapesText) {
  const Outcome run = TensorBoard(R"(it's "x"\n\)", "image=a\n\x01é");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(Contents(Printed(run.out, "mlpipeline_ui_metadata")),
              HasSubstr(R"("source": "it's \"x\"\\n\\",
  "image": "a\u000a\u0001é",
  "pod_template_spec": null})"));
}

TEST(TensorBoardTest, RefusesATemplateThatIsNotJson) {
  const Outcome run = TensorBoard("gs://b", "pod_template_spec={'spec': {}}");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("is neither a JSON object nor null"));
}

}  // namespace
}  // namespace penstock::test
