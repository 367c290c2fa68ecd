#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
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
using ::testing::StartsWith;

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
    task.label = absl::StrCat("fit[", i, "]");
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

// The HTML of `text`, without the element around it.
std::string Prose(const std::string& text) {
  const std::string html = Markdown(text).str();
  return std::string(absl::StripSuffix(
      absl::StripPrefix(html, R"(<div class="prose">)"), "</div>"));
}

TEST(MarkdownTest, RendersCommonMarkAndTables) {
  EXPECT_EQ(Prose("# A\n### B\n**c** _d_\n`<e>`\n\n---\n```sh\n*f*\n```"),
            "<h3>A</h3><h4>B</h4><p><b>c</b> <i>d</i>\n<code>&lt;e&gt;</code>"
            "</p><hr><pre>*f*\n</pre>");
  EXPECT_EQ(Prose("2. a\n   - b\n\n> c"),
            R"(<ol start="2"><li><p>a</p><ul><li><p>b</p></li></ul></li></ol>)"
            "<blockquote><p>c</p></blockquote>");
  EXPECT_EQ(Prose("x|y\n-|-\n1|<i>"),
            R"(<table><thead class="head"><tr><th>x<th>y<tbody>)"
            "<tr><td>1<td>&lt;i&gt;</table>");
}

TEST(MarkdownTest, ShowsRawHtmlAsText) {
  EXPECT_EQ(Prose("<script>a()</script>\n\nb <img src=\"c\"> &lt;d&#62;"),
            "<pre>&lt;script&gt;a()&lt;/script&gt;\n</pre>"
            "<p>b &lt;img src=&quot;c&quot;&gt; &lt;d&gt;</p>");
}

TEST(MarkdownTest, ShowsLinksAndImagesAsText) {
  for (const std::string text :
       {"[a](javascript:b)", "![a](https://example.com/b.png)", "[](b)"}) {
    EXPECT_EQ(Prose(text), "<p>" + text + "</p>");
  }
  EXPECT_EQ(Prose("<https://example.com> <a@example.com>"),
            "<p>&lt;https://example.com&gt; &lt;a@example.com&gt;</p>");
  EXPECT_EQ(Prose("[a]\n\n[a]: b '<c>'"),
            "<p>[a](b &quot;&lt;c&gt;&quot;)</p>");
}

TEST(MarkdownTest, ShowsWhatIsTooIntricateAsText) {
  const auto times = [](int count, const std::string& piece) {
    std::string text;
    while (count-- > 0) text += piece;
    return text;
  };
  const std::string heading = times(500, "a|") + "\n" + times(500, "-|") + "\n";
  EXPECT_THAT(Prose(heading + times(10, "b\n")), StartsWith("<table>"));
  EXPECT_THAT(Prose(heading + "\n" + times(5000, "b\n")),
              StartsWith("<table>"));
  EXPECT_THAT(Prose(heading + times(5000, "b\n")), StartsWith("<pre>a|a|"));
  EXPECT_THAT(Prose(times(5000, "- ") + "a"), StartsWith("<pre>- - "));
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

TEST(ResultsTest, ADivergingLineDoesNotFlattenTheOthers) {
  const std::string chart = Chart({{"calm", {{0, 1}, {1, 0}}},
                                   {"wild", {{0, 0.5}, {0.5, 1e9}, {1, 1e20}}}},
                                  "", "")
                                .str();
  EXPECT_THAT(chart, AllOf(HasSubstr(R"(d="M52 8h0L366 178")"),
                           HasSubstr(R"(d="M52 93h0L209 8")"),
                           HasSubstr("wild (diverges)")));
  EXPECT_THAT(Chart({{"low", {{0, 1e-6}}}, {"high", {{0, 1}}}}, "", "").str(),
              Not(HasSubstr("diverges")));
}

TEST(ResultsTest, ALossThatFallsFarHasALogScale) {
  EXPECT_THAT(
      Chart({{"", {{0, 1}, {1, 1e-2}, {2, 1e-4}}}}, "", "", Scale::kLogIfWide)
          .str(),
      AllOf(HasSubstr(R"(d="M52 8h0L209 93L366 178")"), HasSubstr(">0.001<")));
}

TEST(ResultsTest, DrawsEveryCurveOfASweepAndThoseOfAFailedTrial) {
  RunData data;
  for (int i = 0; i < 50; ++i) {
    const std::string folder = absl::StrCat(testing::TempDir(), "trial", i);
    tensorboard::Writer writer(folder + "/logs");
    for (int tag = 0; tag < 10; ++tag) {
      writer.Scalar(absl::StrCat("t", tag), 0, i);
    }
    runner::TaskRecord& task = data.tasks.emplace_back();
    task.path = absl::StrCat("loop[", i, "]/fit");
    task.log = folder + ".log";
    task.state = i == 7 ? runner::State::kFailed : runner::State::kSucceeded;
    if (i != 7) task.outputs.artifacts["logs"].items = {{folder + "/logs"}};
  }
  const std::string html = RenderReport(data);
  int lines = 0;
  for (size_t at = 0; (at = html.find("class=\"line", at)) != html.npos; ++at) {
    ++lines;
  }
  EXPECT_EQ(lines, 500);
}

TEST(ResultsTest, TheRoundsOfARepeatShareAChart) {
  RunData data;
  for (const int round : {1, 2}) {
    const std::string logs = absl::StrCat(testing::TempDir(), "round", round);
    tensorboard::Writer(logs).Scalar("loss", round, 1);
    runner::TaskRecord& task = data.tasks.emplace_back();
    task.path = absl::StrCat("repeat/round-", round, "/fit-", round);
    task.label = absl::StrCat("fit[round=", round, "]");
    task.outputs.artifacts["logs"].items = {{logs}};
  }
  EXPECT_THAT(
      RenderReport(data),
      testing::ContainsRegex("round=1]</small> <small[^>]*>fit.round=2"));
}

TEST(ResultsTest, BoundsALongLoop) {
  const std::string logs = testing::TempDir() + "logs";
  {
    tensorboard::Writer writer(logs);
    for (int step = 0; step < 2000; ++step) {
      writer.Scalar("val/Loss", step, step % 7);
    }
    for (int tag = 10; tag < 50; ++tag) {
      writer.Scalar(absl::StrCat("t", tag), 0, 1);
    }
  }
  const std::string curves = Report({logs, "system.Artifact"}, 1000);
  EXPECT_THAT(curves,
              AllOf(HasSubstr("<b>val/Loss</b>"), Not(HasSubstr("<b>t49</b>")),
                    HasSubstr("200 of 1000 runs and 40 of 41 tags")));
  EXPECT_LT(curves.size(), 2'500'000);

  const std::string pages =
      Report({File("big", std::string(3 << 20, 'x')), "system.HTML"}, 1000);
  EXPECT_NE(pages.find("left out for its size"), std::string::npos);
  EXPECT_LT(pages.size(), 18 << 20);
}

}  // namespace
}  // namespace penstock::report
