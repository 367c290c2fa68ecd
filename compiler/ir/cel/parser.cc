#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/ir/cel/syntax.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::ir::internal {
namespace {

using Kind = CelNode::Kind;
using Parsed = absl::StatusOr<CelNode>;
using enum CelType;

// From the loosest binding to the tightest.
enum Level { kOr, kAnd, kRelation, kSum, kProduct, kUnary };
constexpr std::pair<Level, std::string_view> kOperators[] = {
    {kOr, "||"},       {kAnd, "&&"},      {kRelation, "=="}, {kRelation, "!="},
    {kRelation, "<="}, {kRelation, ">="}, {kRelation, "<"},  {kRelation, ">"},
    {kRelation, "in"}, {kSum, "+"},       {kSum, "-"},       {kProduct, "*"},
    {kProduct, "/"},   {kProduct, "%"}};

// A method's receiver counts among its operands.
constexpr struct Function {
  std::string_view name;
  size_t operands;
  CelType result;
} kFunctions[] = {
    {"bool", 1, kBool}, {"contains", 2, kBool},   {"double", 1, kDouble},
    {"dyn", 1, kAny},   {"endsWith", 2, kBool},   {"has", 1, kBool},
    {"int", 1, kInt},   {"matches", 2, kBool},    {"parseJson", 1, kAny},
    {"size", 1, kInt},  {"startsWith", 2, kBool}, {"string", 1, kString}};

constexpr std::string_view kVariables[] = {"inputs",       "string_value",
                                           "number_value", "bool_value",
                                           "list_value",   "struct_value"};

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

CelNode Literal(CelType type, nlohmann::json value) {
  CelNode node{.type = type};
  node.value = std::move(value);
  return node;
}

template <typename... Nodes>
CelNode Branch(Kind kind, CelType type, Nodes... operands) {
  CelNode node{.kind = kind, .type = type};
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

bool IsInputs(const CelNode& node) {
  return node.kind == Kind::kVariable && node.name == "inputs";
}

bool IsParameterValues(const CelNode& node) {
  return node.kind == Kind::kIndex && IsInputs(node.operands[0]) &&
         node.operands[1].value == "parameter_values";
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  absl::StatusOr<CelProgram> Parse() && {
    PENSTOCK_ASSIGN_OR_RETURN(program_.root, Ternary());
    SkipSpace();
    if (!rest_.empty()) return Unexpected("an operator");
    std::ranges::set_difference(read_, tested_,
                                std::back_inserter(program_.inputs));
    return std::move(program_);
  }

 private:
  Parsed Ternary() {
    const int depth = depth_;
    PENSTOCK_RETURN_IF_ERROR(Descend());
    PENSTOCK_ASSIGN_OR_RETURN(CelNode node, Chain(kOr));
    if (Take("?")) {
      PENSTOCK_ASSIGN_OR_RETURN(CelNode yes, Chain(kOr));
      PENSTOCK_RETURN_IF_ERROR(Expect(":"));
      PENSTOCK_ASSIGN_OR_RETURN(CelNode no, Ternary());
      const CelType type = yes.type == no.type ? yes.type : kAny;
      node = Branch(Kind::kTernary, type, std::move(node), std::move(yes),
                    std::move(no));
    }
    depth_ = depth;
    return node;
  }

  Parsed Chain(int level) {
    if (level == kUnary) return Unary();
    PENSTOCK_ASSIGN_OR_RETURN(CelNode first, Chain(level + 1));
    std::string_view op = TakeOperator(level);
    if (op.empty()) return first;
    const CelType type = first.type;
    CelNode chain = Branch(Kind::kChain, type, std::move(first));
    for (; !op.empty(); op = TakeOperator(level)) {
      PENSTOCK_ASSIGN_OR_RETURN(CelNode next, Chain(level + 1));
      const CelNode& last = chain.operands.back();
      if (op == "in" && IsParameterValues(next) && last.value.is_string()) {
        tested_.insert(last.value.get<std::string>());
      }
      if (!Fit(level, op, chain.type, next.type)) {
        return Error(absl::StrCat("'", op, "' does not take ",
                                  CelTypeName(chain.type), " and ",
                                  CelTypeName(next.type)));
      }
      if (level <= kRelation) {
        chain.type = kBool;
      } else if (chain.type != next.type) {
        chain.type = kAny;
      }
      chain.operators.push_back(op);
      chain.operands.push_back(std::move(next));
    }
    return chain;
  }

  static bool Fit(int level, std::string_view op, CelType left, CelType right) {
    if (level < kRelation) {
      return (left == kAny || left == kBool) &&
             (right == kAny || right == kBool);
    }
    if (op == "in") return right == kAny || right == kList || right == kMap;
    return left == kAny || right == kAny || left == right;
  }

  Parsed Unary() {
    SkipSpace();
    const bool negative_number =
        rest_.size() > 1 && rest_[0] == '-' && absl::ascii_isdigit(rest_[1]);
    const bool is_not = Take("!");
    if (!is_not && (negative_number || !Take("-"))) return Member();
    PENSTOCK_RETURN_IF_ERROR(Descend());
    PENSTOCK_ASSIGN_OR_RETURN(CelNode operand, Unary());
    --depth_;
    const CelType type = is_not ? kBool : operand.type;
    CelNode node = Branch(Kind::kCall, type, std::move(operand));
    node.name = is_not ? "!" : "-";
    return node;
  }

  Parsed Member() {
    const int depth = depth_;
    PENSTOCK_ASSIGN_OR_RETURN(CelNode node, Primary());
    while (true) {
      CelNode key;
      if (Take("[")) {
        PENSTOCK_ASSIGN_OR_RETURN(key, Ternary());
        PENSTOCK_RETURN_IF_ERROR(Expect("]"));
      } else if (Take(".")) {
        const std::string_view name = TakeWord();
        if (name.empty()) return Unexpected("a name");
        if (Take("(")) {
          PENSTOCK_RETURN_IF_ERROR(Descend());
          PENSTOCK_ASSIGN_OR_RETURN(
              node, Call(name, Branch(Kind::kCall, kAny, std::move(node))));
          continue;
        }
        key = Literal(kString, name);
      } else {
        break;
      }
      PENSTOCK_RETURN_IF_ERROR(Descend());
      PENSTOCK_ASSIGN_OR_RETURN(node, Index(std::move(node), std::move(key)));
    }
    depth_ = depth;
    return node;
  }

  Parsed Index(CelNode container, CelNode key) {
    if (key.value.is_string()) {
      const auto& name = key.value.get_ref<const std::string&>();
      if (IsParameterValues(container)) {
        read_.insert(name);
        return CelNode{.kind = Kind::kInput, .name = name};
      }
      if (IsInputs(container) && name != "parameter_values" &&
          name != "parameters" && name != "artifacts") {
        return Error(absl::StrCat("'inputs' has no field ", Quoted(name),
                                  "; parameters are in 'parameter_values'"));
      }
    }
    return Branch(Kind::kIndex, kAny, std::move(container), std::move(key));
  }

  Parsed Primary() {
    if (Take("(")) {
      PENSTOCK_ASSIGN_OR_RETURN(CelNode node, Ternary());
      PENSTOCK_RETURN_IF_ERROR(Expect(")"));
      return node;
    }
    if (Take("[")) return Operands(Branch(Kind::kList, kList), "]");
    for (const std::string_view start : {"'", "\"", "r'", "r\"", "R'", "R\""}) {
      if (rest_.starts_with(start)) return String();
    }
    const std::string_view word = TakeWord();
    if (word.empty()) return Number();
    if (word == "true" || word == "false")
      return Literal(kBool, word == "true");
    if (word == "null") return Literal(kNull, nullptr);
    if (Take("(")) return Call(word, Branch(Kind::kCall, kAny));
    if (std::ranges::count(kVariables, word) == 0) {
      return Error(absl::StrCat(
          "unknown variable ", Quoted(word),
          "; an input is written inputs.parameter_values['name']"));
    }
    (word == "inputs" ? program_.reads_inputs : program_.reads_selected_value) =
        true;
    return CelNode{.kind = Kind::kVariable, .name = std::string(word)};
  }

  Parsed Operands(CelNode node, std::string_view close) {
    while (!Take(close)) {
      PENSTOCK_ASSIGN_OR_RETURN(node.operands.emplace_back(), Ternary());
      if (Take(close)) break;
      if (!Take(",")) return Unexpected(absl::StrCat("',' or '", close, "'"));
    }
    return node;
  }

  // Starts after the opening parenthesis.
  Parsed Call(std::string_view name, CelNode call) {
    const auto* function = std::ranges::find(kFunctions, name, &Function::name);
    if (function == std::end(kFunctions)) {
      std::vector<std::string> choices;
      for (const Function& known : kFunctions) choices.emplace_back(known.name);
      const std::string hint = DidYouMean(name, choices);
      return Error(absl::StrCat("unknown function ", Quoted(name),
                                hint.empty() ? "" : "; ", hint));
    }
    const bool method = !call.operands.empty();
    PENSTOCK_ASSIGN_OR_RETURN(call, Operands(std::move(call), ")"));
    if (call.operands.size() != function->operands ||
        (method != (function->operands == 2) && name != "size" &&
         name != "matches")) {
      return Error(absl::StrCat(Quoted(name), " is written ",
                                function->operands == 2 ? "text." : "", name,
                                "(value)"));
    }
    if (const CelNode& field = call.operands[0]; name == "has") {
      if (field.kind == Kind::kInput) {
        tested_.insert(field.name);
      } else if (field.kind != Kind::kIndex) {
        return Error("'has' takes a field, as in has(map.key)");
      }
    }
    call.name = name;
    call.type = function->result;
    return call;
  }

  Parsed Number() {
    static const LazyRE2 kHex = {"(-?)0[xX]([0-9a-fA-F]+)"};
    static const LazyRE2 kFraction = {
        R"((-?(?:\d*\.\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)))"};
    static const LazyRE2 kDecimal = {R"((-?)(\d+))"};
    std::string sign;
    std::string digits;
    const bool hex = RE2::Consume(&rest_, *kHex, &sign, &digits);
    if (!hex && RE2::Consume(&rest_, *kFraction, &digits)) {
      double value = 0;
      if (absl::SimpleAtod(digits, &value) && std::isfinite(value))
        return Literal(kDouble, value);
    } else if (hex || RE2::Consume(&rest_, *kDecimal, &sign, &digits)) {
      digits.insert(0, sign);
      int64_t value = 0;
      if (std::from_chars(digits.data(), digits.data() + digits.size(), value,
                          hex ? 16 : 10)
              .ec == std::errc()) {
        return Literal(kInt, value);
      }
    } else {
      return Unexpected("a value");
    }
    return Error(
        absl::StrCat("the number ", Quoted(digits), " is out of range"));
  }

  Parsed String() {
    const bool raw =
        absl::ConsumePrefix(&rest_, "r") || absl::ConsumePrefix(&rest_, "R");
    const bool triple = rest_.starts_with("'''") || rest_.starts_with("\"\"\"");
    const std::string_view quote = rest_.substr(0, triple ? 3 : 1);
    rest_.remove_prefix(quote.size());
    std::string value;
    while (!absl::ConsumePrefix(&rest_, quote)) {
      if (rest_.empty() ||
          (!triple && (rest_[0] == '\n' || rest_[0] == '\r'))) {
        return Error("a string has no closing quote");
      }
      if (rest_[0] == '\\' && !raw) {
        PENSTOCK_RETURN_IF_ERROR(Escape(value));
      } else {
        value += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    return Literal(kString, std::move(value));
  }

  // Unlike C's, CEL's numeric escapes have fixed lengths and name code points.
  absl::Status Escape(std::string& value) {
    static const LazyRE2 kEscape = {
        R"(\\(?:([abfnrtv\\?"'`])|([0-3][0-7]{2})|([xX][[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})))"};
    std::string_view letter;
    std::string_view octal;
    std::string_view hex;
    if (!RE2::Consume(&rest_, *kEscape, &letter, &octal, &hex)) {
      return Error("invalid escape " + Quoted(rest_.substr(0, 2)));
    }
    if (!letter.empty()) {
      const size_t control = std::string_view("abfnrtv").find(letter);
      value += control == letter.npos ? letter[0] : "\a\b\f\n\r\t\v"[control];
      return absl::OkStatus();
    }
    const std::string_view digits = hex.empty() ? octal : hex.substr(1);
    uint32_t code = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), code,
                    hex.empty() ? 8 : 16);
    std::string character;
    if (!absl::CUnescape(absl::StrCat("\\U", absl::Hex(code, absl::kZeroPad8)),
                         &character)) {
      return Error(absl::StrCat("the escape '\\", hex, "' is not a character"));
    }
    value += character;
    return absl::OkStatus();
  }

  void SkipSpace() {
    while (
        (rest_ = absl::StripLeadingAsciiWhitespace(rest_)).starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }
  }
  bool Take(std::string_view token) {
    SkipSpace();
    if (IsWordCharacter(token[0]) && rest_.size() > token.size() &&
        IsWordCharacter(rest_[token.size()])) {
      return false;
    }
    return absl::ConsumePrefix(&rest_, token);
  }
  std::string_view TakeOperator(int level) {
    for (const auto& [its_level, op] : kOperators) {
      if (its_level == level && Take(op)) return op;
    }
    return "";
  }
  std::string_view TakeWord() {
    SkipSpace();
    if (rest_.empty() || absl::ascii_isdigit(rest_[0])) return "";
    const std::string_view word(
        rest_.begin(), std::ranges::find_if_not(rest_, IsWordCharacter));
    rest_.remove_prefix(word.size());
    return word;
  }

  absl::Status Descend() {
    if (++depth_ <= kMaxExpressionDepth) return absl::OkStatus();
    return Error(absl::StrCat("the expression nests more than ",
                              kMaxExpressionDepth, " deep"));
  }
  absl::Status Expect(std::string_view token) {
    return Take(token) ? absl::OkStatus() : Unexpected(Quoted(token));
  }
  absl::Status Unexpected(std::string_view wanted) const {
    return Error(absl::StrCat("expected ", wanted, " but found ",
                              rest_.empty() ? "the end" : Quoted(rest_)));
  }
  absl::Status Error(std::string_view message) const {
    return absl::InvalidArgumentError(absl::StrCat(
        "at character ", text_.size() - rest_.size() + 1, ": ", message));
  }

  const std::string_view text_;
  std::string_view rest_;
  int depth_ = 0;
  CelProgram program_;
  std::set<std::string> read_;
  std::set<std::string> tested_;
};

}  // namespace

std::string_view CelTypeName(CelType type) {
  static constexpr std::array kNames = {"a value", "null",     "a bool",
                                        "an int",  "a double", "a string",
                                        "a list",  "a map"};
  return kNames[static_cast<size_t>(type)];
}

absl::StatusOr<CelProgram> ParseCel(std::string_view text) {
  return Parser(text).Parse();
}

}  // namespace penstock::ir::internal
