#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/tensorboard/writer.h"
#include "penstock/tools/report/chart.h"
#include "penstock/tools/report/markdown.h"
#include "penstock/tools/report/report.h"

namespace penstock::report {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string File(const std::string& name, const std::string& text) {
  const std::string path = testing::TempDir() + name;
  std::ofstream(path) << text;
  return path;
}

// The report of a loop whose iterations all give `artifact`.
std::string Report(const runner::Artifact& artifact, int iterations = 1) {
  RunData data;
  for (int i = 0; i < iterations; ++i) {
    runner::TaskRecord& task = data.tasks.emplace_back();
    task.name = "fit";
    task.path = absl::StrCat("loop[", i, "]/fit");
    task.state = runner::State::kSucceeded;
    task.outputs.artifacts["MLPipeline UI metadata"].items = {artifact};
  }
  return RenderReport(data);
}

std::string ReportOfViewer(const char* json) {
  Json viewer = Json::parse(json);
  viewer.emplace("storage", "inline");
  const Json file = {{"outputs", Json::array({viewer})}};
  return Report({File("ui", file.dump()), "system.Artifact"});
}

TEST(ResultsTest, SetsMarkdownAndKeepsItsTagsAsText) {
  EXPECT_EQ(
      Markdown("# A\n- **b** `<c>`\n2. *d*\nx|y\n-|-\n1|<i>\n```\n*e*\n```")
          .str(),
      R"(<div class="prose"><h3>A</h3><div>• <b>b</b> <code>&lt;c&gt;</code></div>)"
      R"(<div>2. <i>d</i></div><table><thead class="head"><tr><th>x<th>y)"
      "<tbody><tr><td>1<td>&lt;i&gt;</table><pre>*e*\n</pre></div>");
}

TEST(ResultsTest, FramesHtmlAndFollowsNoLink) {
  const std::string path = File("page", "\xEF\xBB\xBF\"><xmp>\r\n");
  EXPECT_THAT(
      Report({path, "system.HTML"}),
      HasSubstr("<iframe sandbox=\"\" srcdoc=\"&quot;&gt;&lt;xmp&gt;\n\">"));
  std::filesystem::create_symlink(path, path + "-link");
  EXPECT_THAT(Report({path + "-link", "system.HTML"}),
              HasSubstr("Not shown: it is not a plain file"));
}

TEST(ResultsTest, ShowsTheViewersOfAFile) {
  EXPECT_THAT(
      ReportOfViewer(R"({"type": "table", "header": ["<a>", "b"],
                  "source": "\"1,\"\"\",é\r\n,4\n"})"),
      HasSubstr("<th>&lt;a&gt;<th>b<tr><td>1,&quot;<td>é<tr><td><td>4<"));
  EXPECT_THAT(
      ReportOfViewer(R"({"type": "confusion_matrix", "labels": [0, "b"],
                  "source": "0,b,7\n\nb,b,1"})"),
      HasSubstr(R"(<th>0<td style="--share:0%">0<td style="--share:70%">7)"));
  EXPECT_THAT(ReportOfViewer(R"({"type": "roc", "source": "1,1\n1,0.5\n0,0",
                  "schema": [{"name": "tpr"}, {"name": "fpr"}]})"),
              HasSubstr("area 0.750"));
}

TEST(ResultsTest, SaysWhyItCannotShowSomething) {
  EXPECT_THAT(ReportOfViewer(R"({"type": "table", "source": "a\n\"b"})"),
              HasSubstr("row 2 has a stray quote"));
  EXPECT_THAT(
      ReportOfViewer(R"({"type": "markdown", "storage": "", "source": "/a"})"),
      HasSubstr("neither inline nor an artifact of this run"));
  EXPECT_THAT(Report({File("cut", "{"), "system.Artifact"}),
              HasSubstr("Not shown"));
  EXPECT_THAT(
      Report({"", "system.ClassificationMetrics", {{"confusionMatrix", 1}}}),
      HasSubstr("Not shown"));
}

TEST(ResultsTest, LeavesAGapForAPointThatIsNotFinite) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_THAT(Chart({{"", {{0, 0}, {1, kInfinity}, {2, 1}}}}, "", "").str(),
              HasSubstr(R"(d="M52 178h0M366 8h0")"));
}

TEST(ResultsTest, BoundsALongLoop) {
  const std::string logs = testing::TempDir() + "logs";
  {
    tensorboard::Writer writer(logs);
    for (int step = 0; step < 2000; ++step) {
      for (const char* tag : {"a", "b", "c", "d", "e", "f", "val/Loss"}) {
        writer.Scalar(tag, step, step % 7);
      }
    }
  }
  const std::string curves = Report({logs, "system.Artifact"}, 1000);
  EXPECT_THAT(curves,
              AllOf(HasSubstr("<b>val/Loss</b>"), Not(HasSubstr("<b>f</b>")),
                    HasSubstr("8 of 20 runs and 6 of 7 tags"),
                    HasSubstr("the first 20 of 1000")));
  EXPECT_LT(curves.size(), 1'500'000);

  const std::string pages =
      Report({File("big", std::string(3 << 20, 'x')), "system.HTML"}, 1000);
  EXPECT_NE(pages.find("left out for its size"), std::string::npos);
  EXPECT_LT(pages.size(), 18 << 20);
}

}  // namespace
}  // namespace penstock::report
