// Tests supplies through whole runs, with real processes. A script stands in
// for the program that downloads.

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/runtime/runner/supplies/claims.h"
#include "penstock/runtime/runner/supplies/keyed_digest.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;
using ::penstock::internal::ReadFile;
using ::penstock::internal::ReplaceFile;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr char kPassword[] = "correct-horse";

// One task, whose output is what `script` prints. $1 is `argument`, and
// PASSWORD is a key of the secret that the input `secret` names.
ir::Document Pipeline(const std::string& script,
                      const std::string& argument = "") {
  Diagnostics diagnostics;
  const auto document = ir::ParseDocument(
      absl::StrCat(R"(
schemaVersion: 2.1.0
pipelineInfo: {name: test}
deploymentSpec:
  executors:
    exec:
      container:
        image: busybox
        command: [sh, -ec, )",
                   nlohmann::json(script + " > \"$0\"").dump(), R"(]
        args: ["{{$.outputs.parameters['text'].output_file}}", ")",
                   argument, R"("]
components:
  step:
    executorLabel: exec
    inputDefinitions: {artifacts: {data: &data {artifactType: {schemaTitle: system.Dataset}}}}
    outputDefinitions: {parameters: {text: {parameterType: STRING}}}
root:
  inputDefinitions:
    artifacts: {data: *data}
    parameters: {secret: {parameterType: STRING, defaultValue: db, isOptional: true}}
  dag:
    tasks:
      step:
        taskInfo: {name: step}
        componentRef: {name: step}
        cachingOptions: {enableCache: true}
        inputs: {artifacts: {data: {componentInputArtifact: data}}}
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec:
          secretAsEnv:
          - secretNameParameter: {componentInputParameter: secret}
            keyToEnv: [{secretKey: password, envVar: PASSWORD}]
)"),
      "test.yaml", diagnostics);
  EXPECT_FALSE(diagnostics.has_errors()) << diagnostics.ToString();
  return document.value();
}

class SuppliesTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(folder_);
    setenv("XDG_STATE_HOME", (folder_ + "/state").c_str(), 1);
    unsetenv("PASSWORD");
    setenv("MINE", kPassword, 1);
    options_.supplies.on_note = [this](const std::string& note) {
      notes_.push_back(note);
    };
  }

  std::string Write(const std::string& name, const std::string& text) {
    std::string path = absl::StrCat(folder_, "/", name);
    EXPECT_TRUE(ReplaceFile(path, text).ok());
    return path;
  }

  // Returns the task's output, or else why it or the run failed.
  std::string Execute(const ir::Document& document) {
    notes_.clear();
    const auto run = runner::Run::Start(document, options_);
    if (!run.ok()) return std::string(run.status().message());
    (*run)->Wait();
    return last_.outputs.parameters.contains("text")
               ? last_.outputs.parameters["text"].get<std::string>()
               : last_.message;
  }

  std::string AllThatIsStored() const {
    std::string all;
    for (const auto& entry : fs::recursive_directory_iterator(options_.root)) {
      if (entry.is_regular_file()) all += ReadFile(entry.path()).value();
    }
    return all;
  }

  // The object's content is its version too. `on_download` runs after a copy.
  void Serve(const std::string& on_download = ":") {
    options_.supplies.downloader = Write(
        "downloader",
        absl::StrCat("#!/bin/sh\ncd ", folder_, "\n",
                     "[ -z \"$4\" ] || { cp object \"$4\"; printf x >> count; ",
                     on_download, "; }\nprintf '0 '; cat object\n"));
    chmod(options_.supplies.downloader.c_str(), 0700);
  }

  const std::string folder_ = fs::path(testing::TempDir()) / "supplies_test";
  const ir::Document length_ = Pipeline("printf ${#PASSWORD}");
  const ir::Document reader_ =
      Pipeline("cat \"$1\"", "{{$.inputs.artifacts['data'].path}}");
  TaskRecord last_;
  std::vector<std::string> notes_;
  RunOptions options_{
      .params = {{"data", "s3://team/train.csv"}},
      .root = folder_ + "/root",
      .on_host = true,
      .on_task = [this](const TaskRecord& task) { last_ = task; }};
};

TEST_F(SuppliesTest, TakesASecretFromEachKindOfSource) {
  Write("folder/password", "1");
  for (const auto& [source, length] :
       std::vector<std::pair<std::string, std::string>>{
           {"db=" + folder_ + "/folder", "1"},
           {"db=" + Write("lines", "# Mine.\nuser=me\npassword=a=b\r\n"), "3"},
           {"db/password=" + Write("file", "a\nb\n"), "4"},
           {"db/password=env:MINE", "13"}}) {
    options_.supplies.secrets = {source};
    EXPECT_EQ(Execute(length_), length);
    EXPECT_THAT(notes_, IsEmpty());
  }
}

TEST_F(SuppliesTest, AChangedValueRunsAgainAndLeavesNoPlainDigest) {
  options_.supplies.secrets = {"db/password=env:MINE"};
  Execute(length_);
  Execute(length_);
  EXPECT_EQ(last_.state, State::kCached) << last_.cache_note;
  EXPECT_THAT(AllThatIsStored(),
              AllOf(Not(HasSubstr(kPassword)),
                    Not(HasSubstr(penstock::internal::Digest(kPassword)))));
  // Without the user's key, the same value gives another digest.
  fs::remove_all(folder_ + "/state");
  Execute(length_);
  EXPECT_EQ(last_.state, State::kSucceeded);

  options_.supplies.secrets = {"db/password=" + Write("file", "other")};
  Execute(length_);
  Write("file", "another");
  EXPECT_EQ(Execute(length_), "7");
  EXPECT_EQ(last_.cache_note, "secret 'db' changed");
}

TEST_F(SuppliesTest, NamesTheFlagForAMissingSecretAndGoesOn) {
  options_.params.emplace_back("secret", "lake");
  EXPECT_EQ(Execute(length_), "0");
  EXPECT_THAT(notes_,
              ElementsAre(HasSubstr("--secret lake/password=env:PASSWORD")));
  setenv("PASSWORD", "12", 1);
  EXPECT_EQ(Execute(length_), "2");
  EXPECT_THAT(notes_, IsEmpty());
}

TEST_F(SuppliesTest, RefusesWhatCannotServeWithoutShowingAValue) {
  for (const auto& [source, cause] :
       std::vector<std::pair<std::string, std::string>>{
           {"db/user=env:MINE", "no key 'password'; give that with --secret"},
           {absl::StrCat("db/password=", kPassword), "never the value itself"},
           {absl::StrCat("db/password=env:", kPassword), "is not set"},
           {"db=" + Write("bare", kPassword), "bare:1: the line is not KEY="},
           {"db/../x=env:MINE", "is no key"},
           {"db/password=" + Write("nul", std::string(1, '\0')), "NUL byte"},
           {kPassword, "--secret takes NAME=FOLDER"}}) {
    options_.supplies.secrets = {source};
    EXPECT_THAT(Execute(length_),
                AllOf(HasSubstr(cause), Not(HasSubstr(kPassword))));
    EXPECT_FALSE(fs::exists(options_.root));
  }
}

TEST_F(SuppliesTest, DownloadsEachVersionOnce) {
  Serve();
  Write("object", "one");
  EXPECT_EQ(Execute(reader_), "one");
  Execute(reader_);
  EXPECT_EQ(last_.state, State::kCached) << last_.cache_note;
  Write("object", "two");
  EXPECT_EQ(Execute(reader_), "two");
  EXPECT_EQ(last_.cache_note, "input 'data' changed");
  EXPECT_EQ(ReadFile(folder_ + "/count").value(), "xx");
}

TEST_F(SuppliesTest, KeepsNothingOfAnObjectThatChangesOnTheWay) {
  Serve("printf later > object");
  Write("object", "first");
  EXPECT_THAT(Execute(reader_), HasSubstr("changed while it was downloaded"));
  EXPECT_EQ(Execute(reader_), "later");
}

TEST_F(SuppliesTest, ATaskChangesOnlyItsOwnCopyOfADownload) {
  Serve();
  Write("object", "one");
  EXPECT_EQ(Execute(Pipeline("printf two > \"$1\"; cat \"$1\"",
                             "{{$.inputs.artifacts['data'].path}}")),
            "two");
  EXPECT_EQ(Execute(reader_), "one");
}

TEST_F(SuppliesTest, ADeletedClaimStaysWhileItIsInUse) {
  std::string path;
  {
    CreatedClaims claims(folder_);
    ASSERT_TRUE(claims.Create("../up").ok());
    const auto in_use = claims.Find("../up");
    path = *in_use;
    ASSERT_TRUE(claims.Delete("../up").ok());
    EXPECT_EQ(claims.Find("../up"), nullptr);
    EXPECT_TRUE(fs::equivalent(path + "/..", folder_));
  }
  EXPECT_FALSE(fs::exists(path));
}

// The values are those of SipHash's authors, for keys and messages that count
// up from 0.
TEST(KeyedDigestTest, IsSipHash) {
  DigestKey key;
  std::iota(key.begin(), key.end(), 0);
  const std::string message(key.begin(), key.end() - 1);
  EXPECT_EQ(KeyedDigest(key, ""), "726fdb47dd0e0e31");
  EXPECT_EQ(KeyedDigest(key, message), "a129ca6149be45e5");
}

}  // namespace
}  // namespace penstock::runner::internal
