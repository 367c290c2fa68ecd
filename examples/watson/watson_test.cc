#include <string>
#include <vector>

#include "absl/status/status.h"
#include "examples/watson/announce.stub.h"
#include "gtest/gtest.h"
#include "penstock/components/watson/train.stub.h"
#include "penstock/tools/testing/pipeline_tester.h"

namespace {

using Strings = std::vector<std::string>;
using Train = penstock::TrainModelWatsonMachineLearning;

TEST(WatsonTest, TrainsAtEachRateAndThenAnnouncesTheRuns) {
  penstock::PipelineTester tester;
  int started = 0;
  tester.Stub<Train>([&](const auto& in, auto& out) {
    out.run_uid = "run-" + std::to_string(++started);
    out.training_uid = in.train_code;
  });
  tester.Stub<Announce>();

  const penstock::TestRun run = tester.Run({{"code", "model.zip"}});

  ASSERT_TRUE(run.Succeeded());
  const auto trainings = run.Calls<Train>();
  ASSERT_EQ(trainings.size(), 2u);
  EXPECT_EQ(trainings[1].execution_command, "python3 fit.py --rate 0.1");
  EXPECT_EQ(trainings[1].compute_name, "v100");
  EXPECT_EQ(trainings[1].framework, "tensorflow");
  EXPECT_EQ(run.Order().back(), "announce");
  EXPECT_EQ(run.Calls<Announce>().at(0).runs, (Strings{"run-1", "run-2"}));
  EXPECT_EQ(run.Output<Strings>("runs"), (Strings{"run-1", "run-2"}));
}

TEST(WatsonTest, TriesTwiceAndAnnouncesNothingIfTheServiceIsDown) {
  penstock::PipelineTester tester;
  tester.Stub<Train>(
      [](const auto&, auto&) { return absl::UnavailableError("no GPUs"); });
  tester.Stub<Announce>();

  const penstock::TestRun run =
      tester.Run({{"code", "model.zip"}, {"rates", penstock::List{0.5}}});

  EXPECT_TRUE(run.Failed("no GPUs"));
  EXPECT_EQ(run.Calls<Train>().size(), 2u);
  EXPECT_TRUE(run.Calls<Announce>().empty());
}

}  // namespace
