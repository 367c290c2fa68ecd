#include "penstock/runtime/runner/labels.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace penstock::runner {
namespace {

using Words = std::vector<std::string_view>;

// Splits "train[a=1,b=2]" into "train" and its two items.
std::pair<std::string_view, Words> NamesAndItems(std::string_view label) {
  const size_t bracket = label.find('[');
  if (bracket == std::string_view::npos || !label.ends_with(']'))
    return {label, {}};
  Words items = absl::StrSplit(
      label.substr(bracket + 1, label.size() - bracket - 2), ',');
  for (std::string_view& item : items) item = absl::StripAsciiWhitespace(item);
  return {label.substr(0, bracket), std::move(items)};
}

bool HasParts(std::string_view path, std::string_view parts) {
  const std::string whole = absl::StrCat("/", path, "/");
  return absl::StrContains(whole, absl::StrCat("/", parts, "/")) ||
         absl::StrContains(whole, absl::StrCat("/", parts, "["));
}

// Returns "for-loop" for "for-loop-6-2".
std::string_view WithoutNumbers(std::string_view name) {
  return name.substr(0, name.find_last_not_of("-0123456789") + 1);
}

}  // namespace

bool Selects(std::string_view wanted, std::string_view path,
             std::string_view label) {
  if (wanted == label || HasParts(path, wanted)) return true;
  const auto [names, items] = NamesAndItems(wanted);
  const auto [own_names, own_items] = NamesAndItems(label);
  return (names.empty() ? !items.empty() : HasParts(own_names, names)) &&
         std::ranges::all_of(items, [&](std::string_view item) {
           return std::ranges::count(own_items, item) > 0;
         });
}

std::string LabelOfPath(std::string_view path) {
  using internal::GroupRole;
  const Words parts = absl::StrSplit(path, '/');
  Words names;
  std::vector<std::string> items;
  GroupRole outer = GroupRole::kUsers;
  for (const std::string_view& part : parts) {
    const auto [name, indexes] = NamesAndItems(part);
    const GroupRole role = &part == &parts.back()
                               ? GroupRole::kUsers
                               : internal::RoleOfGroup(name, outer);
    if (role == GroupRole::kUsers) names.push_back(name);
    if (role == GroupRole::kRound) items.push_back(internal::RoundItem(name));
    if (role != GroupRole::kStructure) outer = role;
    items.insert(items.end(), indexes.begin(), indexes.end());
  }
  return internal::MakeLabel(absl::StrJoin(names, "/"),
                             absl::StrJoin(items, ","));
}

namespace internal {

GroupRole RoleOfGroup(std::string_view name, GroupRole outer) {
  // Kubeflow's Python SDK uses these names too.
  static constexpr std::string_view kNumbered[] = {
      "condition", "condition-branches", "exit-handler", "exit-scope",
      "for-loop"};
  const std::string_view stem = WithoutNumbers(name);
  if (stem == "repeat") return GroupRole::kRepeat;
  if (stem == "round" && stem != name && outer == GroupRole::kRepeat)
    return GroupRole::kRound;
  const std::string_view wrapped =
      WithoutNumbers(absl::StripSuffix(stem, "-scope"));
  const bool is_wrapper = stem.ends_with("-scope") &&
                          (wrapped == "for-loop" || wrapped == "importer");
  return is_wrapper || (stem != name && std::ranges::count(kNumbered, stem) > 0)
             ? GroupRole::kStructure
             : GroupRole::kUsers;
}

std::string RoundItem(std::string_view name) {
  const Words words = absl::StrSplit(name, '-');
  return absl::StrCat("round=", words[1]);
}

std::string MakeLabel(std::string_view names, std::string_view items) {
  return items.empty() ? std::string(names)
                       : absl::StrCat(names, "[", items, "]");
}

}  // namespace internal

}  // namespace penstock::runner
