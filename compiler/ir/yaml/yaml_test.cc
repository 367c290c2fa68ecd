#include "penstock/compiler/ir/yaml/yaml.h"

#include <string>
#include <utility>

#include "gtest/gtest.h"

namespace penstock::ir {
namespace {

std::string Show(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kNull) return "<" + node.text + ">";
  if (node.kind == YamlNode::Kind::kScalar)
    return node.quoted ? "'" + node.text + "'" : node.text;
  std::string text;
  for (const YamlNode& item : node.items) text += Show(item) + ";";
  for (const auto& [key, value] : node.entries)
    text += key.text + "=" + Show(value) + ";";
  return "(" + text + ")";
}

// The documents, or else the errors.
std::string Parse(const std::string& text) {
  Diagnostics diagnostics;
  const auto documents = ParseYaml(text, "f", diagnostics);
  if (!documents) return diagnostics.ToString();
  std::string shown;
  for (const YamlNode& document : *documents) shown += Show(document);
  return shown;
}

TEST(YamlTest, KeepsSpelling) {
  EXPECT_EQ(Parse("a: no\nb: '1.10'\nc:\nnull: ~\nd: !!str 1\ne: [Null]\n"),
            "(a=no;b='1.10';c=<>;null=<~>;d='1';e=(<Null>;);)");
  EXPECT_EQ(Parse(R"(a: "\_\N")"), "(a='\u00a0\xC2\x85';)");
  EXPECT_EQ(Parse("---\na: 1\n---\n---\nb: 2\n...\nc: 3\n"),
            "(a=1;)(b=2;)(c=3;)");
  EXPECT_EQ(Parse("# nothing\n"), "");
}

TEST(YamlTest, ReadsBomAndCrlfLikeTheCleanFile) {
  EXPECT_EQ(Parse("\xEF\xBB\xBFk: |\r\n  x\r\n  y\r\n"), "(k='x\ny\n';)");
}

TEST(YamlTest, ExpandsAliasesAndMerges) {
  EXPECT_EQ(Parse("- &a {x: 1, y: 2}\n- {<<: [*a, {x: 5, z: 6}], y: 3}\n- "
                  "*a\n- {'<<': 1}"),
            "((x=1;y=2;);(x=1;z=6;y=3;);(x=1;y=2;);(<<=1;);)");
}

TEST(YamlTest, ReadsJsonWithPlaces) {
  const std::string text =
      "{\n\t\"a\\\"\": [1.50, null, \"\\ud83d\\ude00\"],\n\t\"b\":true}";
  EXPECT_EQ(Parse(text), "(a\"=(1.50;<null>;'\U0001F600';);b=true;)");
  Diagnostics diagnostics;
  const YamlNode b = *ParseYaml(text, "f", diagnostics)->front().Find("b");
  EXPECT_EQ(std::pair(b.line, b.column), std::pair(3, 6));
}

TEST(YamlTest, NamesThePlaceAndCauseOfFaults) {
  const std::pair<std::string, std::string> cases[] = {
      {"a:\n\tb: 1\n", "f:2:1: error: a tab"},
      {"a: 1\n\tb: 1\n", "f:2:1: error: a tab"},
      {"a: 1\nb: 2\na: 3\n", "f:3:1: error: duplicate key 'a'"},
      {R"({"a": 1, "a": 2})", "f:1:10: error: duplicate key 'a'"},
      {"a: 1\nb: caf\xE9\n", "f:2:7: error: this is not UTF-8"},
      {"\xFF\xFEk", "f:1:1: error: the file is UTF-16"},
      {"a: b\x04", "f:1:5: error: stray control"},
      {"title.yaml\n\n# licence\nname: x\n",
       "f:1:1: error: stray text 'title.yaml'"},
      {"My title\nname: x\n", "f:1:1: error: stray text 'My title'"},
      {"  a: 1\nb: 2\n", "f:2:1: error: this does not continue"},
      {",", "f:1:1: error: stray text ','"},
      {"a: 'open\nb: 2\n", "the file ends inside quotes"},
      {"a: {{$}}\n", "f:1:5: error: a key cannot be"},
      {"a: !include b\n", "f:1:4: error: unknown tag"},
      {"a: &a [*a]\n", "f:1:8: error: this alias is inside"},
      {"<<: 1\n", "f:1:5: error: '<<' merges"},
      {std::string(201, '[') + std::string(201, ']'), "nest more than 200"},
      {std::string(1'000'000, '['), "nest more than 200"},
  };
  for (const auto& [text, error] : cases) {
    const std::string result = Parse(text);
    EXPECT_NE(result.find(error), result.npos) << error << "\n" << result;
  }
}

TEST(YamlTest, RefusesAnAliasBomb) {
  std::string text = "- &a0 x\n";
  for (int i = 0; i < 60; ++i) {
    const std::string last = "*a" + std::to_string(i);
    text += "- &a" + std::to_string(i + 1) + " [" + last + ", " + last + "]\n";
  }
  EXPECT_NE(Parse(text).find("aliases expand"), text.npos);
}

}  // namespace
}  // namespace penstock::ir
