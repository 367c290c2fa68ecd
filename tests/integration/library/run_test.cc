#include "penstock/runtime/runner/run.h"

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/load.h"
#include "penstock/runtime/runner/store.h"
#include "tests/integration/library/twice.h"

namespace {

using ::penstock::runner::Run;
using ::penstock::runner::State;

penstock::CompiledPipeline Compiled() {
  penstock::Pipeline pipeline("doubling");
  const auto number = pipeline.Input<int64_t>("number");
  pipeline.Output("result", pipeline.Add(Twice{.number = number}).result());
  penstock::Diagnostics diagnostics;
  return penstock::Compile(pipeline, diagnostics).value();
}

TEST(LibraryTest, RunsWhatItCompiled) {
  const std::string root = testing::TempDir() + "/compiled";
  const penstock::CompiledPipeline compiled = Compiled();
  const auto run = ::Run::Start(compiled.document(),
                                {.params = {{"number", "21"}},
                                 .root = root,
                                 .host_access = compiled.host_access()});
  ASSERT_TRUE(run.ok()) << run.status();
  EXPECT_EQ((*run)->Wait().outputs.parameters.at("result"), 42);

  const auto kept =
      penstock::runner::Store::Open(root).value()->FindRun("last");
  EXPECT_EQ(kept.value().id, (*run)->id());
  EXPECT_EQ(kept.value().state, State::kSucceeded);
}

TEST(LibraryTest, RunsAFileOfIr) {
  const std::string file = testing::TempDir() + "/pipeline.yaml";
  ASSERT_TRUE(Compiled().Write(file).ok());
  const auto document = penstock::ir::LoadDocument(file);
  ASSERT_TRUE(document.ok()) << document.status();
  const auto run =
      ::Run::Start(**document, {.params = {{"number", "4"}},
                                .root = testing::TempDir() + "/file",
                                .on_host = true});
  ASSERT_TRUE(run.ok()) << run.status();
  EXPECT_EQ((*run)->Wait().outputs.parameters.at("result"), 8);
}

TEST(LibraryTest, NamesThePlaceOfAMistakeInAFile) {
  const std::string file = testing::TempDir() + "/misspelt.yaml";
  std::ofstream(file) << "schemaVersion: 2.1.0\nrot: {}\n";
  EXPECT_THAT(penstock::ir::LoadDocument(file).status().message(),
              testing::HasSubstr(file + ":2:1: error:"));
}

}  // namespace
