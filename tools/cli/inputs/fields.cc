#include "penstock/tools/cli/inputs/fields.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/declared_type.h"
#include "penstock/tools/cli/inputs/pipeline_inputs.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

// A place in a value, which moves inwards one step at a time.
struct FieldCursor {
  absl::Status EnterKey(const std::string& key) {
    if (value->is_null() && Allows(Type::Kind::kDict)) {
      *value = nlohmann::json::object();
    }
    if (!value->is_object()) {
      return internal::Invalid(
          path, " has no fields",
          type.kind == Type::Kind::kList || value->is_array()
              ? absl::StrCat("; name an item, as in ", path, "[0]")
              : "");
    }
    value = &(*value)[key];
    if (type.declared == nullptr) {
      type = {};
      return absl::OkStatus();
    }
    const Port* field = type.declared->FindField(key);
    if (field == nullptr) {
      return internal::Invalid(internal::NoSuchField(*type.declared, key));
    }
    const PipelineInput described = DescribeField(*field);
    if (value->is_null()) *value = described.default_value;
    type = described.type;
    is_optional = !described.is_required;
    return absl::OkStatus();
  }

  absl::Status EnterIndex(size_t index) {
    if (value->is_null() && Allows(Type::Kind::kList)) {
      *value = nlohmann::json::array();
    }
    if (!value->is_array()) return internal::Invalid(path, " is not a list");
    if (index > value->size()) {
      return internal::Invalid(
          path, " has ", value->size(), value->size() == 1 ? " item" : " items",
          ", so the next one is ", path, "[", value->size(), "]");
    }
    value = &(*value)[index];
    type = type.kind == Type::Kind::kList ? internal::ItemType(type) : Type();
    is_optional = false;
    return absl::OkStatus();
  }

  absl::StatusOr<nlohmann::json> Read(const std::string& text) const {
    const bool is_text =
        type.kind == Type::Kind::kString && type.declared == nullptr;
    if (text == "null" && is_optional && !is_text) return nlohmann::json();
    const bool is_json =
        type.kind == Type::Kind::kJson && text.find_first_of("[{\"") == 0;
    return is_json ? runner::internal::ParseJson(text) : ReadAs(type, text);
  }

  bool Allows(Type::Kind kind) const {
    return type.kind == kind || type.kind == Type::Kind::kJson;
  }

  nlohmann::json* value;
  Type type;
  // As the user wrote it, from the input's name on.
  std::string path;
  bool is_optional = false;
};

}  // namespace

absl::Status SetField(const std::string& name, const Type& type,
                      std::string_view path, const std::string& text,
                      nlohmann::json& value) {
  // These match only UTF-8.
  static const LazyRE2 kKey = {R"(\.([^.\[\]]+))"};
  static const LazyRE2 kQuotedKey = {R"re(\["([^"]*)"\])re"};
  static const LazyRE2 kIndex = {R"(\[(\d+)\])"};
  FieldCursor cursor = {&value, type, name};
  for (int depth = 0; !path.empty(); ++depth) {
    if (depth == runner::internal::kMaxValueDepth) {
      return internal::Invalid("a value nests at most ", depth, " deep");
    }
    const std::string_view before = path;
    std::string key;
    size_t index = 0;
    if (RE2::Consume(&path, *kKey, &key) ||
        RE2::Consume(&path, *kQuotedKey, &key)) {
      PENSTOCK_RETURN_IF_ERROR(cursor.EnterKey(key));
    } else if (RE2::Consume(&path, *kIndex, &index)) {
      PENSTOCK_RETURN_IF_ERROR(cursor.EnterIndex(index));
    } else {
      return internal::Invalid(R"(expected .FIELD, [INDEX] or ["KEY"], not )",
                               Quoted(path));
    }
    cursor.path += before.substr(0, before.size() - path.size());
  }
  absl::StatusOr<nlohmann::json> part = cursor.Read(text);
  if (!part.ok()) return internal::Invalid("it ", part.status().message());
  *cursor.value = *std::move(part);
  return absl::OkStatus();
}

}  // namespace penstock::cli
