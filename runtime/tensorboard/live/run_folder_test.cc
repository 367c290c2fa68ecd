#include "penstock/runtime/tensorboard/live/run_folder.h"

#include <set>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

namespace penstock::tensorboard::internal {
namespace {

using Json = nlohmann::json;

// Returns the run's name for one item, which is given as JSON.
std::string NameOf(const std::string& item) {
  return RunFolder(R"({"board":"tensorboard_logs","name":"","labels":["x"]})",
                   {{"tensorboard-item-1", Json::parse(item)}})
      .value()
      .substr(sizeof("tensorboard_logs"));
}

TEST(RunFolderTest, NamesARunByItsItem) {
  EXPECT_EQ(NameOf("0.1"), "x=0.1");
  EXPECT_EQ(NameOf("1.0"), "x=1");
  EXPECT_EQ(NameOf("1e-4"), "x=0.0001");
  EXPECT_EQ(NameOf("1e-5"), "x=1e-05");
  EXPECT_EQ(NameOf(R"("adam")"), "x=adam");
  EXPECT_EQ(NameOf(R"("../a/b")"), "x=..%2fa%2fb");
  EXPECT_EQ(NameOf(R"({"rate":0.1,"net":{"sizes":[8,4]}})"),
            "net=(sizes=(8,4)),rate=0.1");
  EXPECT_EQ(NameOf(R"({"index":2,"item":0.1})"), "x=0.1,index=2");
}

TEST(RunFolderTest, NestsLoopsAndNumbersEqualItems) {
  EXPECT_EQ(
      RunFolder(
          R"({"board":"tensorboard_logs","name":"..","labels":["a","b"]})",
          {{"tensorboard-numbered-1", {{"item", 3}, {"repeat", 1}}},
           {"tensorboard-numbered-2", {{"item", true}, {"repeat", 0}}}})
          .value(),
      "tensorboard_logs/%2e./a=3 (2)/b=true");
}

TEST(RunFolderTest, GivesItemsThatLookAlikeNamesOfTheirOwn) {
  const std::string long_text(1000, 'a');
  std::set<std::string> names;
  for (const std::string& item : std::initializer_list<std::string>{
           "1", R"("1")", "[1]", "\"(1)\"", "\"1 (2)\"", "[]", "{}", R"([""])",
           "null", R"("null")", R"("/")", R"("%2f")", R"({"a":1,"b":2})",
           R"({"a":"1,b=2"})", "0.1", "0.10000000000000002",
           '"' + long_text + "1\"", '"' + long_text + "2\""}) {
    const std::string name = NameOf(item);
    EXPECT_TRUE(names.insert(name).second) << name;
    EXPECT_LT(name.size(), 255);
    EXPECT_THAT(name, testing::Not(testing::HasSubstr("/")));
  }
}

TEST(RunFolderTest, RefusesAnotherFolderAndAMissingItem) {
  for (const char* description :
       {R"({"board":"tensorboard_logs/../..","name":"a","labels":[]})",
        R"({"board":"tasks","name":"a","labels":[]})",
        R"({"board":"tensorboard_logs","name":"a","labels":["x"]})", "{"}) {
    EXPECT_FALSE(RunFolder(description, Json::object()).ok()) << description;
  }
}

}  // namespace
}  // namespace penstock::tensorboard::internal
