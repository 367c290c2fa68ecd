#include "penstock/compiler/ir/yaml/builder.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace penstock::ir::internal {
namespace {

using Kind = YamlNode::Kind;

bool IsMerge(const YamlEntry& entry) {
  return entry.key.text == "<<" && !entry.key.quoted;
}

}  // namespace

YamlRefusal TooDeep(int line, int column) {
  return {
      line, column,
      absl::StrCat("lists and maps nest more than ", kMaxYamlDepth, " deep")};
}

YamlBuilder::YamlBuilder(size_t text_bytes, const std::string& file,
                         Diagnostics& diagnostics)
    : file_(file),
      diagnostics_(diagnostics),
      bytes_left_(kMaxAliasBytes + 10 * text_bytes) {}

void YamlBuilder::Add(YamlNode node, Anchor anchor) {
  const size_t bytes = sizeof(node) + node.text.size();
  Attach({std::move(node), bytes}, anchor);
}

void YamlBuilder::AddAlias(Anchor anchor, int line, int column) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) {
    throw YamlRefusal{line, column, "this alias is inside what it refers to"};
  }
  if (open_.size() + found->second.height > kMaxYamlDepth) {
    throw TooDeep(line, column);
  }
  ChargeCopy(found->second, line, column);
  Tree copy = found->second;
  copy.node.line = line;
  copy.node.column = column;
  Attach(std::move(copy), 0);
}

void YamlBuilder::Open(YamlNode node, Anchor anchor) {
  if (open_.size() >= kMaxYamlDepth) throw TooDeep(node.line, node.column);
  open_.push_back({{std::move(node), sizeof(YamlNode), 1}, anchor});
}

void YamlBuilder::Close() {
  Collection done = std::move(open_.back());
  open_.pop_back();
  if (done.tree.node.kind == Kind::kMap) FinishMap(done.tree.node);
  Attach(std::move(done.tree), done.anchor);
  // Anchors are numbered afresh in each document.
  if (open_.empty()) anchors_.clear();
}

bool YamlBuilder::ExpectsKey() const {
  return !open_.empty() && open_.back().tree.node.kind == Kind::kMap &&
         !open_.back().key;
}

void YamlBuilder::Attach(Tree tree, Anchor anchor) {
  YamlNode& node = tree.node;
  if (open_.empty()) {
    if (node.kind != Kind::kNull) documents_.push_back(std::move(node));
    return;
  }
  if (anchor != 0) {
    ChargeCopy(tree, node.line, node.column);
    anchors_[anchor] = tree;
  }
  Collection& parent = open_.back();
  parent.tree.bytes += tree.bytes;
  parent.tree.height = std::max(parent.tree.height, tree.height + 1);
  if (parent.tree.node.kind == Kind::kList) {
    parent.tree.node.items.push_back(std::move(node));
  } else if (parent.key) {
    if (node.kind == Kind::kNull && node.text.empty()) {
      node.line = parent.key->line;
      node.column = parent.key->column;
    }
    parent.tree.node.entries.push_back(
        {*std::move(parent.key), std::move(node)});
    parent.key.reset();
  } else if (tree.height > 0) {
    throw YamlRefusal{node.line, node.column,
                      "a key cannot be a list or a map; text that starts with "
                      "'{' or '[', such as a placeholder, needs quotes"};
  } else {
    node.kind = Kind::kScalar;
    parent.key = std::move(node);
  }
}

void YamlBuilder::ChargeCopy(const Tree& tree, int line, int column) {
  if (tree.bytes > bytes_left_) {
    throw YamlRefusal{line, column,
                      absl::StrCat("aliases expand to more than ",
                                   kMaxAliasBytes >> 20, " MiB")};
  }
  bytes_left_ -= tree.bytes;
}

void YamlBuilder::FinishMap(YamlNode& map) {
  absl::flat_hash_map<std::string_view, const YamlNode*> own;
  own.reserve(map.entries.size());
  bool merges = false;
  for (const YamlEntry& entry : map.entries) {
    if (IsMerge(entry)) {
      merges = true;
    } else if (const auto [first, added] =
                   own.emplace(entry.key.text, &entry.key);
               !added) {
      diagnostics_
          .Error(At(entry.key), "duplicate key " + Quoted(entry.key.text))
          .AddNote(At(*first->second), "it first appears here");
    }
  }
  if (!merges) return;

  // The map's own keys win, then those of earlier sources.
  absl::flat_hash_set<std::string> taken;
  for (const auto& [key, node] : own) taken.emplace(key);
  for (YamlEntry& entry : std::exchange(map.entries, {})) {
    if (!IsMerge(entry)) {
      map.entries.push_back(std::move(entry));
      continue;
    }
    for (YamlNode& source : entry.value.kind == Kind::kList
                                ? std::span(entry.value.items)
                                : std::span(&entry.value, 1)) {
      if (source.kind != Kind::kMap) {
        diagnostics_.Error(At(source), "'<<' merges a map or a list of maps");
      }
      for (YamlEntry& merged : source.entries) {
        if (taken.insert(merged.key.text).second) {
          map.entries.push_back(std::move(merged));
        }
      }
    }
  }
}

Location YamlBuilder::At(const YamlNode& node) const {
  return {file_, node.line, node.column};
}

}  // namespace penstock::ir::internal
