#include "penstock/compiler/passes/pass_fixture.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;

using CheckKubernetesTest = PassFixture;

TEST_F(CheckKubernetesTest, APodHasOneMountAtEachPath) {
  const kubernetes::EmptyDir first = {.name = "a", .mount_path = "/data"};
  const kubernetes::EmptyDir second = {.name = "b", .mount_path = "/data"};
  Add("both").With(first).With(second);
  Add("one").With(second);
  RunThrough("CheckKubernetes");
  EXPECT_THAT(Reported(),
              ElementsAre("error: task 'both' already has a mount at '/data'"));
}

TEST_F(CheckKubernetesTest, ChecksTheWorkspace) {
  p.Configure({.workspace = Workspace{.size = "large"}});
  Add("task");
  RunThrough("CheckKubernetes");
  EXPECT_THAT(Reported(), ElementsAre("error: bad workspace size 'large'"));
}

}  // namespace
}  // namespace penstock::internal
