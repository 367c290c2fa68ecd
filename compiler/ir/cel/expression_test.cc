#include "penstock/compiler/ir/cel/expression.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

namespace penstock::ir {
namespace {

using nlohmann::json;

absl::StatusOr<Expression> Parse(const std::string& text) {
  return Expression::Parse(
      absl::StrReplaceAll(text, {{"@", "inputs.parameter_values"}}));
}

// "true", "false" or the error.
std::string Evaluate(const std::string& text) {
  const auto expression = Parse(text);
  if (!expression.ok()) return std::string(expression.status().message());
  const auto result = expression->EvaluateCondition(
      json::parse(R"({"n": 3, "s": "héllo", "l": [1, "a"], "m": {"k": 2.5}})"));
  if (!result.ok()) return std::string(result.status().message());
  return *result ? "true" : "false";
}

TEST(ExpressionTest, EvaluatesConditions) {
  for (
      const char* text : {
          "@['n'] == 3 && @.n < 3.5 && !(@.n >= 4) && @.n != '3'",
          "int(@.n) % 2 == 1 && @.n / 2.0 == 1.5 && 7 / 2 == 3",
          "1 + 2 * 3 - -1 == 8 && -@.n == -3 && 0x10 == 16 && 1e3 == 1000.0",
          "double(int(@.m.k)) == 2.0 && int('-4') == -4 && bool('True')",
          "string(@.n) + string(true) == '3true' && string(1e6) == '1e+06'",
          "size(@.s) == 5 && @.l.size() == 2 && @.l[1] == 'a' && [1] + [2] == "
          "[1, 2]",
          "@.n in [1, 3] && 'k' in @.m && has(@.m.k) && !has(@.x) && 'n' in @",
          "@.s.startsWith('hé') && @.s.endsWith('o') && @.s.contains('ll') && "
          "@.s.matches('l+')",
          "@.n > 5 ? false : @.n > 2 ? true : false",
          "@.missing == 1 || true",
          "parseJson('{\"a\": [1]}').a[0] + 0.5 == 1.5  // a comment",
          R"('\x41\101\u0041\U00000041' == "AAAA" && '\xe9' == 'é' && r'\n' == '''\\n''')",
      }) {
    EXPECT_EQ(Evaluate(text), "true") << text;
  }
  EXPECT_EQ(Evaluate("@.missing == 1 && false"), "false");
}

TEST(ExpressionTest, FailsWhereAClusterDoes) {
  const std::pair<std::string, std::string> cases[] = {
      {"@.n + 1 == 4", "does not take a double and an int"},
      {"int(@.n) < 0.5", "does not take an int and a double"},
      {"@.s < 1", "does not take a string and an int"},
      {"@.x == 1 && true", "no value for input 'x'"},
      {"@.l[2] == 1", "has no item 2"},
      {"@.n", "not a bool"},
      {"1 / 0 == 1", "division by zero"},
      {"9223372036854775807 + 1 > 0", "overflow"},
      {"n > 1", "unknown variable 'n'"},
      {"@.s.startswith('a')", "did you mean 'startsWith'"},
      {"@.s == 'it's'", "expected an operator"},
      {"'\\q' == ''", "invalid escape"},
      {"@.s.matches('(')", "invalid regular expression"},
      {"string_value == ''", "only 'inputs'"},
      {std::string(100'000, '('), "nests more than 100"},
      {std::string(100'000, '!'), "nests more than 100"},
  };
  for (const auto& [text, error] : cases) {
    const std::string result = Evaluate(text);
    EXPECT_NE(result.find(error), result.npos) << error << "\n" << result;
  }
}

TEST(ExpressionTest, TakesLongChains) {
  std::string text = "true";
  for (int i = 0; i < 50'000; ++i) text += " && !(@['n'] == 4)";
  EXPECT_EQ(Evaluate(text), "true");
}

TEST(ExpressionTest, ListsTheInputsThatItNeeds) {
  EXPECT_EQ(Parse("@.b == @['a'] && @.b && has(@.c) && @.c && 'd' in @ && @.d")
                ->inputs(),
            (std::vector<std::string>{"a", "b"}));
}

TEST(ExpressionTest, SelectsFields) {
  const auto selector = Parse(R"(parseJson(string_value)["a"])");
  EXPECT_EQ(selector->EvaluateSelector({{"a", {1, 2.5}}})->dump(), "[1,2.5]");
  EXPECT_EQ(selector->EvaluateSelector(R"({"a": "x"})")->dump(), "\"x\"");
  EXPECT_FALSE(selector->EvaluateSelector({{"a", nullptr}}).ok());
  EXPECT_FALSE(selector->EvaluateSelector({{"b", 1}}).ok());
  EXPECT_EQ(Parse("struct_value.a")->EvaluateSelector({{"a", 1}})->dump(), "1");
}

TEST(ExpressionTest, QuotesAnyText) {
  const std::string text = std::string("it's \"x\"\\\r\n\té\x7f") + '\0';
  EXPECT_TRUE(
      *Parse("@.s == " + CelString(text))->EvaluateCondition({{"s", text}}));
}

}  // namespace
}  // namespace penstock::ir
