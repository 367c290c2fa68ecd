// Tasks that may fail. Each pipeline runs on this machine, and twice on the
// model of a cluster, whose cache then has the results of the first run.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/test_components.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/tests/differential/model/cluster.h"

namespace penstock {
namespace {

namespace model = differential::model;

using runner::State;
using ::testing::HasSubstr;
using Text = Value<std::string>;
using Texts = std::vector<std::string>;
// The inputs that the instances of each task got, in sorted order.
using Seen = std::map<std::string, Texts>;

class TrialsTest : public testing::Test {
 protected:
  TrialsTest() {
    const std::string folder = absl::StrCat(testing::TempDir(), Name());
    std::filesystem::create_directories(folder);
    std::filesystem::current_path(folder);
  }

  static std::string Name() {
    return testing::UnitTest::GetInstance()->current_test_info()->name();
  }

  // Adds a task that may fail. Its score and its model hold `how`, unless that
  // names a way to fail.
  Call::Task Train(const Text& how) {
    const auto train = test::Load(R"(
name: train
inputs: [{name: how, type: String}]
outputs:
- {name: score, type: Float}
- {name: model, type: Model}
- {name: facts, type: Dict}
implementation:
  container:
    image: busybox:1.37.0
    command:
    - sh
    - -ec
    - |
      printf %s "$0" >"$2"; echo '{"name": "NaN", "n": [1e-3, {}]}' >"$3"
      case $0 in
        exit) echo 1 >"$1"; exit 3 ;;
        crash) exec sh -c 'read -r self rest </proc/self/stat; kill -9 $self' ;;
        silent) ;;
        inside) echo 1 >"$1"; echo '{"loss": [NaN]}' >"$3" ;;
        late) if [ "$KFP_RETRY_INDEX" = 1 ]; then echo 7; else echo nan; fi >"$1" ;;
        mended) cat mended >"$1" ;;
        *) echo "$0" >"$1" ;;
      esac
    - {inputValue: how}
    - {outputPath: score}
    - {outputPath: model}
    - {outputPath: facts}
)");
    return p.Add(Call{train, {{"how", how}}}).MayFail();
  }

  static Value<double> ScoreOf(const Call::Task& task) {
    return task.Output<double>("score");
  }
  static Value<Model> ModelOf(const Call::Task& task) {
    return task.Output<Model>("model");
  }

  Text Read(const Value<Model>& file) {
    return p.Add(Call{test::Read("Model"), {{"in", file}}})
        .Output<std::string>("out");
  }

  // Adds a task whose input Expect() looks at.
  template <typename U>
  Call::Task See(const std::string& name, const U& value) {
    return p.Add(
        Call{test::Echo("String", "see-" + name), {{"in", Text("=") + value}}});
  }

  void SeeModels(const std::string& name,
                 const Value<std::vector<Model>>& models) {
    See(name, p.ParallelFor(models, [&](auto one) { return Read(one); }));
  }

  std::string Errors() {
    Diagnostics diagnostics;
    compiled = Compile(p, diagnostics);
    return diagnostics.ToString(Severity::kWarning);
  }

  runner::RunResult RunLocally(runner::RunOptions options = {}) {
    records.clear();
    options.host_access = compiled->host_access();
    options.on_task = [&](const runner::TaskRecord& task) {
      records[task.path] = task;
    };
    const auto run =
        runner::Run::Start(compiled->document(), std::move(options));
    if (!run.ok()) return {State::kFailed, run.status().ToString()};
    return (*run)->Wait();
  }

  static void Note(const std::string& task, const nlohmann::json& input,
                   Seen& seen) {
    Texts& inputs = seen[task.substr(4)];
    inputs.push_back(input.get<std::string>().substr(1));
    std::ranges::sort(inputs);
  }

  void Expect(const Seen& expected) {
    ASSERT_EQ(Errors(), "");
    // The IR can then be given to a real cluster too.
    if (const char* folder = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR")) {
      ASSERT_TRUE(
          compiled->Write(absl::StrCat(folder, "/", Name(), ".yaml")).ok());
    }
    EXPECT_EQ(RunLocally({.dry_run = true}).message, "");
    const runner::RunResult result = RunLocally({.fail_fast = true});
    EXPECT_EQ(result.state, State::kSucceeded) << result.message;
    outputs = result.outputs;
    Seen local;
    for (const auto& [path, task] : records) {
      if (task.name.starts_with("see-") && task.state != State::kSkipped) {
        Note(task.name, task.inputs.parameters.at("in"), local);
      }
    }
    EXPECT_EQ(local, expected);

    model::Cluster cluster(/*seed=*/1);
    for (const char* round : {"first", "second"}) {
      const model::Run run = cluster.Start(compiled->document());
      EXPECT_TRUE(run.succeeded) << round << ": " << run.message;
      Seen remote;
      for (const model::TaskRun& task : run.tasks) {
        if (task.name.starts_with("see-")) {
          Note(task.name, task.inputs.at("in"), remote);
        }
      }
      EXPECT_EQ(remote, expected) << round;
    }
  }

  Pipeline p{"trials"};
  std::optional<CompiledPipeline> compiled;
  std::map<std::string, runner::TaskRecord> records;
  runner::Ports outputs;
};

TEST_F(TrialsTest, ALoopDropsAnIterationFromAllOfItsResults) {
  auto [items, texts, models] =
      p.ParallelFor(Texts{"1", "exit", "2"},
                    [&](auto how) {
                      auto fit = Train(how);
                      return std::tuple(how, Read(ModelOf(fit)), ModelOf(fit));
                    },
                    {.at_least = 2});
  See("items", items);
  See("texts", texts);
  SeeModels("models", models);
  p.Output("models", models);
  Expect({{"items", {R"(["1","2"])"}},
          {"texts", {R"(["1","2"])"}},
          {"models", {R"(["1","2"])"}}});
  EXPECT_EQ(outputs.artifacts.at("models").items.size(), 2);

  const runner::TaskRecord& failed = records.at("for-loop-1[1]/train");
  EXPECT_EQ(failed.state, State::kFailed);
  EXPECT_THAT(failed.message, HasSubstr("3; this failure is allowed"));
  EXPECT_TRUE(failed.outputs.parameters.empty());
  EXPECT_EQ(records.at("for-loop-1[1]/read").message,
            "a task before it did not succeed");
  Texts stored;
  const auto store = runner::Store::Open(".penstock");
  ASSERT_TRUE(store.ok());
  ASSERT_TRUE((*store)
                  ->ForEachTask((*store)->ListRuns()->at(0).id,
                                [&](const runner::TaskRecord& task) {
                                  if (task.failure_is_allowed) {
                                    stored.push_back(task.path);
                                  }
                                })
                  .ok());
  EXPECT_EQ(stored, Texts{"for-loop-1[1]/train"});
}

TEST_F(TrialsTest, ATaskThatWasSkippedHasNoArtifactToCollect) {
  p.Output("models", p.ParallelFor(Texts{"inside", "1"}, [&](auto how) {
    return ModelOf(Train("2").After(Train(how)));
  }));
  Expect({});
  const std::vector<runner::Artifact>& models =
      outputs.artifacts.at("models").items;
  ASSERT_EQ(models.size(), 1);
  EXPECT_EQ(models[0].uri, records.at("for-loop-1[1]/train")
                               .outputs.artifacts.at("model")
                               .items[0]
                               .uri);
}

TEST_F(TrialsTest, EachWayToFailCountsOnlyAfterTheRetries) {
  See("scores",
      p.ParallelFor(Texts{"exit", "crash", "silent", "nan", "-inf", "1e999",
                          "inside", "late", "-0.5"},
                    [&](auto how) { return ScoreOf(Train(how).Retry(1)); }));
  Expect({{"scores", {"[7,-0.5]"}}});
}

TEST_F(TrialsTest, ValuesInAnExecutorOutputAreCheckedToo) {
  const auto respond = test::Load(R"yaml(
name: respond
inputs: [{name: values, type: String}]
outputs: [{name: n, type: Float}]
implementation:
  container:
    image: busybox:1.37.0
    command:
    - sh
    - -ec
    - |
      file=$(echo "$1" | sed -n 's/.*"outputFile": *"\([^"]*json\)".*/\1/p')
      case $0 in none) text= ;; *) text="\"n\": $0" ;; esac
      echo "{\"parameterValues\": {$text} }" >"$file"
    - {inputValue: values}
    - '{{$}}'
    - {outputPath: n}
)yaml");
  See("n",
      p.ParallelFor(Texts{"NaN", "2.5", "none", "-Infinity"}, [&](auto text) {
        return p.Add(Call{respond, {{"values", text}}})
            .MayFail()
            .template Output<double>("n");
      }));
  Expect({{"n", {"[2.5]"}}});
}

TEST_F(TrialsTest, OnlyWhatNeedsTheFailedTaskIsSkipped) {
  auto good = Train("1");
  auto bad = Train("exit");
  auto next = Train(Read(ModelOf(bad)));
  See("good", ScoreOf(good));
  See("bad", ScoreOf(bad));
  See("uri", UriOf(ModelOf(bad)));
  See("field", Field<std::string>(bad.Output<Dict>("facts"), "name"));
  See("good-field", Field<std::string>(good.Output<Dict>("facts"), "name"));
  See("further", 1).After(See("waits", 1).After(bad));
  See("flags", Value<std::vector<bool>>{good.succeeded(), bad.succeeded(),
                                        Succeeded(next)});
  p.WithGroup("whole", [&] {
    See("beside", 1);
    See("reader", ScoreOf(bad));
  });
  Expect({{"good", {"1"}},
          {"good-field", {"NaN"}},
          {"flags", {"[true,false,false]"}}});
}

TEST_F(TrialsTest, ATestOfSuccessGuardsTheOutputs) {
  auto [texts, grades] = p.ParallelFor(Texts{"1", "exit", "5"}, [&](auto how) {
    auto fit = Train(how);
    auto text = p.If(fit.succeeded(), [&] {
                   return Read(ModelOf(fit));
                 }).Else([] { return "none"; });
    auto grade = p.If(!fit.succeeded() || ScoreOf(fit) < 0, [] { return 0.0; })
                     .ElseIf(ScoreOf(fit) < 3, [] { return 3.0; })
                     .Else([&] { return ScoreOf(fit); });
    return std::tuple(text, grade);
  });
  See("texts", texts);
  See("grades", grades);
  auto fit = Train("exit");
  p.Output("score", p.If(fit.succeeded() && ScoreOf(fit) > 0, [&] {
                       return ScoreOf(fit);
                     }).Else([] { return -1.0; }));
  Expect({{"texts", {R"(["1","none","5"])"}}, {"grades", {"[3,0,5]"}}});
  EXPECT_EQ(outputs.parameters.at("score"), -1);
}

TEST_F(TrialsTest, ATestMayGoOnToReadAField) {
  See("named", p.ParallelFor(Texts{"1", "exit"}, [&](auto how) {
    const Call::Task fit = Train(how);
    const Text name = Field<std::string>(fit.Output<Dict>("facts"), "name");
    return p.If(fit.succeeded() && name == "NaN", [] { return true; }).Else([] {
      return false;
    });
  }));
  Expect({{"named", {"[true,false]"}}});
}

TEST_F(TrialsTest, ExitTasksAndAbsentInputsWorkBesideIt) {
  const auto maybe = test::Load(R"(
name: see-maybe
inputs: [{name: in, type: String}, {name: extra, type: String, optional: true}]
implementation:
  container: {image: 'busybox:1.37.0', command: [echo, {inputValue: in}]}
)");
  const auto absent = p.OptionalInput<std::string>("absent");
  auto scores = p.ParallelFor(Texts{"1", "exit"}, [&](auto how) {
    auto fit = Train(how).After(See("first", how)).IgnoreUpstreamFailure();
    return p.WithExitTask(Call{maybe, {{"in", "=" + how}, {"extra", absent}}},
                          [&] { return ScoreOf(Train(Read(ModelOf(fit)))); });
  });
  See("scores", scores);
  Expect({{"first", {"1", "exit"}}, {"maybe", {"1"}}, {"scores", {"[1]"}}});
}

TEST_F(TrialsTest, ACompiledPipelineKeepsItsTrialsAndTakesARetry) {
  p.Output("scores", p.ParallelFor(Texts{"late", "exit"}, [&](auto how) {
    return ScoreOf(Train(how));
  }));
  ASSERT_EQ(Errors(), "");
  const auto inner = test::Load(compiled->ToYaml());
  p = Pipeline("outer");
  See("scores", p.Add(Call{inner}).Retry(1).Output<List>("scores"));
  Expect({{"scores", {"[7]"}}});
}

TEST_F(TrialsTest, AFailureDropsTheItemUnlessThePipelineAsksAboutIt) {
  const Texts items = {"1", "exit", "idle"};
  See("plain", p.ParallelFor(items, [&](auto how) {
    p.If(how != "idle", [&] { Train(how); });
    return how;
  }));
  See("asked",
      p.ParallelFor(items, [&](auto how) { return Train(how).succeeded(); }));
  See("unread", std::get<0>(p.ParallelFor(items, [&](auto how) {
        auto fit = Train(how);
        return std::tuple(fit.succeeded(), ScoreOf(fit));
      })));
  Expect({{"plain", {R"(["1","idle"])"}},
          {"asked", {"[true,false,false]"}},
          {"unread", {"[true]"}}});
}

TEST_F(TrialsTest, AMissingResultLeavesGroupsAndBranches) {
  See("texts", p.ParallelFor(Texts{"1", "exit", "fixed", "nan"}, [&](auto how) {
    return Read(p.If(how == "fixed", [&] {
                   return p.Add(Call{test::Write("Model"), {{"in", "w"}}})
                       .template Output<Model>("out");
                 }).Else([&] {
      return p.WithGroup("fit", [&] { return ModelOf(Train(how)); });
    }));
  }));
  std::optional<Call::Task> inner;
  auto [ok, score] = p.WithExitTask(Call{test::Exit(0, "tidy")}, [&] {
    auto fit = Train("exit");
    return std::tuple(fit.succeeded(), ScoreOf(fit));
  });
  p.If(ok, [&] { See("score", score); }).Else([&] { See("else", 1); });
  const Scope group = p.WithGroup("group", [&] { inner = Train("exit"); });
  See("after-group", 1).After(group);
  See("after-task", 1).After(*inner);
  Expect(
      {{"texts", {R"(["1","w\n"])"}}, {"else", {"1"}}, {"after-group", {"1"}}});
}

TEST_F(TrialsTest, NestedLoopsStayFlatOrKeepTheirLists) {
  const std::vector<Texts> rows = {{"1", "exit"}, {"nan"}, {}, {"1", "3"}};
  auto [flat, lists, models] = p.ParallelFor(rows, [&](auto row) {
    auto [scores, files] = p.ParallelFor(row, [&](auto how) {
      auto fit = Train(how);
      return std::tuple(ScoreOf(fit), ModelOf(fit));
    });
    return std::tuple(scores, Value<std::vector<double>>(scores), files);
  });
  See("flat", flat);
  See("lists", lists);
  SeeModels("models", models);
  Expect({{"flat", {"[1,1,3]"}},
          {"lists", {"[[1],[],[],[1,3]]"}},
          {"models", {R"(["1","1","3"])"}}});
}

TEST_F(TrialsTest, IterationsThatTheCacheMakesEqualStayApart) {
  const auto models = p.ParallelFor({"1", "2", "exit"}, [&](auto how) {
    Train(how);
    return p.ParallelFor({"same"}, [&](auto text) {
      return p.Add(Call{test::Write("Model"), {{"in", text}}})
          .template Output<Model>("out");
    });
  });
  SeeModels("models", models);
  Expect({{"models", {R"(["same\n","same\n"])"}}});
}

TEST_F(TrialsTest, AnOuterFailureDropsAllOfAnInnerLoop) {
  auto [items, texts, models] =
      p.ParallelFor(Texts{"1", "exit", "2"}, [&](auto how) {
        auto base = Train(how);
        auto items = p.ParallelFor({"a", "b"},
                                   [&](auto letter) { return how + letter; });
        auto [texts, files] = p.ParallelFor({"0", "x"}, [&](auto digit) {
          const Text text = Read(ModelOf(base)) + digit;
          return std::tuple(text, ModelOf(Train(text)));
        });
        return std::tuple(items, texts, files);
      });
  See("items", items);
  See("texts", texts);
  SeeModels("models", models);
  Expect({{"items", {R"(["1a","1b","2a","2b"])"}},
          {"texts", {R"(["10","20"])"}},
          {"models", {R"(["10","20"])"}}});
}

TEST_F(TrialsTest, AnIndexTellsWhichItemsAreLeft) {
  auto files = p.ParallelFor({"1", "exit", "2", "nan"},
                             [&](auto how) { return ModelOf(Train(how)); });
  See("again", p.ParallelFor(files, [&](auto file, auto index) {
    Train(Read(file) +
          p.If(index == 0, [] { return "x"; }).Else([] { return "0"; }));
    return index;
  }));
  Expect({{"again", {"[1]"}}});
}

TEST_F(TrialsTest, ARepeatHasNoResultOnceARoundHasFailed) {
  See("last", p.ParallelFor({"1", "1e30"}, [&](auto start) {
    return p.Repeat(
        Text(start),
        [&](auto last) { return Read(ModelOf(Train(last + "0"))); },
        [](auto text) { return text == "100"; }, {.at_most = 3});
  }));
  Expect({{"last", {R"(["100"])"}}});
}

TEST_F(TrialsTest, TooFewIterationsFailTheRunAndAFailureIsTriedAgain) {
  const Scope loop =
      p.ParallelFor(Texts{"1", "mended", "exit"}, [&](auto how) { Train(how); },
                    {.at_least = 2});
  See("after", 1).After(loop);
  ASSERT_EQ(Errors(), "");
  const std::string message =
      "loop 'for-loop-1' has 1 of 3 iterations left, but needs at least 2";
  EXPECT_THAT(RunLocally().message, HasSubstr(message));
  EXPECT_EQ(records.at("see-after").state, State::kSkipped);
  model::Cluster cluster(/*seed=*/1);
  EXPECT_THAT(cluster.Start(compiled->document()).message, HasSubstr(message));

  std::ofstream("mended") << "2";
  EXPECT_EQ(RunLocally({.resume = "last"}).message, "");
  EXPECT_EQ(records.at("for-loop-1[1]/train").state, State::kSucceeded);
  EXPECT_EQ(RunLocally().message, "");
  EXPECT_EQ(records.at("for-loop-1[2]/train").attempts, 1);
  EXPECT_TRUE(cluster.Start(compiled->document()).succeeded);
}

TEST_F(TrialsTest, AnyOtherFailureStillFailsTheRun) {
  p.ParallelFor(Texts{"1"}, [&](auto how) {
    p.Add(Call{test::Exit(1, "broken")}).After(Train(how));
  });
  ASSERT_EQ(Errors(), "");
  EXPECT_THAT(RunLocally().message, HasSubstr("'broken[how=1]' failed"));
  EXPECT_FALSE(model::Cluster(1).Start(compiled->document()).succeeded);
}

TEST_F(TrialsTest, AUseThatHasNoMeaningIsAnErrorAtItsLine) {
  auto fit = Train("1");
  const int line = __LINE__;
  p.Output("text", Read(ModelOf(fit)));
  See("x", 1).After(fit).IgnoreUpstreamFailure();
  const std::string errors = Errors();
  EXPECT_THAT(errors, testing::ContainsRegex(absl::Substitute(
                          "trials_test.cc:$0:[0-9]+: error: output 'text' has "
                          "no value if task 'train' fails",
                          line + 1)));
  EXPECT_THAT(errors, HasSubstr("task 'see-x' ignores upstream failure, but "
                                "needs task 'train'"));
}

TEST_F(TrialsTest, MisplacedSettingsAreErrors) {
  See("flag", See("plain", 1).succeeded());
  Train("1").CacheKey("key");
  p.ParallelFor({"1"}, [&](auto how) { Train(how); }, {.at_least = 2});
  p.ParallelFor({"1"}, [&](auto how) { Train(how); }, {.at_least = -1});
  const std::string errors = Errors();
  EXPECT_THAT(errors, HasSubstr("succeeded() is for a task that may fail"));
  EXPECT_THAT(errors, HasSubstr("cannot have a cache key"));
  EXPECT_THAT(errors, HasSubstr("needs at least 2 iterations, but has only 1"));
  EXPECT_THAT(errors, HasSubstr("at_least is negative"));
}

}  // namespace
}  // namespace penstock
