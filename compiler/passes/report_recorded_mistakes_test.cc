#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using ReportRecordedMistakesTest = PassFixture;

TEST_F(ReportRecordedMistakesTest, SuggestsAKnownName) {
  p.Add(Call{test::Echo("String"), {{"in", "x"}}}).Output("outt");
  RunThrough("ReportRecordedMistakes");
  EXPECT_THAT(Reported(), ElementsAre("error: 'echo' has no output 'outt'"));
  EXPECT_THAT(diagnostics.ToString(), HasSubstr("did you mean 'out'?"));
}

}  // namespace
}  // namespace penstock::internal
