// Lesson 3: tests of the pipeline of lesson 2, with stubs for its components.

#include "absl/status/status.h"
#include "examples/tutorial/01_pipeline/train.stub.h"
#include "examples/tutorial/02_loops/announce.stub.h"
#include "gtest/gtest.h"
#include "penstock/tools/testing/pipeline_tester.h"

TEST(SweepTest, ALossOfExactlyOneIsBad) {
  penstock::PipelineTester tester;
  tester.Stub<Train>([](const auto& in, auto& out) { out.loss = in.rate * 2; });
  tester.Stub<Announce>();

  const penstock::TestRun run =
      tester.Run({{"trips", "examples/tutorial/trips.txt"},
                  {"rates", penstock::List{0.5}}});

  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Calls<Announce>().at(0).message, "bad rate: 0.5");
}

TEST(SweepTest, GivesUpAfterOneRetry) {
  penstock::PipelineTester tester;
  tester.Stub<Train>(
      [](const auto&, auto&) { return absl::UnavailableError("no GPU"); });

  const penstock::TestRun run =
      tester.Run({{"trips", "examples/tutorial/trips.txt"},
                  {"rates", penstock::List{0.5}}});

  EXPECT_TRUE(run.Failed("no GPU"));
  EXPECT_EQ(run.Calls<Train>().size(), 2);
}
