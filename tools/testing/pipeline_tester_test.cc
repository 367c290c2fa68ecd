#include "penstock/tools/testing/pipeline_tester.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>

#include "codegen/testdata/awkward.stub.h"
#include "codegen/testdata/child.stub.h"
#include "codegen/testdata/graph.stub.h"
#include "gtest/gtest-spi.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/kubernetes.h"
#include "tools/testing/count.stub.h"
#include "tools/testing/shards.stub.h"
#include "tools/testing/tidy.stub.h"
#include "tools/testing/twice.stub.h"

namespace penstock {
namespace {

using Integers = std::vector<int64_t>;
using Strings = std::vector<std::string>;

void Loop(Pipeline& p) {
  p.Output("all", p.ParallelFor(p.Input<Integers>("items"), [&](auto n) {
    return p.Add(Twice{.n = n}).result();
  }));
}

void Double(const ArgsOf<Twice>& in, ResultsOf<Twice>& out) {
  out.result = 2 * in.n;
}

TEST(PipelineTesterTest, CarriesValuesFilesAndMetadataThroughShellSteps) {
  PipelineTester tester([](Pipeline& p) {
    auto first = p.Add(Count{.text = p.Input<std::string>("text")});
    auto second =
        p.Add(Count{.text = UriOf(first.copy()), .table = first.copy()});
    p.Output("size", first.size());
    p.Output("copy", second.copy());
  });
  tester.Stub<Count>([](const auto& in, auto& out) {
    out.size = std::ssize(in.text);
    out.copy.metadata.Set("rows", 7);
    std::ofstream(out.copy.path)
        << (in.table ? *internal::ReadFile(in.table->path) + "!" : in.text);
  });
  std::string path;
  {
    const TestRun run = tester.Run({{"text", "hello"}});
    ASSERT_TRUE(run.Succeeded());
    EXPECT_EQ(run.Order(), (Strings{"count", "count-2"}));
    const auto second = run.Calls<Count>().at(1);
    ASSERT_TRUE(second.table.has_value());
    EXPECT_EQ(second.text, second.table->uri);
    EXPECT_EQ(second.table->metadata.Number("rows"), 7);
    EXPECT_EQ(run.Output<int64_t>("size"), 5);
    path = run.Output<InputArtifact>("copy").path;
    EXPECT_EQ(internal::ReadFile(path).value_or(""), "hello!");
  }
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(PipelineTesterTest, FailsTheTestOnItsOwnMistakes) {
  PipelineTester tester(Loop);
  const Dict inputs = {{"items", List{1, 2}}};
  EXPECT_NONFATAL_FAILURE(EXPECT_FALSE(tester.Run(inputs).Failed()),
                          "task 'twice' has no stub");
  tester.Stub<Twice>();
  EXPECT_NONFATAL_FAILURE(tester.Run(inputs), "output 'result' was never set");
  tester.Stub<Twice>([](const auto&, auto&) { throw std::range_error("far"); });
  EXPECT_NONFATAL_FAILURE(tester.Run(inputs), "threw an exception: far");
  tester.Stub<Twice>(Double);
  EXPECT_NONFATAL_FAILURE(tester.Run(), "'items'");
  EXPECT_NONFATAL_FAILURE(tester.Run(inputs).Output<double>("all"),
                          "is a list, not a number");
  EXPECT_NONFATAL_FAILURE(EXPECT_TRUE(tester.Run(inputs).Failed()),
                          "[1]/twice(n=2)");
  tester.Stub<Greet>();
  EXPECT_NONFATAL_FAILURE(tester.Run(inputs), "is a graph");
}

TEST(PipelineTesterTest, LetsAStubFailInAnyWayIfItsTaskMay) {
  PipelineTester tester([](Pipeline& p) {
    p.Output("all", p.ParallelFor({1, 2, 3, 4}, [&](auto n) {
      return p.Add(Twice{.n = n}).MayFail().result();
    }));
  });
  tester.Stub<Twice>([](const auto& in, auto& out) {
    if (in.n == 1) throw std::range_error("far");
    if (in.n != 2) Double(in, out);
    return in.n == 3 ? absl::InternalError("diverged") : absl::OkStatus();
  });
  const TestRun run = tester.Run();
  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Output<Integers>("all"), Integers{8});
}

TEST(PipelineTesterTest, GivesABodysOwnStructsToItsStub) {
  using acme::steps::TaskComponent;
  PipelineTester tester([](Pipeline& p) {
    auto first = p.Add(Twice{.n = 1});
    auto task = p.Add(TaskComponent{.errno_ = 3});
    p.Output("text", task.After(first).IgnoreUpstreamFailure().assert_());
  });
  tester.Stub<Twice>(Double);
  tester.Stub<TaskComponent>([](const acme::steps::TaskComponentArgs& in,
                                acme::steps::TaskComponentResults& out) {
    out.assert_ = in.std.dump() + std::to_string(in.errno_);
    out.task = nlohmann::json::array();
  });
  EXPECT_EQ(tester.Run().Output<std::string>("text"), R"({"a":1}3)");

  tester.Stub<TaskComponent>(
      [](const auto& in, auto& out) { out.task = in.std["b"]; });
  EXPECT_NONFATAL_FAILURE(tester.Run(), "has no key 'b'; it has 'a'");
}

TEST(PipelineTesterTest, CollectsALoopInItemOrder) {
  PipelineTester tester(Loop);
  tester.Stub<Twice>(Double);
  const TestRun run = tester.Run({{"items", List{3, 1, 2}}});
  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Output<Integers>("all"), (Integers{6, 2, 4}));
}

TEST(PipelineTesterTest, NeedsNoStubForABranchThatIsNotTaken) {
  PipelineTester tester([](Pipeline& p) {
    auto twice = p.Add(Twice{.n = p.Input<int64_t>("n")});
    p.If(twice.result() > 10, [&] { p.Add(Count{.text = "large"}); });
  });
  tester.Stub<Twice>(Double);
  const TestRun run = tester.Run({{"n", 5}});
  EXPECT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Order(), Strings{"twice"});
  EXPECT_NONFATAL_FAILURE(tester.Run({{"n", 6}}), "task 'count' has no stub");
}

TEST(PipelineTesterTest, RetriesWithoutWaitingAndTellsTheExitTask) {
  PipelineTester tester([](Pipeline& p) {
    p.WithExitTask(Tidy{.status = FinalStatus()}, [&] {
      p.Add(Twice{.n = 1}).Retry(2, {.initial = std::chrono::minutes(10)});
    });
  });
  tester.Stub<Twice>(
      [](const auto&, auto&) { return absl::InternalError("broken"); });
  tester.Stub<Tidy>();
  const TestRun run = tester.Run();
  EXPECT_TRUE(run.Failed("broken"));
  EXPECT_FALSE(run.Failed("something else"));
  EXPECT_FALSE(run.Succeeded());
  EXPECT_EQ(run.Calls<Twice>().size(), 3u);
  EXPECT_EQ(run.Calls<Tidy>().at(0).status.state, "FAILED");
}

TEST(PipelineTesterTest, StubsTheChildrenOfAGraph) {
  PipelineTester tester([](Pipeline& p) { p.Add(Greet{.who = "you"}); });
  tester.Stub<Echo>();
  const TestRun run = tester.Run();
  ASSERT_TRUE(run.Succeeded());
  std::multiset<std::string> texts;
  for (const auto& call : run.Calls<Echo>()) texts.insert(call.text);
  EXPECT_EQ(texts, (std::multiset<std::string>{"hello", "you"}));
}

TEST(PipelineTesterTest, NeedsNoStubForAVolumeClaim) {
  PipelineTester tester([](Pipeline& p) {
    auto claim = p.Add(kubernetes::CreatePvc{.size = "1Gi", .name = "data"});
    p.Output("name", claim.name());
    p.Add(kubernetes::DeletePvc{.name = claim.name()});
  });
  const TestRun run = tester.Run();
  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Output<std::string>("name"), "data");
}

TEST(PipelineTesterTest, StubsACompiledPipelineAsOneStep) {
  PipelineTester tester([](Pipeline& p) {
    p.Output("parts", p.Add(Shards{.count = 2}).parts());
  });
  tester.Stub<Shards>([](const auto& in, auto& out) {
    for (int i = 0; i < in.count; ++i) std::ofstream(out.parts.Add().path) << i;
  });
  const TestRun run = tester.Run();
  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Order(), Strings{"shards"});
  Strings contents;
  for (const auto& part : run.Output<std::vector<InputArtifact>>("parts")) {
    contents.push_back(internal::ReadFile(part.path).value_or(""));
  }
  EXPECT_EQ(contents, (Strings{"0", "1"}));
}

}  // namespace
}  // namespace penstock
