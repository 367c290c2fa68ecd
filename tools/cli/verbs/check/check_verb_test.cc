// Compares `check` with `compile`.

#include "penstock/tools/cli/verbs/check/check_verb.h"

#include <fstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tools/cli/file_source.h"
#include "penstock/tools/cli/verbs/compile/compile_verb.h"

namespace penstock::cli {
namespace {

using ::testing::HasSubstr;

// Returns what the verb prints on standard error, and then its exit status.
std::string Say(std::vector<const char*> words, const std::string& container) {
  const std::string file = testing::TempDir() + "spec.yaml";
  std::ofstream(file) << "implementation:\n  container: " << container << "\n";
  words.insert(words.begin(), "penstock");
  words.push_back(file.c_str());
  testing::internal::CaptureStderr();
  const int status = RunProgram(
      {.name = "penstock", .verbs = {CheckVerb(), CompileVerb(FileSource())}},
      static_cast<int>(words.size()), words.data());
  return testing::internal::GetCapturedStderr() + "exit " +
         std::to_string(status);
}

TEST(CheckVerbTest, ReportsAllThatCompileWould) {
  const struct {
    std::string container;
    std::string message;
    std::string ending;
  } cases[] = {
      {R"({image: i, command: ["{{$.inputs.parameters['zz']}}"]})",
       "spec.yaml:2:35: error: the placeholder for 'zz' names no input",
       "exit 1"},
      {R"({image: i, command: [{concat: ["{{$.", "inputs.parameters['z']}}"]}]})",
       "error: the command has a placeholder for 'z'", "exit 1"},
      {"{image: i}", "warning: component 'spec' has no command", "exit 0"},
  };
  for (const auto& [container, message, ending] : cases) {
    const std::string said = Say({"check"}, container);
    EXPECT_THAT(said, HasSubstr(message));
    EXPECT_THAT(said, testing::EndsWith(ending));
    EXPECT_EQ(said, Say({"compile"}, container));
  }
}

TEST(CompileVerbTest, DumpsThePlanOnStandardError) {
  EXPECT_THAT(Say({"compile", "--dump-plan"}, "{image: i, command: [c]}"),
              HasSubstr("== after BuildScopes ==\npipeline\n  task spec\n"));
}

}  // namespace
}  // namespace penstock::cli
