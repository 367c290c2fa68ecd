#include "penstock/compiler/plan/escapes.h"

#include "absl/strings/match.h"
#include "penstock/compiler/ir/placeholder.h"
#include "re2/re2.h"

namespace penstock::internal {
namespace {

bool StartsWithHazard(std::string_view text, Hazards hazards) {
  static const LazyRE2 kArgoTag = {
      R"(\{\{\s*(=|(item|retries)\s*\}\}|)"
      R"((item|inputs|outputs|steps|tasks|workflow|pod|node|lastRetry)\.))"};
  static const LazyRE2 kVariable = {R"(\$\([A-Za-z_][A-Za-z0-9_]*\))"};
  if (text.starts_with("$$")) return true;
  if (hazards == Hazards::kOfCommand) {
    return text.starts_with("{{") && RE2::Consume(&text, *kArgoTag);
  }
  return text.starts_with("{{") ||
         (text.starts_with("$(") && RE2::Consume(&text, *kVariable));
}

bool MayHaveHazard(std::string_view text) {
  return absl::StrContains(text, "{{") || absl::StrContains(text, '$');
}

}  // namespace

std::string EscapeForCluster(std::string_view text, Hazards hazards,
                             absl::FunctionRef<std::string(char)> replace) {
  if (!MayHaveHazard(text)) return std::string(text);
  std::string result;
  for (const ir::Placeholder& part : ir::ParseText(text)) {
    if (part.kind != ir::Placeholder::Kind::kText) {
      result += part.text;
      continue;
    }
    for (std::string_view rest = part.text; !rest.empty();
         rest.remove_prefix(1)) {
      if (StartsWithHazard(rest, hazards)) {
        result += replace(rest[0]);
      } else {
        result += rest[0];
      }
    }
  }
  return result;
}

bool IsRewrittenByCluster(std::string_view text) {
  return EscapeForCluster(text, Hazards::kOfCommand, [](char) {
           return std::string();
         }).size() < text.size();
}

std::string EscapeInput(char character) {
  return character == '{' ? "pipelinechannel--penstock--brace"
                          : "pipelinechannel--penstock--dollar";
}

}  // namespace penstock::internal
