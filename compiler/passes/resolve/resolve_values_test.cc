#include <cstdint>
#include <string>

#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

using ResolveValuesTest = PassFixture;

TEST_F(ResolveValuesTest, ResolvesTheExampleOfTheResolversHeader) {
  const auto train = test::Load(R"(
name: Train
inputs: [{name: data}, {name: label, type: String}]
implementation:
  container: {image: i, command: [{inputPath: data}, {inputValue: label}]}
)");
  const auto size =
      p.Add(Call{test::Echo("", "fetch"), {{"in", "x"}}}).Output("out");
  p.Output("counts", p.ParallelFor({"a", "b"}, [&](auto name) {
    p.Add(Call{train, {{"data", size}, {"label", "run-" + name}}});
    return p.Add(Call{test::Echo("Integer", "count"), {{"in", size}}})
        .template Output<int64_t>("out");
  }));
  RunThrough("ResolveValues");
  EXPECT_THAT(Reported(), IsEmpty());
  EXPECT_EQ(Dump(), R"(
pipeline
  exports counts: List[Integer] = for-loop-1.Output
  task fetch
    input in = "x"
  loop for-loop-1
    defines for-loop-1.item: String
    exports Output: List[Integer] = count.out
    task train
      input data = fetch.out: Artifact
      input label = "run-{{$.inputs.parameters['pipelinechannel--for-loop-1-item']}}"
      input pipelinechannel--for-loop-1-item = for-loop-1.item: String
    task count
      input in = to-value.output: Integer
  task to-value (added)
    input input = fetch.out: Artifact
)");
}

TEST_F(ResolveValuesTest, AnOpenOutputTakesTheOneTypeThatItsReadersWant) {
  const auto out =
      p.Add(Call{test::Echo("", "open"), {{"in", "1"}}}).Output("out");
  p.Add(Call{test::Echo("Integer"), {{"in", out}}});
  RunThrough("ResolveValues");
  EXPECT_EQ(StepNamed("open").OutputType(OutputId(0)), TypeOf<int64_t>());
  EXPECT_THAT(Dump(), Not(HasSubstr("(added)")));
}

TEST_F(ResolveValuesTest, AGroupForwardsAValueThatNoChildMakes) {
  const auto input = p.Input<std::string>("in");
  p.Output("out",
           p.WithGroup("group", [&] { return Value<std::string>(input); }));
  RunThrough("ResolveValues");
  EXPECT_EQ(Dump(), R"(
pipeline
  exports out: String = group.Output
  group group
    exports Output: String = pass-value.output
    task pass-value (added)
      input input = in: String
)");
}

TEST_F(ResolveValuesTest, AnOpenCastDoesNotHideATypeFromACluster) {
  p.Add(Call{test::Echo("Integer"),
             {{"in", As<Open>(p.Input<std::string>("text"))}}});
  p.ParallelFor(As<Open>(p.Input<int64_t>("number")), [&](auto) { Add("a"); });
  RunThrough("ResolveValues");
  EXPECT_THAT(
      Reported(),
      ElementsAre(
          "error: task 'echo' needs Integer, but 'text' is String",
          "error: loop 'for-loop-1' needs List, but 'number' is Integer"));
}

TEST_F(ResolveValuesTest, RefusesAFieldNameThatIsNotUtf8) {
  test::Pass(p, Field<std::string>(p.Input<Dict>("dict"), "\xff"));
  test::Pass(p, Value<Dict>({{"\xff", p.Input<std::string>("text")}}));
  test::Pass(p, Value<Dict>({{"\xff", p.Input<int64_t>("number")}}));
  RunThrough("ResolveValues");
  EXPECT_THAT(Reported(), SizeIs(3));
  EXPECT_THAT(Reported(), Each("error: the name of a field is not UTF-8 text"));
}

}  // namespace
}  // namespace penstock::internal
