#include "penstock/compiler/spec/internal/types.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/spec/checkpoint_port.h"
#include "penstock/sdk/base/exact_integers.h"
#include "penstock/sdk/declared_type.h"
#include "penstock/sdk/graph/json_text.h"

namespace penstock::internal {
namespace {

using ir::YamlNode;

constexpr std::pair<std::string_view, Type::Kind> kKinds[] = {
    {"String", Type::Kind::kString},
    {"Integer", Type::Kind::kInteger},
    {"Float", Type::Kind::kDouble},
    {"Boolean", Type::Kind::kBoolean},
    {"List", Type::Kind::kList},
    {"Dict", Type::Kind::kDict},
    {"PipelineTaskFinalStatus", Type::Kind::kFinalStatus},
    {"str", Type::Kind::kString},
    {"Text", Type::Kind::kString},
    {"int", Type::Kind::kInteger},
    {"Double", Type::Kind::kDouble},
    {"Bool", Type::Kind::kBoolean},
    {"JsonArray", Type::Kind::kList},
    {"JsonObject", Type::Kind::kDict},
    {"Dictionary", Type::Kind::kDict},
};

constexpr std::string_view kSystemArtifacts[] = {
    "Artifact",
    "Dataset",
    "Model",
    "Metrics",
    "ClassificationMetrics",
    "SlicedClassificationMetrics",
    "HTML",
    "Markdown",
};

std::string_view WithoutPrefix(std::string_view text, std::string_view prefix) {
  return text.substr(absl::StartsWithIgnoreCase(text, prefix) ? prefix.size()
                                                              : 0);
}

std::optional<Json> ParseNumber(std::string_view text) {
  if (int64_t integer = 0; absl::SimpleAtoi(text, &integer)) return integer;
  double number = 0;
  if (absl::SimpleAtod(text, &number) && std::isfinite(number)) return number;
  return std::nullopt;
}

// Makes the numbers in `value` integers or doubles, as `type` says.
std::optional<Json> Exact(const Json& value, const Type& type) {
  if (type.kind == Type::Kind::kDouble) return value.number();
  if (type.kind == Type::Kind::kInteger &&
      value.kind() == Json::Kind::kDouble) {
    if (std::abs(value.number()) >= kMaxExactInteger) return std::nullopt;
    return static_cast<int64_t>(value.number());
  }
  if (type.kind != Type::Kind::kList) return value;
  List items;
  for (const Json& item : value.list()) {
    const std::optional<Json> exact = Exact(item, ItemType(type));
    if (!exact) return std::nullopt;
    items.push_back(*exact);
  }
  return Json(std::move(items));
}

// Reads YAML as `type` suggests, so that `1.10` is text in a field that is a
// string. What does not fit is read as it is spelt, for Conform() to refuse.
Json GuidedConstant(const YamlNode& node, const Type& type) {
  if (node.kind == YamlNode::Kind::kList) {
    List items;
    for (const YamlNode& item : node.items) {
      items.push_back(GuidedConstant(item, ItemType(type)));
    }
    return items;
  }
  if (node.kind == YamlNode::Kind::kMap && type.declared) {
    Dict fields;
    for (const auto& [key, value] : node.entries) {
      const Port* field = type.declared->FindField(key.text);
      fields[key.text] = GuidedConstant(value, field ? field->type : Type());
    }
    return fields;
  }
  if (node.kind != YamlNode::Kind::kScalar) return UntypedConstant(node);
  if (type.kind == Type::Kind::kString) return node.text;
  return (type.declared ? ParseJson(node.text) : ParseConstant(node, type))
      .value_or(UntypedConstant(node));
}

}  // namespace

std::optional<std::string_view> ItemName(std::string_view name) {
  name = WithoutPrefix(name, "typing.");
  std::string_view item = WithoutPrefix(name, "List[");
  if (item == name || !absl::ConsumeSuffix(&item, "]")) return std::nullopt;
  return absl::StripAsciiWhitespace(item);
}

Type ParseV1Type(std::string_view name) {
  const std::string_view generic =
      WithoutPrefix(name.substr(0, name.find('[')), "typing.");
  for (const auto& [known, kind] : kKinds) {
    const bool has_items =
        kind == Type::Kind::kList || kind == Type::Kind::kDict;
    if (absl::EqualsIgnoreCase(has_items ? generic : name, known)) {
      return {.kind = kind};
    }
  }
  for (const std::string_view known : kSystemArtifacts) {
    if (absl::EqualsIgnoreCase(name, known)) {
      return {.kind = Type::Kind::kArtifact,
              .name = absl::StrCat("system.", known)};
    }
  }
  std::string_view title = name;
  const bool is_google = absl::ConsumePrefix(&title, "google.") &&
                         !title.empty() &&
                         std::ranges::all_of(title, absl::ascii_isalpha);
  return {.kind = is_google ? Type::Kind::kArtifact : Type::Kind::kOpen,
          .name = std::string(name)};
}

std::optional<Type> ParseBodyType(std::string_view name) {
  const std::optional<std::string_view> item = ItemName(name);
  const Type type = ParseV1Type(WithoutPrefix(item.value_or(name), "system."));
  if (type.kind == Type::Kind::kOpen ||
      (item && type.kind == Type::Kind::kFinalStatus)) {
    return std::nullopt;
  }
  return item ? ListType(type) : type;
}

std::vector<std::string> TypeNamesLike(std::string_view name) {
  std::vector<std::string> names;
  const auto add = [&, in_list = ItemName(name)](std::string_view known) {
    names.push_back(in_list ? absl::StrCat("List[", known, "]")
                            : std::string(known));
  };
  for (const auto& [known, kind] : kKinds) add(known);
  for (const std::string_view known : kSystemArtifacts) add(known);
  if (name != kCheckpointType) names.emplace_back(kCheckpointType);
  return names;
}

std::optional<bool> ParseTruth(std::string_view text) {
  if (absl::EqualsIgnoreCase(text, "on")) return true;
  if (absl::EqualsIgnoreCase(text, "off")) return false;
  if (bool truth = false; absl::SimpleAtob(text, &truth)) return truth;
  return std::nullopt;
}

Json UntypedConstant(const YamlNode& node) {
  switch (node.kind) {
    case YamlNode::Kind::kNull:
      return nullptr;
    case YamlNode::Kind::kList: {
      List items;
      for (const YamlNode& item : node.items) {
        items.push_back(UntypedConstant(item));
      }
      return items;
    }
    case YamlNode::Kind::kMap: {
      Dict fields;
      for (const auto& [key, value] : node.entries) {
        fields[key.text] = UntypedConstant(value);
      }
      return fields;
    }
    case YamlNode::Kind::kScalar:
      break;
  }
  if (node.quoted) return node.text;
  if (absl::EqualsIgnoreCase(node.text, "true")) return true;
  if (absl::EqualsIgnoreCase(node.text, "false")) return false;
  return ParseNumber(node.text).value_or(Json(node.text));
}

std::optional<Json> ParseDeclaredConstant(const YamlNode& node,
                                          const Type& type,
                                          std::string_view name,
                                          std::string& fault) {
  return Conform(type, GuidedConstant(node, type), name, fault);
}

std::optional<Json> ParseConstant(const YamlNode& node, const Type& type) {
  if (std::string fault; type.declared) {
    return ParseDeclaredConstant(node, type, "", fault);
  }
  const bool scalar = node.kind == YamlNode::Kind::kScalar;
  if (!type.is_parameter()) {
    return Json(scalar ? node.text : UntypedConstant(node).ToString());
  }
  std::optional<Json> value;
  if (!scalar || type.kind == Type::Kind::kJson) {
    value = UntypedConstant(node);
  } else if (type.kind == Type::Kind::kString) {
    value = Json(node.text);
  } else if (type.kind == Type::Kind::kBoolean) {
    if (const auto truth = ParseTruth(node.text)) value = Json(*truth);
  } else if (type.kind == Type::Kind::kInteger ||
             type.kind == Type::Kind::kDouble) {
    value = ParseNumber(node.text);
  } else {
    value = ParseJson(node.text);
  }
  if (!value || !Holds(type, *value)) return std::nullopt;
  return Exact(*value, type);
}

}  // namespace penstock::internal
