#include "penstock/tools/report/report.h"

#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/sdk/base/html.h"
#include "penstock/tools/report/layout.h"

namespace penstock::report {
namespace {

using graph::Box;
using runner::State;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Log(const std::string& name, const std::string& text) {
  const std::string path = testing::TempDir() + name;
  std::ofstream(path) << text;
  return path;
}

// A loop of one task, whose loss is its index.
RunData Loop(int iterations) {
  RunData data{.run = {.id = "id", .pipeline = "sweep", .folder = "/run"},
               .drawing = {{.kind = Box::Kind::kGroup, .children = {1}},
                           {.kind = Box::Kind::kLoop,
                            .name = "loop",
                            .parent = 0,
                            .children = {2}},
                           {.name = "fit", .label = {"Fit"}, .parent = 1}}};
  for (int i = 0; i < iterations; ++i) {
    runner::TaskRecord& task = data.tasks.emplace_back();
    task.name = "fit";
    task.path = absl::StrCat("loop[", i, "]/fit");
    task.label = absl::StrCat("Fit[", i, "]");
    task.state = State::kSucceeded;
    task.start_time = absl::FromUnixSeconds(1000 + i);
    task.duration = absl::Seconds(1);
    task.outputs.parameters["loss"] = i;
  }
  return data;
}

TEST(HtmlTest, EscapesTextButNotHtml) {
  EXPECT_EQ(Html("<p>{}{}{}", "<\"&{}\x1b", Html("<br>"), 7).str(),
            "<p>&lt;&quot;&amp;{}\\x1b<br>7");
}

TEST(HtmlTest, ClipsBetweenCharacters) {
  EXPECT_EQ(Clip("aéb", 2), "a…");
  EXPECT_EQ(Clip("aéb", 4), "aéb");
}

TEST(ReportTest, SaysWhatATaskUsedOrThatItWasNotMeasured) {
  RunData data = Loop(1);
  data.tasks[0].attempts = 1;
  EXPECT_THAT(RenderReport(data), HasSubstr("were not measured"));
  data.tasks[0].usage = {absl::Seconds(2), 3 << 19};
  const std::string html = RenderReport(data);
  EXPECT_THAT(html, HasSubstr(", CPU 2.00s, peak 1.5 MiB"));
  EXPECT_THAT(html, Not(HasSubstr("were not measured")));
}

TEST(ReportTest, KeepsMarkupAsTextEverywhere) {
  const std::string text = "\"><xmp>";
  RunData data = Loop(2);
  data.run = {.id = text, .pipeline = text, .message = text, .folder = text};
  data.parameters = {{text, text}};
  data.drawing[1].label = data.drawing[2].label = {text};
  runner::TaskRecord& task = data.tasks[0];
  task.message = task.cache_note = text;
  task.command = {text};
  task.log = Log("markup", text);
  task.outputs.parameters[text] = 1;
  task.outputs.artifacts[text].items = {{text, text, {{text, text}}}};
  data.run.outputs = task.inputs = task.outputs;
  data.tasks[1].name = data.tasks[1].path = data.tasks[1].label = text;
  const std::string html = RenderReport(data);
  EXPECT_THAT(html, Not(HasSubstr("<xmp")));
  EXPECT_THAT(html, HasSubstr("<span>&quot;&gt;&lt;xmp&gt;</span></pre>"));
}

TEST(ReportTest, SummarisesALongLoopAndKeepsItsLateFailure) {
  RunData data = Loop(5000);
  data.tasks[4321].state = State::kFailed;
  data.tasks[4321].log = Log("late", "out of memory");
  const std::string html = RenderReport(data);
  EXPECT_THAT(html, HasSubstr(R"(<g class="node failed">)"));
  EXPECT_THAT(html, HasSubstr("1 failed, 4999 succeeded"));
  EXPECT_THAT(html, HasSubstr("out of memory"));
  EXPECT_THAT(html, HasSubstr("1001 of 5000 tasks"));
  EXPECT_THAT(html, HasSubstr("<td>2499.5<td>4999<br><small>Fit[4999]<"));
  EXPECT_LT(html.size(), 800'000);
}

TEST(ReportTest, ShowsEachTrialsConfigBesideItsScores) {
  RunData data = Loop(2);
  for (int i = 0; i < 2; ++i) {
    data.tasks[i].inputs.parameters = {
        {"trial", {{"rate", 0.5 + i}, {"layers", 2}}},
        {"checkpoint", absl::StrCat("/run/checkpoints/", i)}};
  }
  data.tasks[1].state = State::kFailed;
  data.tasks[1].outputs = {};
  runner::TaskRecord& test = data.tasks.emplace_back(data.tasks[0]);
  test.name = "test";
  test.path = "loop[0]/test";
  test.outputs.parameters = {{"accuracy", 0.75}};
  EXPECT_THAT(
      RenderReport(data),
      testing::AllOf(
          HasSubstr(
              R"(<th>state<th>trial.rate<th class="score">loss<th class="score">accuracy<tbody>)"),
          HasSubstr(
              R"(succeeded</span><td>0.5<td class="score">0<td class="score">0.75<tr>)"),
          HasSubstr(
              R"(failed</span><td>1.5<td class="score"><td class="score"></table>)")));
}

TEST(ReportTest, NamesTheProducerOfAnInput) {
  RunData data = Loop(2);
  data.tasks[0].outputs.artifacts["model"].items = {{"/run/tasks/model"}};
  data.tasks[1].inputs = data.tasks[0].outputs;
  EXPECT_THAT(
      RenderReport(data),
      HasSubstr(
          R"(<code>tasks/model</code> <small>from <a href="#t0">Fit[0])"));
}

TEST(ReportTest, ShowsTheEndOfALogAsATerminalWould) {
  RunData data = Loop(2);
  data.tasks[0].log = Log("long", "first\n" + std::string(100'000, 'x') +
                                      "\n10%\r99%\r\n\x1b[31mred\x1b[0m\n");
  data.tasks[1].log = "/run/gone.log";
  const std::string html = RenderReport(data);
  EXPECT_THAT(html, Not(HasSubstr("first\n")));
  EXPECT_THAT(html, HasSubstr("x\n99%\nred</span>"));
  EXPECT_THAT(html, HasSubstr("are left out"));
  EXPECT_THAT(html, HasSubstr("The log gone.log cannot be read"));
}

TEST(ReportTest, BoundsAllLogsAndPutsFailuresFirst) {
  RunData data = Loop(200);
  const std::string noisy = Log("noisy", std::string(40'000, 'x'));
  for (runner::TaskRecord& task : data.tasks) task.log = noisy;
  data.tasks.back().state = State::kFailed;
  data.tasks.back().log = Log("cause", "the cause");
  const std::string html = RenderReport(data);
  EXPECT_NE(html.find("the cause"), std::string::npos);
  EXPECT_LT(html.size(), 4'500'000);
}

TEST(ReportTest, ListsTasksWithoutTheIr) {
  RunData data = Loop(1);
  data.drawing.clear();
  data.ir_error = "no such file";
  EXPECT_THAT(RenderReport(data),
              testing::AllOf(HasSubstr("no such file"), HasSubstr("Fit[0]")));
}

TEST(LayoutTest, NestsBoxesWithoutOverlapAndPointsArrowsRight) {
  std::mt19937 random(1);
  graph::Drawing drawing(1);
  for (int i = 1; i < 200; ++i) {
    const int parent = static_cast<int>(random() % std::min(i, 8));
    Box box{.parent = parent};
    for (const int sibling : drawing[parent].children) {
      if (random() % 6 == 0) box.after.push_back(sibling);
    }
    drawing[parent].children.push_back(i);
    drawing.push_back(box);
  }
  const std::vector<Rectangle> boxes =
      LayOut(drawing, std::vector<Rectangle>(200, {0, 0, 80, 30})).boxes;
  const auto right = [&](int i) { return boxes[i].x + boxes[i].width; };
  const auto bottom = [&](int i) { return boxes[i].y + boxes[i].height; };
  for (int i = 1; i < 200; ++i) {
    const int parent = drawing[i].parent;
    EXPECT_TRUE(boxes[i].x > boxes[parent].x && right(i) < right(parent) &&
                boxes[i].y >= boxes[parent].y + 30 &&
                bottom(i) < bottom(parent));
    for (const int j : drawing[i].after) EXPECT_LT(right(j), boxes[i].x);
    for (const int j : drawing[parent].children) {
      EXPECT_TRUE(i == j || right(i) < boxes[j].x || right(j) < boxes[i].x ||
                  bottom(i) < boxes[j].y || bottom(j) < boxes[i].y);
    }
  }
}

}  // namespace
}  // namespace penstock::report
