#include "penstock/compiler/passes/passes.h"

#include <string_view>
#include <type_traits>
#include <vector>

#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;

// Each list of the plan takes only its own kind of id.
template <typename List, typename Index>
constexpr bool kIndexes = requires(List list, Index index) { list[index]; };
static_assert(kIndexes<decltype(PipelinePlan::steps), StepId>);
static_assert(kIndexes<decltype(PipelinePlan::steps), ScopeId>);
static_assert(!kIndexes<decltype(PipelinePlan::steps), ChannelId>);
static_assert(!kIndexes<decltype(PipelinePlan::steps), int>);
static_assert(!kIndexes<decltype(Node::arguments), OutputId>);
static_assert(!std::is_convertible_v<StepId, ScopeId>);

using PassesTest = PassFixture;

TEST_F(PassesTest, AllRunInOrderEvenAfterAnError) {
  Add("task").Output("none");
  std::vector<std::string_view> names;
  RunPasses(plan, [&](const NamedPass& pass) { names.push_back(pass.name); });
  EXPECT_TRUE(diagnostics.has_errors());
  EXPECT_THAT(names,
              ElementsAre("ReportRecordedMistakes", "BuildScopes",
                          "CheckInterface", "CheckArguments", "CheckSettings",
                          "CheckKubernetes", "CheckTrials", "ResolveValues",
                          "RouteChannels", "OrderSteps", "CheckForCluster"));
}

}  // namespace
}  // namespace penstock::internal
