// A --param that does not fit its struct or enum is refused before any task
// starts, whether the verb gets a spec or IR.

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::HasSubstr;

constexpr char kSpec[] = R"(
name: Show
types:
  Optimizer: {enum: [sgd, adam]}
  Decay: {every: {type: Integer, default: 10}}
  Trial:
    rate: Float
    layers: {type: Integer, default: 2}
    optimizer: {type: Optimizer, default: sgd}
    decay: {type: Decay, optional: true}
inputs:
- {name: trials, type: 'List[Trial]', description: What to try.}
- {name: fallback, type: Optimizer, default: adam}
outputs: [{name: seen, type: String}]
implementation:
  container:
    image: busybox
    command: [sh, -c, 'printf %s "$0" >"$1"', {inputValue: trials}, {outputPath: seen}]
)";

class TypedParamsTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    std::ofstream(In("spec.yaml")) << kSpec;
    ASSERT_EQ(
        Penstock({"compile", In("spec.yaml"), "-o", In("ir.yaml")}).status, 0);
  }

  static std::string In(const std::string& name) {
    return testing::TempDir() + "/" + name;
  }

  static Outcome Penstock(const std::vector<std::string>& arguments) {
    return RunProgram(Runfile("tools/penstock"), arguments);
  }

  static Outcome RunWith(const std::string& root,
                         std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"run", In(GetParam()), "--on-host", "--root", In(root)});
    return Penstock(words);
  }
};

TEST_P(TypedParamsTest, RefusesAValueWithThePathOfItsFault) {
  const std::pair<std::string, std::string> cases[] = {
      {R"([{"rte": 1}])",
       "trials[0]: Trial has no field 'rte'; did you mean 'rate'?"},
      {R"([{"rate": 1}, {}])",
       "trials[1].rate: this required field is missing"},
      {R"([{"rate": 1}, {"rate": 2}, {"rate": "fast"}])",
       "trials[2].rate: 'fast' is not a number"},
      {R"([{"rate": 1, "optimizer": "adm"}])",
       "trials[0].optimizer: 'adm' is not one of sgd, adam"},
      {R"([{"rate": 1, "decay": {"every": 1.5}}])",
       "trials[0].decay.every: 1.5 is not an integer"},
      {R"([{"rate": 1, "layers": 18446744073709551615}])",
       "trials[0].layers: "},
      {"[3]", "trials[0]: 3 is not a dict"},
  };
  for (const auto& [value, fault] : cases) {
    const Outcome outcome = RunWith("refused", {"--param", "trials=" + value});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("input 'trials' is wrong at " + fault));
  }
  EXPECT_THAT(
      RunWith("refused", {"--param", "trials=[]", "--param", "fallback=adm"})
          .err,
      HasSubstr("input 'fallback' must be one of 'sgd', 'adam', not 'adm'"));
  EXPECT_FALSE(std::filesystem::exists(In("refused")));
}

TEST_P(TypedParamsTest, FillsInTheDefaultsOfFields) {
  const Outcome outcome = RunWith(
      "filled",
      {"--param", R"(trials=[{"rate": 0.5, "decay": {}, "layers": null}])"});
  EXPECT_EQ(
      Printed(outcome.out, "seen"),
      R"([{"decay":{"every":10},"layers":2,"optimizer":"sgd","rate":0.5}])")
      << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(, TypedParamsTest,
                         testing::Values("spec.yaml", "ir.yaml"));

}  // namespace
}  // namespace penstock::test
