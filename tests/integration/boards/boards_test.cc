// Runs pipelines that have a TensorBoard, and reads what that would show.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/components/tensorboard/board.h"
#include "penstock/components/tensorboard/tensorboard.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/runtime/tensorboard/curves.h"
#include "penstock/sdk/pipeline.h"
#include "penstock/tools/testing/pipeline_tester.h"
#include "tests/integration/boards/log_curve.h"
#include "tests/integration/boards/log_curve.stub.h"

namespace penstock {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;

// The points of each run, such as "0:1 1:1 " for the value 1 at two steps.
using Curves = std::map<std::string, std::string>;

Curves CurvesIn(const std::string& board) {
  Curves found;
  const auto [curves, status] = tensorboard::ReadCurves(board, 100);
  EXPECT_TRUE(status.ok()) << status;
  for (const tensorboard::Curve& curve : curves) {
    for (const tensorboard::CurvePoint& point : curve.points) {
      absl::StrAppend(&found[curve.run], point.step, ":", point.value, " ");
    }
  }
  return found;
}

class BoardsTest : public testing::Test {
 protected:
  // Runs what `fill` adds, and returns the curves of its first board.
  Curves Watch(const std::function<void(Pipeline&, Tensorboard)>& fill) {
    Pipeline p("watch");
    const Tensorboard board = AddTensorboard(p);
    fill(p, board);
    Diagnostics diagnostics;
    const auto compiled = Compile(p, diagnostics);
    if (!compiled) return {{"error", diagnostics.ToString(Severity::kError)}};
    boards_.clear();
    trained_ = 0;
    const auto run = runner::Run::Start(
        compiled->document(),
        {.root = root_,
         .jobs = 1,
         .host_access = compiled->host_access(),
         .on_ignored_setting = [](const auto& line) { ADD_FAILURE() << line; },
         .on_task =
             [&](const runner::TaskRecord& task) {
               if (!task.name.starts_with("log-curve")) return;
               EXPECT_FALSE(boards_.empty());
               if (task.state == runner::State::kRunning) ++trained_;
             },
         .on_board = [&](const auto& folder) { boards_.push_back(folder); },
         .on_board_failure = [](const auto& line) { ADD_FAILURE() << line; }});
    if (!run.ok()) return {{"error", run.status().ToString()}};
    result_ = (*run)->Wait();
    return CurvesIn(boards_.at(0));
  }

  const std::string root_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
  std::vector<std::string> boards_;
  int trained_ = 0;
  runner::RunResult result_;
};

Value<Artifact> Logs(Pipeline& p, const Value<double>& level) {
  return p.Add(LogCurve{.level = level, .steps = 1}).logs();
}

TEST_F(BoardsTest, ShowsTheTasksOfThisRunWhetherReusedOrNot) {
  const auto sweep = [&](const std::vector<double>& levels) {
    return Watch([&](Pipeline& p, const Tensorboard& board) {
      p.ParallelFor(p.Input<std::vector<double>>("levels", levels),
                    [&](auto level) { board.Show(Logs(p, level)); });
      p.Output("board", board.uri());
    });
  };
  EXPECT_EQ(sweep({1, 2}), (Curves{{"level=1", "0:1 "}, {"level=2", "0:2 "}}));
  EXPECT_EQ(result_.outputs.parameters.at("board"), boards_.at(0));
  EXPECT_EQ(sweep({2, 0.5}),
            (Curves{{"level=0.5", "0:0.5 "}, {"level=2", "0:2 "}}));
  EXPECT_EQ(trained_, 1);
}

TEST_F(BoardsTest, ShowsATaskWhileItRunsAndAfterItFailed) {
  EXPECT_EQ(Watch([](Pipeline& p, const Tensorboard& board) {
              board.Show(p.Add(LogCurve{.level = 1,
                                        .steps = 1,
                                        .watch = board.uri() + "/a",
                                        .fails = true})
                             .logs(),
                         "a");
            }),
            (Curves{{"a", "0:1 "}}));
  EXPECT_EQ(result_.state, runner::State::kFailed);
}

TEST_F(BoardsTest, KeepsEachAttemptOfATrialThatMayFail) {
  EXPECT_THAT(Watch([](Pipeline& p, const Tensorboard& board) {
                const auto steps = p.ParallelFor(
                    p.Input<std::vector<bool>>("all", {false, true}),
                    [&](auto fails) {
                      const auto fit =
                          p.Add(LogCurve{.level = 1, .fails = fails})
                              .Retry(1)
                              .MayFail();
                      board.Show(fit.logs());
                      return fit.next();
                    },
                    {.at_least = 1});
                p.Output("steps", steps);
              }),
              ElementsAre(Key("fails=false"), Key("fails=true")));
  EXPECT_EQ(result_.state, runner::State::kSucceeded);
  const std::filesystem::directory_iterator files(boards_.at(0) +
                                                  "/fails=true");
  EXPECT_EQ(std::distance(files, {}), 2);
}

TEST_F(BoardsTest, KeepsEqualItemsAndNestedLoopsApart) {
  EXPECT_THAT(Watch([](Pipeline& p, const Tensorboard& board) {
                const Dict trial = {{"depth", 2}, {"kind", "a/b"}};
                p.ParallelFor(std::vector{trial, trial}, [&](auto) {
                  p.ParallelFor(
                      p.Input<std::vector<double>>("levels", {1, 1}),
                      [&](auto level) { board.Show(Logs(p, level)); });
                });
              }),
              ElementsAre(Key("depth=2,kind=a%2fb (2)/level=1"),
                          Key("depth=2,kind=a%2fb (2)/level=1 (2)"),
                          Key("depth=2,kind=a%2fb/level=1"),
                          Key("depth=2,kind=a%2fb/level=1 (2)")));
}

TEST_F(BoardsTest, NamesTheRunsOfLoopsWithAnIndexOrOverArtifacts) {
  EXPECT_THAT(Watch([](Pipeline& p, const Tensorboard& board) {
                const auto files =
                    p.ParallelFor({5.0, 5.0}, [&](auto level, auto) {
                      const Value<Artifact> logs = Logs(p, level);
                      board.Show(logs, "a");
                      return logs;
                    });
                p.ParallelFor(files, [&](auto) { board.Show(Logs(p, 1)); });
              }),
              ElementsAre(Key("a/level=5,index=0"), Key("a/level=5,index=1"),
                          Key("item=0"), Key("item=1")));
}

TEST_F(BoardsTest, NamesTheRunOfAStructByItsFields) {
  EXPECT_THAT(
      Watch([](Pipeline& p, const Tensorboard& board) {
        p.ParallelFor(
            {Curve{.level = 0.5}, Curve{.level = p.Input<double>("level", 2),
                                        .shape = Shape::kSteep}},
            [&](auto curve) {
              board.Show(p.Add(LogCurve{.level = curve.level(), .curve = curve})
                             .logs());
            });
      }),
      ElementsAre(Key("level=0.5,shape=flat"), Key("level=2,shape=steep")));
}

TEST_F(BoardsTest, KeepsTasksAndBoardsApart) {
  EXPECT_EQ(Watch([](Pipeline& p, const Tensorboard& board) {
              const Tensorboard other = AddTensorboard(p);
              p.ParallelFor({7}, [&](auto) {
                board.Show(Logs(p, 1));
                board.Show(Logs(p, 2));
                board.Show(Logs(p, 3), "Log curve");
                other.Show(Logs(p, 4));
              });
            }),
            (Curves{{"Log curve/item=7", "0:3 "},
                    {"Log curve 2/item=7", "0:2 "},
                    {"Log curve 3/item=7", "0:1 "}}));
  EXPECT_EQ(CurvesIn(boards_.at(1)), (Curves{{"item=7", "0:4 "}}));
}

TEST_F(BoardsTest, RoundsWithOneNameContinueOneCurve) {
  const auto rounds = [&](double first_level) {
    return Watch([&](Pipeline& p, const Tensorboard& board) {
      p.Repeat(
          0,
          [&](auto step, int64_t round) {
            const auto fit =
                p.Add(LogCurve{.level = round == 1 ? first_level : 9,
                               .first = step,
                               .steps = 1});
            board.Show(fit.logs(), "fit");
            return fit.next();
          },
          [](auto step) { return step >= 3; }, {.at_most = 4});
    });
  };
  EXPECT_EQ(rounds(1), (Curves{{"fit", "0:1 1:9 2:9 "}}));
  // The first round's file is now the newest.
  EXPECT_EQ(rounds(2), (Curves{{"fit", "0:2 1:9 2:9 "}}));
  EXPECT_EQ(trained_, 1);
}

TEST_F(BoardsTest, RefusesWhatAClusterWouldNotShow) {
  EXPECT_THAT(
      Watch([](Pipeline& p, const Tensorboard& board) {
        board.Show(p.Input<Artifact>("logs"));
        board.Show(p.Add(CreateTensorboardVisualization{.log_dir_uri = "x"})
                       .mlpipeline_ui_metadata());
        const Value<Artifact> logs = Logs(p, 1);
        board.Show(logs);
        board.Show(logs);
      })["error"],
      AllOf(HasSubstr("boards_test.cc:"), HasSubstr("the output of a task"),
            HasSubstr("a component in C++"), HasSubstr("on a board already")));
}

TEST(BoardWithStubsTest, NeedsNoStubOfItsOwn) {
  PipelineTester tester([](Pipeline& p) {
    const Tensorboard board = AddTensorboard(p);
    p.ParallelFor({1.0, 2.0}, [&](auto level) { board.Show(Logs(p, level)); });
    p.Output("board", board.uri());
  });
  tester.Stub<LogCurve>([](const auto&, auto& out) { out.next = 1; });
  const TestRun run = tester.Run();
  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Calls<LogCurve>().size(), 2);
  EXPECT_THAT(run.Output<std::string>("board"),
              testing::ContainsRegex("/penstock-[^/]*/tensorboard_logs$"));
}

}  // namespace
}  // namespace penstock
