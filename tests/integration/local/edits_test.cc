// Makes random edits between and during runs of random pipelines, and holds
// each cached run to an uncached one. tests/README.md says how
// to run more rounds.

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/local/project.h"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;

constexpr int kRoundsOfAPipeline = 20;

// Each prints something of the project. '#' stands for 0 or 1, and '@' for the
// step's name.
constexpr const char* kReadings[] = {
    "./program#",
    ". ./script#.sh",
    "bin/probe load ./library#.so",
    "read text <file#; echo $text",
    "bin/static_cat file#",
    "read text <link#; echo $text",
    "if [ -e folder/entry# ]; then echo present; fi",
    "echo folder/*",
    "echo ${VARIABLE#-unset}",
    "read text <file#; echo $text >published/@",
};

class World {
 public:
  explicit World(unsigned seed) : random_(seed) {
    fs::create_directory("published");
    fs::create_directory("folder");
    for (int kind = 0; kind < kKindsOfEdit; ++kind) {
      for (const int which : {0, 1}) Edit(kind, which, 0);
    }
    const int count = 2 + Below(3);
    for (int i = 0; i < count; ++i) AddStep(absl::StrCat("step", i));
    if (Below(4) == 0) {
      steps_.push_back({.name = "quiet",
                        .script = "echo done >published/quiet",
                        .has_outputs = false});
      always_run_.insert("quiet");
    }
    if (Below(4) == 0) {
      steps_.push_back({.name = "last",
                        .script = ":",
                        .after = {"step0"},
                        .is_exit_task = true});
      always_run_.insert("last");
    }
  }

  void Round() {
    for (int edits = Below(3); edits > 0; --edits)
      Edit(Below(kKindsOfEdit), Below(2), Below(2));
    if (Below(5) == 0) RunWhileEditing();

    const auto published_before = Published();
    const Ran cached = project_.Run(steps_);
    ASSERT_EQ(cached.result.message, "");
    const auto published = Published();
    if (Below(3) == 0) ExpectNothingElseToRun();

    for (const auto& [path, text] : published) fs::remove(path);
    for (const auto& [path, text] : published_before) WriteFile(path, text);
    project_.options.root = "../uncached";
    project_.options.use_cache = false;
    const Ran uncached = project_.Run(steps_);
    project_.options.root = ".penstock";
    project_.options.use_cache = true;
    ASSERT_EQ(Results(cached), Results(uncached))
        << PipelineOf(steps_).at("deploymentSpec");
    ASSERT_EQ(published, Published());
    for (const auto& [name, task] : cached.tasks) hits += cached.IsCached(name);
  }

  int hits = 0;

 private:
  static constexpr int kKindsOfEdit = 11;
  // Edits of the kinds from this one on are of the process, not of its files.
  static constexpr int kFirstEditOfProcess = 8;

  int Below(int limit) { return static_cast<int>(random_() % limit); }

  void AddStep(const std::string& name) {
    ShellStep step{.name = name, .takes_word = Below(4) == 0};
    std::string body = step.takes_word ? "echo $word; " : "";
    for (int readings = 1 + Below(2); readings > 0; --readings) {
      body += absl::StrReplaceAll(kReadings[Below(std::size(kReadings))],
                                  {{"#", std::to_string(Below(2))},
                                   {"@", absl::StrCat(name, readings)}}) +
              "; ";
    }
    if (Below(4) == 0) {
      step.inputs.push_back("data");
      body += "echo ${data##*/}; read text <$data/a; echo $text; ";
    }
    if (!steps_.empty() && Below(3) != 0) {
      const std::string& earlier = steps_[Below(steps_.size())].name;
      step.inputs.push_back(earlier);
      absl::StrAppend(&body, "for f in $", earlier,
                      "*; do read text <$f; echo $text; done; ");
    }
    if (Below(5) == 0) step.program = "component";
    constexpr const char* kEndings[] = {"", ".pkl", "-1"};
    step.script = absl::StrCat("seen=$(", body,
                               "echo $BUILD); echo $seen; echo $seen >$out",
                               kEndings[Below(3)]);
    steps_.push_back(step);
  }

  // There are only two versions of each thing, so many edits undo earlier ones.
  void Edit(int kind, int which, int version) {
    const auto named = [&](const char* start, const char* end = "") {
      return absl::StrCat(start, which, end);
    };
    const auto build = [](const std::string& path, const std::string& text) {
      WriteFile("built", text);
      fs::permissions("built", fs::perms::owner_all);
      fs::rename("built", path);
    };
    switch (kind) {
      case 0:
        return build(named("program"),
                     absl::StrCat("#!/bin/sh\necho program", version, "\n"));
      case 1:
        return WriteFile(named("script", ".sh"),
                         absl::StrCat("echo script", version, "\n"));
      case 2:
        return build(
            named("library", ".so"),
            FileText(absl::StrCat("bin/libanswer", version + 1, ".so")));
      case 3:
        return WriteFile(named("file"),
                         absl::StrCat(named("file"), version, "\n"));
      case 4:
        fs::remove(named("link"));
        return fs::create_symlink(absl::StrCat("file", version), named("link"));
      case 5:
        if (version == 0) return WriteFile(named("folder/entry"), "");
        fs::remove(named("folder/entry"));
        return;
      case 6:
        return WriteFile(named("input", "/a"),
                         absl::StrCat("input", version, "\n"));
      case 7:
        return build("component", absl::StrCat("#!/bin/sh\nBUILD=", version,
                                               " exec sh \"$@\"\n"));
      case kFirstEditOfProcess:
        version == 0 ? unsetenv(named("VARIABLE").c_str())
                     : setenv(named("VARIABLE").c_str(), "set", 1);
        return;
      case kFirstEditOfProcess + 1:
        project_.options.params = {{"data", named("input")},
                                   {"word", absl::StrCat("word", version)}};
        project_.options.host_access.programs["component"] =
            fs::absolute("component");
        return;
      default:
        for (const auto& [path, text] : Published()) {
          version == 0 ? WriteFile(path, "spoilt")
                       : static_cast<void>(fs::remove(path));
        }
    }
  }

  // This run may give anything, or fail. What matters is what it leaves in the
  // cache.
  void RunWhileEditing() {
    const int kind = Below(kFirstEditOfProcess);
    const int which = Below(2);
    const int version = Below(2);
    const bool undoes = Below(2) == 0;
    const std::chrono::microseconds delay(Below(4000));
    int starts_left = 1 + Below(2);
    std::thread editor;
    project_.options.use_cache = false;
    project_.options.on_task = [&](const runner::TaskRecord& task) {
      if (task.state != runner::State::kRunning || --starts_left != 0) return;
      editor = std::thread([&] {
        std::this_thread::sleep_for(delay);
        Edit(kind, which, version);
        std::this_thread::sleep_for(delay);
        if (undoes) Edit(kind, which, 1 - version);
      });
    };
    project_.Run(steps_);
    if (editor.joinable()) editor.join();
    project_.options.on_task = nullptr;
    project_.options.use_cache = true;
  }

  void ExpectNothingElseToRun() {
    const Ran again = project_.Run(steps_);
    for (const auto& [name, task] : again.tasks) {
      EXPECT_NE(again.IsCached(name), always_run_.contains(name))
          << name << ": " << task.cache_note;
    }
  }

  static std::map<std::string, std::string> Published() {
    std::map<std::string, std::string> files;
    for (const fs::path& path : fs::directory_iterator("published"))
      files[path] = FileText(path);
    return files;
  }

  static std::map<std::string, std::string> Results(const Ran& ran) {
    std::map<std::string, std::string> results;
    for (const auto& [name, task] : ran.tasks) {
      if (task.outputs.artifacts.empty()) continue;
      results[name] = ran.Value(name);
      const std::string& path =
          task.outputs.artifacts.at("out").items.at(0).uri;
      for (const char* ending : {"", ".pkl", "-1"})
        results[name] += "|" + FileText(path + ending);
    }
    return results;
  }

  Project project_;
  std::mt19937 random_;
  std::vector<ShellStep> steps_;
  std::set<std::string> always_run_;
};

int NumberIn(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : std::atoi(text);
}

TEST(EditsTest, ACachedRunEqualsAnUncachedOne) {
  const int first = NumberIn("PENSTOCK_FIRST_SEED", 0);
  const int rounds = NumberIn("PENSTOCK_ROUNDS", 200);
  int hits = 0;
  for (int seed = first; seed < first + rounds / kRoundsOfAPipeline; ++seed) {
    World world(seed);
    for (int round = 0; round < kRoundsOfAPipeline; ++round) {
      SCOPED_TRACE(absl::StrCat("seed ", seed, ", round ", round));
      ASSERT_NO_FATAL_FAILURE(world.Round());
    }
    hits += world.hits;
  }
  // A cache that never hits would pass all the rest.
  EXPECT_GT(hits, rounds);
}

}  // namespace
}  // namespace penstock::test
