#include "penstock/runtime/analysis/formats/column_names.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

std::string Loose(std::string_view name) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
}

}  // namespace

std::string NoColumnText(std::string_view name) {
  return absl::StrCat("it has no column ", Quoted(name));
}

absl::StatusOr<std::vector<size_t>> FindColumns(
    const std::vector<std::string>& names, std::span<const Field> wanted,
    Spelling spelling) {
  absl::flat_hash_map<std::string, std::vector<size_t>> exact;
  absl::flat_hash_map<std::string, std::vector<size_t>> loose;
  for (size_t i = 0; i < names.size(); ++i) {
    exact[names[i]].push_back(i);
    if (spelling == Spelling::kTyped) loose[Loose(names[i])].push_back(i);
  }
  std::vector<size_t> places;
  for (const Field& field : wanted) {
    const std::vector<size_t>& matches = exact.contains(field.name)
                                             ? exact[field.name]
                                             : loose[Loose(field.name)];
    if (matches.empty()) {
      const std::string hint = DidYouMean(field.name, names);
      return absl::NotFoundError(absl::StrCat(NoColumnText(field.name),
                                              hint.empty() ? "" : "; ", hint));
    }
    if (matches.size() > 1) {
      return absl::InvalidArgumentError(
          absl::StrCat("columns ", matches[0] + 1, " and ", matches[1] + 1,
                       " are both named ", Quoted(field.name)));
    }
    places.push_back(matches[0]);
  }
  return places;
}

}  // namespace penstock::analysis::internal
