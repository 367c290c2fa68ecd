// Assembles YamlNodes from the events of a YAML or JSON parser.

#ifndef PENSTOCK_COMPILER_IR_YAML_BUILDER_H_
#define PENSTOCK_COMPILER_IR_YAML_BUILDER_H_

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/yaml/yaml.h"

namespace penstock::ir::internal {

// A fault after which parsing cannot go on. It is thrown, as yaml-cpp can be
// stopped in no other way, and never leaves ParseYaml().
struct YamlRefusal {
  int line;
  int column;
  std::string message;
};

YamlRefusal TooDeep(int line, int column);

class YamlBuilder {
 public:
  // A node that has no anchor has the number 0.
  using Anchor = size_t;

  // Faults that leave the rest readable go to `diagnostics`.
  YamlBuilder(size_t text_bytes, const std::string& file,
              Diagnostics& diagnostics);

  // Adds a scalar or a null.
  void Add(YamlNode node, Anchor anchor = 0);
  void AddAlias(Anchor anchor, int line, int column);
  // Starts a list or a map, whose keys and values are then added in turn.
  void Open(YamlNode node, Anchor anchor = 0);
  void Close();

  bool ExpectsKey() const;
  std::vector<YamlNode>& documents() { return documents_; }

 private:
  struct Tree {
    YamlNode node;
    size_t bytes = 0;
    size_t height = 0;
  };
  struct Collection {
    Tree tree;
    Anchor anchor;
    // In a map, the key whose value comes next.
    std::optional<YamlNode> key;
  };

  void Attach(Tree tree, Anchor anchor);
  void ChargeCopy(const Tree& tree, int line, int column);
  void FinishMap(YamlNode& map);
  Location At(const YamlNode& node) const;

  const std::string& file_;
  Diagnostics& diagnostics_;
  size_t bytes_left_;
  std::vector<Collection> open_;
  std::map<Anchor, Tree> anchors_;
  std::vector<YamlNode> documents_;
};

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_YAML_BUILDER_H_
