#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::SizeIs;

using CheckSettingsTest = PassFixture;

TEST_F(CheckSettingsTest, ChecksRetriesAndResources) {
  Add("a").Retry(-1);
  Add("b").CpuRequest("two");
  Add("c").CpuRequest("500m").CpuLimit("1");
  RunThrough("CheckSettings");
  EXPECT_THAT(
      Reported(),
      ElementsAre(
          "error: the number of retries is negative",
          "error: 'two' is not a number of cores, such as '2' or '500m'"));
}

TEST_F(CheckSettingsTest, ARequestMustNotPassItsLimit) {
  Add("task").CpuRequest("1500m").CpuLimit("1");
  RunThrough("CheckSettings");
  EXPECT_THAT(
      Reported(),
      ElementsAre("error: task 'task' requests more cpu than its limit"));
}

TEST_F(CheckSettingsTest, AClusterCannotStoreNullMetadata) {
  p.Import<Dataset>("gs://b/x",
                    {.metadata = {{"a", nullptr}, {"b", List{nullptr}}}});
  RunThrough("CheckSettings");
  EXPECT_THAT(
      Reported(),
      ElementsAre("warning: a cluster fails on the null in the metadata 'a'"));
}

TEST_F(CheckSettingsTest, ACacheKeyCannotBeEmpty) {
  Add("task").CacheKey("");
  RunThrough("CheckSettings");
  EXPECT_THAT(Reported(), ElementsAre("error: this setting cannot be empty"));
}

TEST_F(CheckSettingsTest, RefusesTextThatIsNotUtf8) {
  Add("a").DisplayName("\xff");
  Add("b").CacheKey("\xff");
  Add("c").Image("\xff");
  Add("d").Accelerator("\xff");
  RunThrough("CheckSettings");
  EXPECT_THAT(Reported(), SizeIs(4));
  EXPECT_THAT(Reported(), Each("error: this setting is not UTF-8 text"));
}

}  // namespace
}  // namespace penstock::internal
