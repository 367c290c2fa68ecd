#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/test_components.h"
#include "penstock/tools/report/drawing/drawing.h"
#include "penstock/tools/report/drawing/formats.h"

namespace penstock::graph {
namespace {

using test::Exit;
using test::Pass;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

class GraphTest : public testing::Test {
 protected:
  Drawing Drawn() {
    Diagnostics diagnostics;
    return Draw(Compile(p, diagnostics).value().document());
  }

  std::vector<std::string> Labels() {
    std::vector<std::string> labels;
    for (const Box& box : Drawn()) {
      labels.push_back(absl::StrJoin(box.label, "|"));
    }
    return labels;
  }

  Pipeline p{"test"};
};

TEST_F(GraphTest, SaysConditionsAndLoopsInTheUsersWords) {
  const auto n = p.Input<int64_t>("Row count");
  const auto word = Pass(p, "x");
  const auto task = [&] { p.Add(Call{Exit(0, "task")}); };
  p.ParallelFor(p.Input<std::vector<Dict>>("jobs"),
                [&](auto job) {
                  p.ParallelFor({1, 2}, [&](auto i) {
                    p.If(Field<double>(job, "rate") > i && word != "a && !b",
                         task)
                        .ElseIf(n == 1 || !(n > 5), task, "Small")
                        .Else(task);
                  });
                },
                {.parallelism = 3});
  EXPECT_THAT(
      Labels(),
      IsSupersetOf(
          {"for each item in jobs|3 at a time", "for each item2 in [1,2]",
           "branches", "if item.rate > item2 and echo.out != 'a && !b'",
           "Small|else if Row count == 1 or not (Row count > 5)", "else"}));
}

TEST_F(GraphTest, NestsGroupsAndMarksTheExitTask) {
  p.WithExitTask(Call{test::Report()}, [&] { Pass(p, Pass(p, "x")); });
  const Drawing drawing = Drawn();
  EXPECT_THAT(ToMermaid(drawing), testing::StartsWith(R"(flowchart TB
  subgraph n0 ["test"]
    subgraph n1 ["with an exit task"]
      subgraph n2 ["before the exit task"]
        n4("echo")
        n5("echo-2")
      end
      n3("report<br>exit task")
    end
  end
)"));
  EXPECT_THAT(ToMermaid(drawing), HasSubstr("n2 -.-> n3\n"));
  EXPECT_THAT(ToDot(drawing), HasSubstr("n4 -> n5\n"));
  EXPECT_THAT(ToDot(drawing),
              HasSubstr("n5 -> n3 [ltail=cluster2] [minlen=2] [style=dashed]"));
}

TEST_F(GraphTest, TextStaysText) {
  p.Add(Call{Exit(0, "a")}).DisplayName("\"]\n<b>&lt;`é`\\N\\");
  EXPECT_THAT(ToDot(Drawn()), HasSubstr(R"(label="\"] <b>&amp;lt;`é`\\N\\" )"));
  EXPECT_THAT(ToMermaid(Drawn()),
              HasSubstr(R"("#34;#93; #60;b#62;#38;lt#59;#96;é#96;#92;N#92;")"));
}

TEST_F(GraphTest, CutsLongLabelsBetweenCharacters) {
  std::string name;
  for (int i = 0; i < 200; ++i) name += "é";
  p.Add(Call{Exit(0, "a")}).DisplayName(name);
  EXPECT_EQ(Labels()[1], name.substr(0, 196) + "...");
}

TEST(DrawTest, FoldsRepeatsOfADeepDagButDrawsEachOnce) {
  constexpr int kDepth = 10'000;
  ir::Document document;
  ml_pipelines::DagSpec* dag = document.spec.mutable_root()->mutable_dag();
  for (int level = 0; level < kDepth; ++level) {
    const std::string name = std::to_string(level);
    for (const char* task : {"a", "b"}) {
      (*dag->mutable_tasks())[task].mutable_component_ref()->set_name(name);
    }
    dag = (*document.spec.mutable_components())[name].mutable_dag();
  }
  const Drawing drawing = Draw(document);
  EXPECT_EQ(drawing.size(), 1 + 2 * kDepth + kMaxRepeatedParts);
  EXPECT_THAT(ToDot(drawing), HasSubstr("folded"));
  EXPECT_LT(ToMermaid(drawing).size(), 200 * drawing.size());
}

}  // namespace
}  // namespace penstock::graph
