#include "absl/status/status.h"
#include "announce.stub.h"
#include "count_words.stub.h"
#include "gtest/gtest.h"
#include "penstock/tools/testing/pipeline_tester.h"
#include "split_sentences.stub.h"

TEST(WordCountTest, AnnouncesOnlyLongSentences) {
  penstock::PipelineTester tester;
  tester.Stub<SplitSentences>(RunSplitSentences);
  tester.Stub<CountWords>(RunCountWords);
  tester.Stub<Announce>();

  const penstock::TestRun run = tester.Run({{"text", "a b c. a b c d."}});

  ASSERT_TRUE(run.Succeeded());
  ASSERT_EQ(run.Calls<Announce>().size(), 1);
  EXPECT_EQ(run.Calls<Announce>()[0].count, 4);
}

TEST(WordCountTest, GivesUpAfterOneRetry) {
  penstock::PipelineTester tester;
  tester.Stub<SplitSentences>(RunSplitSentences);
  tester.Stub<CountWords>([](const auto& in, auto&) {
    return absl::UnavailableError("cannot count " + in.text);
  });

  const penstock::TestRun run = tester.Run({{"text", "sheep"}});

  EXPECT_TRUE(run.Failed("cannot count sheep"));
  EXPECT_EQ(run.Calls<CountWords>().size(), 2);
}
