// YAML and JSON text as a tree that keeps each node's place and spelling.

#ifndef PENSTOCK_COMPILER_IR_YAML_YAML_H_
#define PENSTOCK_COMPILER_IR_YAML_YAML_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"

namespace penstock::ir {

inline constexpr int kMaxYamlDepth = 200;
// Expanding aliases may add this many bytes, plus ten times the size of the
// text.
inline constexpr size_t kMaxAliasBytes = size_t{64} << 20;

struct YamlEntry;

// Scalars are not given a type: the schema decides what `no` or `1.10` means.
struct YamlNode {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  // A scalar's text. For a null, its spelling: "null", "~", "" and so on.
  std::string text;
  // Whether it is surely a string: quoted, a block scalar or tagged !!str.
  bool quoted = false;
  int line = 0;  // From 1, like the column.
  int column = 0;
  std::vector<YamlNode> items;
  std::vector<YamlEntry> entries;  // In the file's order.

  // The value of `key`, or null if it is absent or this is not a map.
  const YamlNode* Find(std::string_view key) const;
};

struct YamlEntry {
  YamlNode key;  // Always a scalar, even when it is spelt `null`.
  YamlNode value;
};

// One node for each document that is not empty, with aliases and merge keys
// expanded. On failure returns nothing and adds errors that point into `file`.
std::optional<std::vector<YamlNode>> ParseYaml(std::string_view text,
                                               const std::string& file,
                                               Diagnostics& diagnostics);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_YAML_YAML_H_
