// --params, --param for a part of an input, and the inputs in --help.

#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr char kSpec[] = R"(
name: Show
types:
  Optimizer: {enum: [sgd, adam]}
  Decay: {every: {type: Integer, default: 10}, by: {type: Float, default: 0.5}}
  Trial:
    rate: {type: Float, description: The step size.}
    tag: {type: String, optional: true}
    optimizer: {type: Optimizer, default: sgd}
    decay: {type: Decay, default: {every: 3}}
inputs:
- {name: trials, type: 'List[Trial]', description: What to try., default: []}
- {name: trial, type: Trial, default: {rate: 1, optimizer: adam}}
- {name: config, type: Dict, default: {depth: 2}}
- {name: Run name, type: String, default: plain}
- {name: status, type: Integer, default: 0}
implementation:
  container:
    image: busybox
    command: [sh, -c, 'exit $0', {inputValue: status}, {inputValue: trials},
              {inputValue: trial}, {inputValue: config}, {inputValue: Run name}]
)";

void Write(const std::string& name, const std::string& text) {
  std::ofstream(testing::TempDir() + name, std::ios::binary) << text;
}

Outcome Penstock(const Words& words) {
  Write("show.yaml", kSpec);
  return RunProgram(Runfile("tools/penstock"), words);
}

Outcome Start(Words words) {
  words.insert(words.begin(), {"run", "show.yaml", "--on-host", "--json"});
  return Penstock(words);
}

// Returns the inputs that the task got.
json Seen(const Words& words) {
  const Outcome run = Start(words);
  EXPECT_EQ(run.status, 0) << run.err;
  return json::parse(run.out).at("tasks").at(0).at("inputs");
}

TEST(ParamsFileTest, TheTypeDecidesWhatTextMeans) {
  Write("p.yaml",
        "Run name: 007\n"
        "trials:\n"
        "- {rate: 1e-3, tag: no}\n"
        "- {rate: 2, tag: 1.10, optimizer: ~}\n"
        "config: {a: 1e-3, b: no, c: 007, d: '5', e: [true, null, -4]}\n");
  json seen = Seen({"--params", "p.yaml"});
  EXPECT_EQ(seen["run_name"], "007");
  EXPECT_EQ(seen["trials"][0]["rate"], 0.001);
  EXPECT_EQ(seen["trials"][0]["tag"], "no");
  EXPECT_EQ(seen["trials"][1]["tag"], "1.10");
  EXPECT_EQ(seen["trials"][1]["optimizer"], "sgd");
  EXPECT_EQ(seen["config"].dump(),
            R"({"a":0.001,"b":"no","c":"007","d":"5","e":[true,null,-4]})");
}

TEST(ParamsFileTest, TheFormOfTheFileChangesNothing) {
  const json wanted = Seen(
      {"--param", "run_name=a\nb\n", "--param", R"(trial={"rate": 0.25})"});
  for (const char* text : {
           "\xEF\xBB\xBFrun_name: |\r\n  a\r\n  b\r\ntrial:\r\n  rate: .25\r\n",
           "# Note\n---\nrun_name: \"a\\nb\\n\"\ntrial: {rate: 25e-2}",
           "\xEF\xBB\xBF{\r\n\t\"run_name\": \"a\\nb\\n\",\r\n"
           "\t\"trial\": {\"rate\": 2.5E-1}}\r\n",
       }) {
    Write("p.yaml", text);
    EXPECT_EQ(Seen({"--params", "p.yaml"}), wanted) << text;
  }
}

TEST(ParamsFileTest, AFaultHasItsPlaceAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"\ntrails: []", "2:1: error: the pipeline has no input 'trails'; did"},
      {"trials:\n- rate: 1\n- rate: fast",
       "3:9: error: trials[1].rate must be a finite number, not 'fast'"},
      {"trial:\n  rte: 1", "2:3: error: trial: Trial has no field 'rte'"},
      {"trial: {rate: 1, optimizer: adm}",
       "1:29: error: trial.optimizer must be one of 'sgd', 'adam', not 'adm'"},
      {"\ntrial: {tag: a}", "2:1: error: trial.rate: this required field is"},
      {"status: '3'", "1:9: error: status must be of type Integer, not the"},
      {"run_name: [a]", "1:11: error: run_name must be of type String, not a"},
      {"- 1", "1:1: error: a file of inputs must map names to values"},
      {"status: 1\n---\nstatus: 2", "3:1: error: a file of inputs holds one"},
      {"trial:\n\trate: 1", "2:1: error: a tab cannot indent YAML"},
  };
  for (const auto& [text, error] : cases) {
    Write("p.yaml", text);
    const Outcome run = Start({"--params", "p.yaml"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("p.yaml:" + error));
  }
  EXPECT_THAT(Start({"--params", "lost.yaml"}).err, HasSubstr("lost.yaml"));
}

TEST(ParamFieldTest, SetsAPartOfTheDefault) {
  json seen = Seen({"--param", "trial.decay.by=0.1", "--param", "trial.tag=007",
                    "--param", "config.solver.steps[0]=1e-3", "--param",
                    R"(config["a.b"]=no)", "--param", R"(config.text="5")"});
  EXPECT_EQ(seen["trial"], json::parse(R"({"rate": 1, "optimizer": "adam",
      "tag": "007", "decay": {"every": 3, "by": 0.1}})"));
  EXPECT_EQ(seen["config"], json::parse(R"({"depth": 2, "a.b": "no",
      "text": "5", "solver": {"steps": [0.001]}})"));
}

TEST(ParamFieldTest, LaterWinsAndFilesComeFirst) {
  Write("p.yaml", "{run_name: first, trials: [{rate: 1}, {tag: b}]}");
  Write("q.yaml", "run_name: second");
  json seen = Seen({"--param", "trials[1].rate=7", "--params", "p.yaml",
                    "--params", "q.yaml", "--param", "trials[1].rate=8",
                    "--param", "trials[2].rate=9", "--param", "config.a=1",
                    "--param", "config={}", "--param", "config.b=2"});
  EXPECT_EQ(seen["run_name"], "second");
  EXPECT_EQ(seen["trials"][0]["rate"], 1);
  EXPECT_EQ(seen["trials"][1]["rate"], 8);
  EXPECT_EQ(seen["trials"][1]["tag"], "b");
  EXPECT_EQ(seen["trials"][2]["rate"], 9);
  EXPECT_EQ(seen["config"].dump(), R"({"b":2})");
}

TEST(ParamFieldTest, SetsAPartOfTheResumedRunsValue) {
  ASSERT_EQ(Start({"--param", "status=1", "--param", "trial.tag=kept"}).status,
            1);
  json seen = Seen(
      {"--resume", "last", "--param", "Status=0", "--param", "trial.rate=4"});
  EXPECT_EQ(seen["trial"]["tag"], "kept");
  EXPECT_EQ(seen["trial"]["rate"], 4);
}

TEST(ParamFieldTest, ExplainsAPathThatLeadsNowhere) {
  const std::pair<std::string, std::string> cases[] = {
      {"trial.rte=1", "Trial has no field 'rte'; did you mean 'rate'?"},
      {"trial.rate=x", "'trial.rate': it must be a finite number, not 'x'"},
      {"trials[1].rate=1", "trials has 0 items, so the next one is trials[0]"},
      {"trials.rate=1", "name an item, as in trials[0]"},
      {"trial[0]=1", "trial is not a list"},
      {"config.depth.x=1", "config.depth has no fields"},
      {"status.x=1", "status has no fields"},
      {"trials[-1]=1", "expected .FIELD, [INDEX] or"},
      {"trial.=1", "expected .FIELD, [INDEX] or"},
      {"config.\xff=1", "expected .FIELD, [INDEX] or"},
      {"config.a=[1,", "it must be JSON"},
      {"confg.a=1", "no input 'confg'; did you mean 'config'?"},
  };
  for (const auto& [param, error] : cases) {
    const Outcome run = Start({"--param", param});
    EXPECT_EQ(run.status, 1) << param;
    EXPECT_THAT(run.err, HasSubstr(error));
  }
}

TEST(InputHelpTest, ListsInputsAndFields) {
  for (const char* verb : {"run", "submit"}) {
    const Outcome help = Penstock({verb, "show.yaml", "--help"});
    EXPECT_EQ(help.status, 0) << help.err;
    EXPECT_THAT(
        help.out,
        AllOf(HasSubstr("--params FILE"),
              HasSubstr("  run_name: String = \"plain\"\n"),
              HasSubstr("  trials: List[Trial] = []\n      What to try.\n"),
              HasSubstr("  rate: Float, required\n      The step size.\n"),
              HasSubstr("Optimizer = \"sgd\"\n      One of: sgd, adam\n"),
              HasSubstr("Decay, as in --param trial.decay.FIELD=VALUE:\n")));
    EXPECT_EQ(Penstock({verb, "--help"}).status, 0);
    EXPECT_THAT(Penstock({verb, "lost.yaml", "--help"}).err,
                HasSubstr("lost.yaml"));
  }
}

TEST(FlagValueTest, ReachesTheVerbAsItWasTyped) {
  for (const std::string value : {"[ab]", "[a,b]", "[[aabb]]", "[]", "{}"}) {
    const auto is_named = HasSubstr("'" + value + "'");
    EXPECT_THAT(Start({"--param", value}).err, is_named);
    EXPECT_THAT(Start({"--param=" + value}).err, is_named);
    EXPECT_THAT(Start({"--type", value}).err, is_named);
    EXPECT_THAT(Penstock({"run", value}).err, HasSubstr(value));
  }
}

}  // namespace
}  // namespace penstock::test
