#include <string>
#include <string_view>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/checked_json/locate.h"
#include "penstock/runtime/component/checked_json/missing_part.h"

int SumWithoutChecks(const nlohmann::json& json);

namespace penstock::internal {
namespace {

using nlohmann::json;

class CheckedJsonTest : public testing::Test {
 protected:
  template <typename Read>
  std::string Failure(Read read) const {
    try {
      return "it gave " + read().dump();
    } catch (const MissingPart& error) {
      return Locate(error, inputs_);
    }
  }

  const json inputs_ = json::parse(
      R"({"config": {"list": [1, 2, {"a": 1}], "none": []}, "other": [[]]})");
  const json config_ = inputs_.at("config");
};

TEST_F(CheckedJsonTest, AKeyOfAnyTypeIsFoundOrNamed) {
  const auto check = [&](std::string text, const std::string& expected) {
    std::string_view view = text;
    EXPECT_EQ(Failure([&] { return config_[text]; }), expected);
    EXPECT_EQ(Failure([&] { return config_[text + ""]; }), expected);
    EXPECT_EQ(Failure([&] { return config_[text.data()]; }), expected);
    EXPECT_EQ(Failure([&] { return config_[text.c_str()]; }), expected);
    EXPECT_EQ(Failure([&] { return config_[view]; }), expected);
    EXPECT_EQ(Failure([&] { return config_[view.substr()]; }), expected);
    EXPECT_EQ(Failure([&] { return config_[std::as_const(view)]; }), expected);
  };
  check("none", "it gave []");
  check("lost", "input 'config' has no key 'lost'; it has 'list', 'none'");
}

TEST_F(CheckedJsonTest, NamesThePlaceWithinAnInput) {
  EXPECT_EQ(Failure([&] { return config_["list"][2]["b"]; }),
            R"(input 'config' at ["list"][2] has no key 'b'; it has 'a')");
  EXPECT_EQ(Failure([&] { return config_["list"][3]; }),
            R"(input 'config' at ["list"] has no index 3; its size is 3)");
  EXPECT_THAT(Failure([&] { return config_["list"][-1]; }),
              testing::HasSubstr("has no index -1"));
}

TEST_F(CheckedJsonTest, NamesNoInputUnlessItIsCertain) {
  EXPECT_EQ(Failure([&] { return config_["none"].front(); }),
            "a list has no first item; it is empty");
  EXPECT_EQ(Failure([&] { return config_["none"].back(); }),
            "a list has no last item; it is empty");
  const json own = {{"x", 1}};
  EXPECT_EQ(Failure([&] { return own["y"]; }),
            "a dict has no key 'y'; it has 'x'");
}

TEST_F(CheckedJsonTest, ChecksAPointer) {
  EXPECT_EQ(config_[json::json_pointer("/list/2/a")], 1);
  EXPECT_THROW(config_[json::json_pointer("/list/2/b")], json::out_of_range);
}

TEST_F(CheckedJsonTest, KeepsWhatTheLibraryDefines) {
  EXPECT_THROW(config_[0], json::type_error);
  EXPECT_THROW(config_["list"]["a"], json::type_error);
  EXPECT_EQ(config_["list"].front(), 1);
  EXPECT_EQ(&config_["list"].back(), &config_["list"][2]);
  json copy = config_;
  EXPECT_TRUE(copy["new"].is_null());
  EXPECT_EQ(SumWithoutChecks(config_), 3);
}

}  // namespace
}  // namespace penstock::internal
