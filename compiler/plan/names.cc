#include "penstock/compiler/plan/names.h"

#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace penstock::internal {

std::string Dashed(std::string_view name) {
  std::string dashed;
  for (const char c : name) {
    if (absl::ascii_isalnum(c)) {
      dashed += absl::ascii_tolower(c);
    } else if (!dashed.empty() && dashed.back() != '-') {
      dashed += '-';
    }
  }
  if (dashed.ends_with('-')) dashed.pop_back();
  return dashed;
}

std::string TaskNameFor(std::string_view name) {
  // A cluster joins two such names and some words in 128 characters.
  constexpr size_t kMaxLength = 48;
  std::string dashed = Dashed(name);
  if (dashed.empty() || absl::ascii_isdigit(dashed[0])) {
    dashed.insert(0, "task-");
  }
  return Dashed(dashed.substr(0, kMaxLength));
}

std::string ParameterPlaceholder(std::string_view input) {
  return absl::StrCat("{{$.inputs.parameters['", input, "']}}");
}

std::string UniqueNames::Claim(const std::string& name) {
  const auto [entry, is_new] = suffixes_.try_emplace(name, 1);
  if (is_new) return name;
  std::string candidate;
  do {
    candidate = absl::StrCat(name, "-", ++entry->second);
  } while (suffixes_.contains(candidate));
  suffixes_.emplace(candidate, 1);
  return candidate;
}

}  // namespace penstock::internal
