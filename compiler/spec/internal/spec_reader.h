// Checks the form of YAML nodes, and reports mistakes at their places.

#ifndef PENSTOCK_COMPILER_SPEC_INTERNAL_SPEC_READER_H_
#define PENSTOCK_COMPILER_SPEC_INTERNAL_SPEC_READER_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/yaml/yaml.h"
#include "penstock/sdk/component.h"

namespace penstock::internal {

using ir::YamlEntry;
using ir::YamlNode;

// The value of `key`, or null if it is absent or YAML's null.
const YamlNode* Given(const YamlNode& map, std::string_view key);

// A method returns an empty result if it gets no node, or reports a mistake.
// `what` is the node's name in a message.
class SpecReader {
 public:
  SpecReader(std::string file, Diagnostics& diagnostics)
      : file_(std::move(file)), diagnostics_(diagnostics) {}

  const std::string& file() const { return file_; }
  Diagnostics& diagnostics() const { return diagnostics_; }

  // `place` is a YamlNode or a Port.
  Location At(const auto& place) const {
    return {file_, place.line, place.column};
  }
  Diagnostic& Error(const auto& place, std::string message) const {
    return diagnostics_.Error(At(place), std::move(message));
  }
  Diagnostic& Warning(const auto& place, std::string message) const {
    return diagnostics_.Warning(At(place), std::move(message));
  }

  // Reports unknown keys. Returns whether `node` is a map with all `required`.
  bool CheckKeys(const YamlNode& node, std::string_view what,
                 const std::vector<std::string>& required,
                 const std::vector<std::string>& optional = {}) const;

  // The entry of a map that has just one, whose key is among `keys`.
  const YamlEntry* OneOf(const YamlNode& node, std::string_view what,
                         const std::vector<std::string>& keys) const;

  // Returns a scalar as the file spells it.
  std::optional<std::string> Text(const YamlNode* node,
                                  std::string_view what) const;
  std::optional<bool> Truth(const YamlNode* node, std::string_view what) const;
  std::span<const YamlNode> Items(const YamlNode* node,
                                  std::string_view what) const;
  std::span<const YamlEntry> Entries(const YamlNode* node,
                                     std::string_view what) const;

 private:
  bool Is(YamlNode::Kind kind, const YamlNode* node,
          std::string_view what) const;

  std::string file_;
  Diagnostics& diagnostics_;
};

// Finds ports or tasks by name.
class NameIndex {
 public:
  // `what` is such as "input", or "output of task 'train'".
  explicit NameIndex(std::string what) : what_(std::move(what)) {}
  NameIndex(std::string what, const std::vector<Port>& ports);

  void Add(const std::string& name);

  // The position of the name in `node`. Reports one that is unknown.
  std::optional<int> Find(const SpecReader& reader, const YamlNode& node) const;

 private:
  std::string what_;
  std::vector<std::string> names_;
  std::map<std::string, int> positions_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_INTERNAL_SPEC_READER_H_
