#include <string>

#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

using CheckInterfaceTest = PassFixture;

TEST_F(CheckInterfaceTest, RefusesAnEmptyPipeline) {
  RunThrough("CheckInterface");
  EXPECT_THAT(Reported(), ElementsAre("error: pipeline 'test' has no task"));
}

TEST_F(CheckInterfaceTest, ChecksNamesAndChoices) {
  Add("task");
  p.Input<bool>("1st");
  p.Input<bool>("flag");
  p.Input<bool>("flag");
  p.Input<std::string>("mode", "c").Choices({"a", "b"});
  RunThrough("CheckInterface");
  EXPECT_THAT(
      Reported(),
      ElementsAre(
          "error: bad input name '1st'",
          "error: there is already an input 'flag'",
          "error: the default of input 'mode' is not among its choices"));
}

TEST_F(CheckInterfaceTest, RefusesTextThatIsNotUtf8) {
  p.Configure({.display_name = "\xff",
               .description = "\xff",
               .pipeline_root = "\xff",
               .shell_image = "\xff"});
  const auto input = p.Input<bool>("in").Describe("\xff");
  p.Output("out", test::Pass(p, Value<bool>(input)), "\xff");
  RunThrough("CheckInterface");
  EXPECT_THAT(Reported(),
              UnorderedElementsAre(
                  "error: 'display_name' is not UTF-8 text",
                  "error: 'description' is not UTF-8 text",
                  "error: 'pipeline_root' is not UTF-8 text",
                  "error: 'shell_image' is not UTF-8 text",
                  "error: the description of input 'in' is not UTF-8 text",
                  "error: the description of output 'out' is not UTF-8 text"));
}

}  // namespace
}  // namespace penstock::internal
