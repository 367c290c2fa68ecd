#include "penstock/compiler/spec/internal/spec_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/spec/internal/types.h"

namespace penstock::internal {
namespace {

// Each suggestion reads every name, so only the first errors get one.
constexpr int kMaxSuggestions = 100;

std::string_view KindName(YamlNode::Kind kind) {
  return kind == YamlNode::Kind::kMap      ? "a map"
         : kind == YamlNode::Kind::kList   ? "a list"
         : kind == YamlNode::Kind::kScalar ? "text"
                                           : "empty";
}

}  // namespace

const YamlNode* Given(const YamlNode& map, std::string_view key) {
  const YamlNode* value = map.Find(key);
  return value != nullptr && value->kind != YamlNode::Kind::kNull ? value
                                                                  : nullptr;
}

bool SpecReader::Is(YamlNode::Kind kind, const YamlNode* node,
                    std::string_view what) const {
  if (node == nullptr) return false;
  if (node->kind == kind) return true;
  Error(*node, absl::StrCat(what, " must be ", KindName(kind), ", but is ",
                            KindName(node->kind)));
  return false;
}

bool SpecReader::CheckKeys(const YamlNode& node, std::string_view what,
                           const std::vector<std::string>& required,
                           const std::vector<std::string>& optional) const {
  if (!Is(YamlNode::Kind::kMap, &node, what)) return false;
  std::vector<std::string> known = required;
  known.insert(known.end(), optional.begin(), optional.end());
  bool all_known = true;
  for (const YamlEntry& entry : node.entries) {
    if (std::ranges::count(known, entry.key.text) > 0) continue;
    all_known = false;
    Error(entry.key,
          absl::StrCat("unknown key ", Quoted(entry.key.text), " in ", what))
        .AddNote(DidYouMean(entry.key.text, known));
  }
  bool complete = true;
  for (const std::string& key : required) {
    if (node.Find(key) != nullptr) continue;
    complete = false;
    // If there was an unknown key, it was most likely the missing key,
    // misspelt.
    if (all_known) Error(node, absl::StrCat(what, " has no ", Quoted(key)));
  }
  return complete;
}

const YamlEntry* SpecReader::OneOf(const YamlNode& node, std::string_view what,
                                   const std::vector<std::string>& keys) const {
  if (!Is(YamlNode::Kind::kMap, &node, what)) return nullptr;
  if (node.entries.size() != 1) {
    Error(node, absl::StrCat(what, " must have exactly one key"))
        .AddNote("the keys are " + absl::StrJoin(keys, ", "));
    return nullptr;
  }
  CheckKeys(node, what, {}, keys);
  const YamlEntry& entry = node.entries.front();
  return std::ranges::count(keys, entry.key.text) > 0 ? &entry : nullptr;
}

std::optional<std::string> SpecReader::Text(const YamlNode* node,
                                            std::string_view what) const {
  if (node == nullptr) return std::nullopt;
  // A port may be called `null`.
  const bool spelt = node->kind == YamlNode::Kind::kNull && !node->text.empty();
  if (!spelt && !Is(YamlNode::Kind::kScalar, node, what)) return std::nullopt;
  return node->text;
}

std::optional<bool> SpecReader::Truth(const YamlNode* node,
                                      std::string_view what) const {
  if (node == nullptr) return std::nullopt;
  const std::optional<bool> truth = ParseTruth(node->text);
  if (!truth) Error(*node, absl::StrCat(what, " must be true or false"));
  return truth;
}

std::span<const YamlNode> SpecReader::Items(const YamlNode* node,
                                            std::string_view what) const {
  if (!Is(YamlNode::Kind::kList, node, what)) return {};
  return node->items;
}

std::span<const YamlEntry> SpecReader::Entries(const YamlNode* node,
                                               std::string_view what) const {
  if (!Is(YamlNode::Kind::kMap, node, what)) return {};
  return node->entries;
}

NameIndex::NameIndex(std::string what, const std::vector<Port>& ports)
    : what_(std::move(what)) {
  for (const Port& port : ports) Add(port.name);
}

void NameIndex::Add(const std::string& name) {
  positions_.emplace(name, names_.size());
  names_.push_back(name);
}

std::optional<int> NameIndex::Find(const SpecReader& reader,
                                   const YamlNode& node) const {
  const std::optional<std::string> name = reader.Text(&node, "a name");
  if (!name) return std::nullopt;
  if (const auto found = positions_.find(*name); found != positions_.end()) {
    return found->second;
  }
  const bool suggest = reader.diagnostics().error_count() < kMaxSuggestions;
  reader.Error(node, absl::StrCat(Quoted(*name), " names no ", what_))
      .AddNote(suggest ? DidYouMean(*name, names_) : "");
  return std::nullopt;
}

}  // namespace penstock::internal
