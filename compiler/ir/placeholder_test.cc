#include "penstock/compiler/ir/placeholder.h"

#include <string>

#include "gtest/gtest.h"

namespace penstock::ir {
namespace {

using Kind = Placeholder::Kind;

TEST(PlaceholderTest, SplitsText) {
  const auto parts = ParseText(
      "{{$.other}} {{${{$.inputs.parameters['a "
      "b']}}}{{$.outputs.artifacts[\"m\"].metadata['k']}}{{$}}");
  ASSERT_EQ(parts.size(), 5);
  EXPECT_EQ(parts[0], (Placeholder{Kind::kText, "{{$.other}} {{$"}));
  EXPECT_EQ(parts[1], (Placeholder{Kind::kInputParameter,
                                   "{{$.inputs.parameters['a b']}}", "a b"}));
  EXPECT_EQ(parts[2].text, "}");
  EXPECT_EQ(parts[3].kind, Kind::kOutputMetadata);
  EXPECT_EQ(parts[3].key, "k");
  EXPECT_EQ(parts[4].kind, Kind::kExecutorInput);
}

TEST(PlaceholderTest, ParsesNestedForms) {
  const auto element = ParseElement(
      R"({"IfPresent": {"InputName": "x", "Then": ["-x", {"Concat": ["a", "{{$.pipeline_root}}"]}], "Else": "no"}})");
  ASSERT_TRUE(element.ok()) << element.status();
  EXPECT_EQ(element->name, "x");
  EXPECT_EQ(element->items.at(1).items.at(1).kind, Kind::kPipelineRoot);
  EXPECT_EQ(element->else_items.at(0).text, "no");
  EXPECT_EQ(ParseElement("-x={{$}}")->kind, Kind::kConcat);
}

TEST(PlaceholderTest, LeavesOtherJsonAsText) {
  for (const char* text : {"", R"({"a": 1})", R"({"Concat": true})"}) {
    EXPECT_EQ(*ParseElement(text), (Placeholder{Kind::kText, text}));
  }
}

TEST(PlaceholderTest, RefusesIllFormedForms) {
  std::string deep;
  for (int i = 0; i < 10'000; ++i) deep += R"({"Concat": [)";
  for (int i = 0; i < 10'000; ++i) deep += "]}";
  for (const char* text :
       {R"({"IfPresent": {"Then": "a"}})", R"({"IfPresent": )",
        R"({"IfPresent": {"InputName": "x", "then": "a"}})", deep.c_str()}) {
    EXPECT_FALSE(ParseElement(text).ok());
  }
}

}  // namespace
}  // namespace penstock::ir
