#include "penstock/compiler/plan/constants.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/plan/escapes.h"
#include "penstock/sdk/base/exact_integers.h"
#include "penstock/sdk/base/utf8.h"
#include "re2/re2.h"

namespace penstock::internal {
namespace {

bool HasWideCharacter(std::string_view utf8) {
  // Such a byte begins a character of four bytes.
  return std::ranges::any_of(
      utf8, [](char c) { return static_cast<unsigned char>(c) >= 0xF0; });
}

void NoteWideCharacter(const PipelinePlan& plan, std::string_view what,
                       Site site) {
  plan.Note(site,
            absl::StrCat(
                what,
                " has a character past U+FFFF, such as an emoji, for which a "
                "cluster with the stock database settings refuses the run"))
      .AddNote("pass such text in a file");
}

void CheckText(const PipelinePlan& plan, const std::string& text, Site site) {
  if (!IsUtf8(text) || text.find('\0') != std::string::npos) {
    plan.Error(site, "a string is not UTF-8 text, or holds a NUL")
        .AddNote("pass binary data as a file");
    return;
  }
  if (HasWideCharacter(text)) NoteWideCharacter(plan, Quoted(text), site);
  // ProtectText gets the text to the task that it is an argument of. No IR can
  // do that for a value that only a run knows.
  static const LazyRE2 kPlaceholder = {R"(\{\{\$(\}\}|\.(in|out)puts\.))"};
  if (IsRewrittenByCluster(text) || (absl::StrContains(text, "{{$") &&
                                     RE2::PartialMatch(text, *kPlaceholder))) {
    plan.Note(site, absl::StrCat("a cluster may rewrite ", Quoted(text),
                                 " if a task hands it on as a value"))
        .AddNote("hand it on in a file");
  }
}

void CheckParts(const PipelinePlan& plan, const Json& constant, Site site) {
  switch (constant.kind()) {
    case Json::Kind::kInteger:
      if (!IsExactAsDouble(constant.integer())) {
        plan.Error(
                site,
                "an integer is beyond 2^53, which the IR cannot hold exactly")
            .AddNote("pass it as a string");
      }
      break;
    case Json::Kind::kDouble:
      if (!std::isfinite(constant.number())) {
        plan.Error(site, "the IR cannot hold NaN or an infinity");
      }
      break;
    case Json::Kind::kString:
      CheckText(plan, constant.string(), site);
      break;
    case Json::Kind::kList:
      for (const Json& item : constant.list()) CheckParts(plan, item, site);
      break;
    case Json::Kind::kDict:
      for (const auto& [key, field] : constant.dict()) {
        CheckText(plan, key, site);
        CheckParts(plan, field, site);
      }
      break;
    default:
      break;
  }
}

}  // namespace

void CheckConstant(const PipelinePlan& plan, const Json& constant, Site site) {
  if (constant.kind() == Json::Kind::kNull) {
    plan.Error(site, "a value cannot be null")
        .AddNote("to leave an optional input out, pass kAbsent");
  } else if (constant.depth() > kMaxConstantDepth) {
    plan.Error(site, absl::StrCat("a constant is nested more than ",
                                  kMaxConstantDepth, " deep"));
  } else {
    CheckParts(plan, constant, site);
  }
}

void CheckUtf8(const PipelinePlan& plan, std::string_view what,
               std::string_view text, Site site) {
  if (!IsUtf8(text)) {
    plan.Error(site, absl::StrCat(what, " is not UTF-8 text"));
  } else if (HasWideCharacter(text)) {
    NoteWideCharacter(plan, what, site);
  }
}

bool ClusterAccepts(const Type& wanted, const Type& given) {
  using Kind = Type::Kind;
  const auto json_kind = [](const Type& type) {
    return type.kind == Kind::kInteger ? Kind::kDouble : type.kind;
  };
  const bool takes_anything = !wanted.is_parameter() ||
                              wanted.kind == Kind::kString ||
                              wanted.kind == Kind::kJson;
  return takes_anything || given.kind == Kind::kJson ||
         json_kind(wanted) == json_kind(given);
}

std::optional<double> ParseCpu(std::string_view text) {
  static const LazyRE2 kCpu = {R"(((?:\d*\.)?\d+)(m?))"};
  double number = 0;
  std::string milli;
  if (!RE2::FullMatch(text, *kCpu, &number, &milli)) return std::nullopt;
  return milli.empty() ? number : number / 1000;
}

std::optional<double> ParseBytes(std::string_view text) {
  static const LazyRE2 kBytes = {R"(((?:\d*\.)?\d+)(k?|[KMGTPE]i?))"};
  double number = 0;
  std::string unit;
  if (!RE2::FullMatch(text, *kBytes, &number, &unit)) return std::nullopt;
  if (unit.empty()) return number;
  const size_t power =
      std::string_view(" KMGTPE").find(absl::ascii_toupper(unit[0]));
  return number * std::pow(unit.size() == 2 ? 1024.0 : 1000.0, power);
}

std::optional<bool> TruthOf(const Json& constant) {
  static const LazyRE2 kTrue = {"(?i)y|yes|t|true|on|1"};
  static const LazyRE2 kFalse = {"(?i)n|no|f|false|off|0|"};
  const std::string text = ConstantText(constant);
  if (RE2::FullMatch(text, *kTrue)) return true;
  if (RE2::FullMatch(text, *kFalse)) return false;
  return std::nullopt;
}

std::string DescribeConstant(const Json& constant) {
  if (constant.kind() == Json::Kind::kString) return Quoted(constant.string());
  return constant.depth() == 0 ? constant.ToString()
                               : Quoted(constant.ToString());
}

}  // namespace penstock::internal
