#include <cstdint>

#include "announce.stub.h"
#include "count_words.stub.h"
#include "gtest/gtest.h"
#include "penstock/tools/testing/pipeline_tester.h"

namespace {

penstock::TestRun RunOn(const char* text) {
  penstock::PipelineTester tester;
  tester.Stub<CountWords>(RunCountWords);  // The real body.
  tester.Stub<Announce>();
  return tester.Run({{"text", text}});
}

TEST(WordCountTest, AnnouncesTheCount) {
  const penstock::TestRun run = RunOn("one two  three");
  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Calls<Announce>().at(0).count, 3);
  EXPECT_EQ(run.Output<int64_t>("words"), 3);
}

TEST(WordCountTest, AnnouncesNothingForABlankText) {
  const penstock::TestRun run = RunOn(" ");
  ASSERT_TRUE(run.Succeeded());
  EXPECT_TRUE(run.Calls<Announce>().empty());
}

}  // namespace
