#include "penstock/runtime/client/view/outputs.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "google/protobuf/util/json_util.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

namespace penstock::client::internal {
namespace {

using nlohmann::json;

// Every component has the parameter "v" and the artifact "f". The root gives
// those of the loop "outer", whose body gives those of the loop "inner", whose
// body merges those of "first" and "second".
ml_pipelines::PipelineSpec NestedLoops() {
  const json declared = {{"parameters",
                          {{"v", {{"parameterType", "NUMBER_DOUBLE"}}},
                           {"penstock-uri-f", json::object()}}},
                         {"artifacts", {{"f", json::object()}}}};
  const auto group = [&](const std::vector<std::string>& keys, bool loops) {
    json dag;
    for (const std::string& key : keys) {
      dag["tasks"][key]["componentRef"]["name"] = loops ? key : "leaf";
      if (loops) dag["tasks"][key]["parameterIterator"] = json::object();
      dag["outputs"]["parameters"]["v"]["valueFromOneof"]["parameterSelectors"]
          .push_back({{"producerSubtask", key}, {"outputParameterKey", "v"}});
      dag["outputs"]["artifacts"]["f"]["artifactSelectors"].push_back(
          {{"producerSubtask", key}, {"outputArtifactKey", "f"}});
    }
    return json{{"dag", dag}, {"outputDefinitions", declared}};
  };
  const json text = {{"root", group({"outer"}, true)},
                     {"components",
                      {{"outer", group({"inner"}, true)},
                       {"inner", group({"first", "second"}, false)},
                       {"leaf", {{"outputDefinitions", declared}}}}}};
  ml_pipelines::PipelineSpec spec;
  EXPECT_TRUE(
      google::protobuf::util::JsonStringToMessage(text.dump(), &spec).ok());
  return spec;
}

class OutputsTest : public testing::Test {
 protected:
  // No group is marked as having succeeded, as may happen on a cluster.
  int64_t Add(int64_t parent, const std::string& task,
              std::optional<int64_t> iteration = {}) {
    const int64_t id = std::ssize(records_) + 1;
    records_.push_back({id, parent, task, iteration});
    return id;
  }
  void AddLeaf(int64_t parent, const std::string& task, const json& value) {
    Add(parent, task);
    records_.back().has_succeeded = true;
    records_.back().outputs = {
        {{"v", value}, {"penstock-uri-f", "uri"}},
        {{"f", {{{value.dump()}}}}, {"executor-logs", {{{"log"}}}}}};
  }
  absl::StatusOr<runner::Ports> At(const std::string& path) {
    return OutputsAt(NestedLoops(), records_, path);
  }

  std::vector<Execution> records_;
  const int64_t outer_ = Add(Add(0, ""), "outer");
};

TEST_F(OutputsTest, CollectsThroughNestedLoopsInTheOrderOfTheItems) {
  const int64_t late = Add(Add(outer_, "outer", 1), "inner");
  const int64_t early = Add(Add(outer_, "outer", 0), "inner");
  AddLeaf(Add(late, "inner", 0), "first", 3);
  AddLeaf(Add(early, "inner", 1), "second", json::array({2}));
  AddLeaf(Add(early, "inner", 0), "first", 1);
  Add(Add(early, "inner", 2), "first");  // Neither choice has a value.

  const runner::Ports outputs = At("").value();
  EXPECT_EQ(outputs.parameters.at("v").dump(), "[1.0,[2],3.0]");
  const runner::Artifacts& files = outputs.artifacts.at("f");
  ASSERT_EQ(files.items.size(), 3);
  EXPECT_TRUE(files.is_list);
  EXPECT_EQ(files.items[1].uri, "[2]");

  const runner::Ports one = At("outer[1]/inner[0]/first").value();
  EXPECT_EQ(one.parameters.at("v"), 3);
  EXPECT_EQ(one.parameters.size(), 1);
  EXPECT_EQ(one.artifacts.size(), 1);
  EXPECT_FALSE(one.artifacts.at("f").is_list);
  EXPECT_TRUE(absl::IsNotFound(At("outer[2]/inner[0]/first").status()));
}

TEST_F(OutputsTest, AnEmptyLoopGivesAnEmptyListAndASkippedOneNothing) {
  EXPECT_EQ(At("").value().parameters.at("v"), json::array());
  records_.back().is_skipped = true;
  EXPECT_TRUE(At("").value().parameters.empty());
}

TEST_F(OutputsTest, TakesTheLastRecordOfATaskThatWasRetried) {
  const int64_t body = Add(Add(Add(outer_, "outer", 0), "inner"), "inner", 0);
  Add(body, "first");
  AddLeaf(body, "first", "again");
  EXPECT_EQ(At("").value().parameters.at("v"), json::array({"again"}));
}

}  // namespace
}  // namespace penstock::client::internal
