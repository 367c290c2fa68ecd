// tests/conformance/test_shipping.py has these cases with a real store, and
// with IR from Python.

#include "penstock/tools/cli/verbs/cluster/reuse.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/sdk/pipeline.h"

namespace penstock::cli {
namespace {

using nlohmann::json;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class ReuseTest : public testing::Test {
 protected:
  // Returns the evidence of each importer that would be reused.
  std::set<std::string> Trusted(const json& inputs) {
    Diagnostics diagnostics;
    ir::Document document = Compile(p_, diagnostics).value().document();
    DistrustImports(document);
    TrustImports(document, inputs, [&](const std::string& uri) {
      return versions_.contains(uri) ? std::optional(versions_.at(uri))
                                     : std::nullopt;
    });
    std::set<std::string> evidence;
    for (const auto& [label, executor] : document.deployment.executors()) {
      if (!executor.has_importer() || executor.importer().reimport()) continue;
      const auto& metadata = executor.importer().metadata().fields();
      if (metadata.contains("penstock_importer")) continue;
      evidence.insert(metadata.at("penstock_evidence").string_value());
    }
    return evidence;
  }

  Pipeline p_{"imports"};
  std::map<std::string, std::string> versions_ = {
      {"s3://a", "1"}, {"s3://b", "1"}, {"s3://copy", ""}, {"s3://next", ""}};
};

TEST_F(ReuseTest, FollowsAnInputIntoABranchAndTellsItsImportersApart) {
  const auto data = p_.Input<std::string>("data");
  p_.Import<Dataset>(data);
  p_.If(data != "", [&] { p_.Import<Dataset>(data); });
  const std::set<std::string> before = Trusted({{"data", "s3://a"}});
  EXPECT_THAT(before, SizeIs(2));
  EXPECT_EQ(Trusted({{"data", "s3://a"}}), before);
  versions_["s3://a"] = "2";
  EXPECT_NE(Trusted({{"data", "s3://a"}}), before);
  EXPECT_THAT(Trusted({{"data", "s3://unknown"}}), IsEmpty());
}

TEST_F(ReuseTest, JudgesEachTaskByItself) {
  p_.Import<Dataset>(p_.Input<std::string>("first"));
  p_.Import<Dataset>(p_.Input<std::string>("second"));
  EXPECT_THAT(Trusted({{"first", "s3://unknown"}, {"second", "s3://a"}}),
              SizeIs(1));
}

TEST_F(ReuseTest, TrustsALoopOnlyIfEachItemIsKnownAndComesOnce) {
  p_.ParallelFor(p_.Input<std::vector<std::string>>("files"),
                 [&](auto file) { p_.Import<Dataset>(file); });
  const auto trusted = [&](const std::vector<std::string>& files) {
    return Trusted({{"files", files}});
  };
  EXPECT_THAT(trusted({"s3://a", "s3://b"}), SizeIs(1));
  EXPECT_THAT(trusted({"s3://a", "s3://a"}), IsEmpty());
  EXPECT_THAT(trusted({"s3://a", "s3://unknown"}), IsEmpty());
  EXPECT_EQ(trusted({"s3://copy"}), trusted({"s3://copy", "s3://next"}));
}

TEST_F(ReuseTest, FollowsTheItemsOfALoopThatCollectsArtifacts) {
  const auto all =
      p_.ParallelFor(p_.Input<std::vector<std::string>>("files"),
                     [&](auto file) { return p_.Import<Dataset>(file); });
  p_.ParallelFor(all, [&](auto file) { p_.Import<Dataset>(UriOf(file)); });
  EXPECT_THAT(Trusted({{"files", {"s3://a", "s3://b"}}}), SizeIs(1));
}

TEST_F(ReuseTest, TrustsNoImporterThatALoopRepeats) {
  p_.ParallelFor(p_.Input<std::vector<double>>("rates"),
                 [&](auto) { p_.Import<Dataset>("s3://a"); });
  EXPECT_THAT(Trusted({{"rates", {0.1, 0.2}}}), IsEmpty());
}

TEST(DistrustImportsTest, KeepsOnlyTheUsersWord) {
  ir::Document document;
  auto& executors = *document.deployment.mutable_executors();
  for (const char* key : {"own", "penstock_importer", "penstock_evidence"}) {
    (*executors[key]
          .mutable_importer()
          ->mutable_metadata()
          ->mutable_fields())[key]
        .set_string_value("x");
  }
  DistrustImports(document);
  EXPECT_TRUE(executors["own"].importer().reimport());
  EXPECT_FALSE(executors["penstock_importer"].importer().reimport());
  EXPECT_TRUE(executors["penstock_evidence"].importer().reimport());
}

}  // namespace
}  // namespace penstock::cli
