#include "penstock/tools/cli/inputs/params_file.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/yaml/yaml.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::cli {
namespace {

using ir::YamlNode;

// Walks the nodes of a file beside their types. A faulty node becomes null.
class ParamsReader {
 public:
  ParamsReader(const std::string& file, Diagnostics& diagnostics)
      : file_(file), diagnostics_(diagnostics) {}

  nlohmann::json Input(const std::string& name, const PipelineInput& input,
                       const YamlNode& node) {
    if (node.kind == YamlNode::Kind::kNull) return nullptr;
    Type type = input.type;
    const bool has_paths = type.kind == Type::Kind::kArtifactList &&
                           node.kind == YamlNode::Kind::kList;
    if (has_paths) {
      type = {.kind = Type::Kind::kList, .item = Type::Kind::kString};
    } else if (type.is_artifact() || type.kind == Type::Kind::kJson) {
      type = {.kind = Type::Kind::kString};
    }
    nlohmann::json value = Any(node, type, name);
    if (value.is_null()) return value;
    const absl::Status status =
        runner::internal::CheckLiterals(value, input.choices);
    if (status.ok()) return value;
    return Fail(node, absl::StrCat(name, " ", status.message()));
  }

  Location PlaceOf(const YamlNode& node) const {
    return {file_, node.line, node.column};
  }

 private:
  nlohmann::json Any(const YamlNode& node, const Type& type,
                     const std::string& path) {
    const bool is_untyped = type.kind == Type::Kind::kJson;
    const auto is_not = [&](const std::string& found) {
      return Fail(node, absl::StrCat(path, " must be of type ", type.ToString(),
                                     ", not ", found));
    };
    switch (node.kind) {
      case YamlNode::Kind::kNull:
        return is_untyped ? nlohmann::json() : is_not("null");
      case YamlNode::Kind::kList:
        if (is_untyped) return Items(node, type, path);
        if (type.kind != Type::Kind::kList) return is_not("a list");
        return Items(node, internal::ItemType(type), path);
      case YamlNode::Kind::kMap:
        if (!is_untyped && type.kind != Type::Kind::kDict) {
          return is_not("a dict");
        }
        return Fields(node, type.declared.get(), path);
      case YamlNode::Kind::kScalar:
        break;
    }
    const bool takes_text = is_untyped || type.kind == Type::Kind::kString;
    const bool has_parts =
        type.kind == Type::Kind::kList || type.kind == Type::Kind::kDict;
    if (has_parts || (node.quoted && !takes_text)) {
      return is_not("the text " + Quoted(node.text));
    }
    absl::StatusOr<nlohmann::json> value = ReadAs(
        is_untyped && node.quoted ? Type{.kind = Type::Kind::kString} : type,
        node.text);
    if (value.ok()) return *std::move(value);
    return Fail(node, absl::StrCat(path, " ", value.status().message()));
  }

  nlohmann::json Items(const YamlNode& node, const Type& type,
                       const std::string& path) {
    nlohmann::json items = nlohmann::json::array();
    for (const YamlNode& item : node.items) {
      items.push_back(
          Any(item, type, absl::StrCat(path, "[", items.size(), "]")));
    }
    return items;
  }

  // `declared` is null for a plain dict.
  nlohmann::json Fields(const YamlNode& node, const DeclaredType* declared,
                        const std::string& path) {
    nlohmann::json fields = nlohmann::json::object();
    for (const auto& [key, value] : node.entries) {
      const std::string inner = absl::StrCat(path, ".", key.text);
      if (declared == nullptr) {
        fields[key.text] = Any(value, Type(), inner);
      } else if (const Port* field = declared->FindField(key.text); !field) {
        Fail(key, path + ": " + internal::NoSuchField(*declared, key.text));
      } else if (value.kind != YamlNode::Kind::kNull) {
        fields[key.text] = Any(value, field->type, inner);
      }
    }
    return fields;
  }

  nlohmann::json Fail(const YamlNode& node, std::string message) {
    diagnostics_.Error(PlaceOf(node), std::move(message));
    return nullptr;
  }

  const std::string& file_;
  Diagnostics& diagnostics_;
};

}  // namespace

std::vector<FileParam> ReadParamsFile(const std::string& file,
                                      const PipelineInputs& inputs,
                                      Diagnostics& diagnostics) {
  const absl::StatusOr<std::string> text = internal::ReadFile(file);
  if (!text.ok()) {
    diagnostics.Error({}, std::string(text.status().message()));
    return {};
  }
  const std::optional<std::vector<YamlNode>> documents =
      ir::ParseYaml(*text, file, diagnostics);
  if (!documents || documents->empty()) return {};
  ParamsReader reader(file, diagnostics);
  if (documents->size() > 1) {
    diagnostics.Error(reader.PlaceOf((*documents)[1]),
                      "a file of inputs holds one document, and this is a "
                      "second");
    return {};
  }
  const YamlNode& root = documents->front();
  if (root.kind != YamlNode::Kind::kMap) {
    diagnostics.Error(reader.PlaceOf(root),
                      "a file of inputs must map names to values, as in "
                      "'rate: 0.1'");
    return {};
  }
  std::vector<FileParam> params;
  for (const auto& [key, node] : root.entries) {
    if (const auto* found = FindInput(inputs, key.text)) {
      const auto& [name, input] = *found;
      params.push_back(
          {name, reader.Input(name, input, node), reader.PlaceOf(key)});
    } else {
      diagnostics.Error(reader.PlaceOf(key), NoSuchInput(inputs, key.text));
    }
  }
  return params;
}

}  // namespace penstock::cli
