#include "penstock/compiler/ir/internal/walk.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/time_util.h"
#include "penstock/compiler/ir/internal/maps.h"

namespace penstock::ir::internal {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

class Walker {
 public:
  Walker(const Document& document, Visitor& visitor)
      : document_(document), visitor_(visitor) {}

  void Message(const pb::Message& message) {
    switch (message.GetDescriptor()->well_known_type()) {
      case pb::Descriptor::WELLKNOWNTYPE_VALUE:
        return Value(static_cast<const pb::Value&>(message));
      case pb::Descriptor::WELLKNOWNTYPE_STRUCT:
        return Struct(static_cast<const pb::Struct&>(message));
      case pb::Descriptor::WELLKNOWNTYPE_DURATION:
        return visitor_.String(pb::util::TimeUtil::ToString(
            static_cast<const pb::Duration&>(message)));
      default:
        return Fields(message);
    }
  }

 private:
  // `visit` gets each key and value, or each item.
  template <typename Range, typename Visit>
  void Map(const Range& entries, Visit visit) {
    if (entries.empty()) return visitor_.Token("{}");
    visitor_.Open(Visitor::Collection::kMap);
    for (const auto& [key, value] : entries) {
      visitor_.Key(key);
      visit(*value);
    }
    visitor_.Close();
  }
  template <typename Range, typename Visit>
  void List(const Range& items, Visit visit) {
    if (items.empty()) return visitor_.Token("[]");
    visitor_.Open(Visitor::Collection::kList);
    for (const auto& item : items) visit(item);
    visitor_.Close();
  }

  void Fields(const pb::Message& message) {
    const pb::Reflection& reflection = *message.GetReflection();
    present_.clear();
    reflection.ListFields(message, &present_);
    if (&message == &document_.spec && !document_.spec.has_deployment_spec()) {
      present_.push_back(deployment_);
    }
    Entries<Field> fields;
    fields.reserve(present_.size());
    for (const Field* field : present_)
      fields.emplace_back(field->json_name(), field);
    std::sort(fields.begin(), fields.end());

    Map(fields, [&](const Field& field) {
      if (&field == deployment_) {
        Message(document_.deployment);
      } else if (field.is_map()) {
        Map(SortedEntries(message, field),
            [&](const pb::Message& value) { Message(value); });
      } else if (field.is_repeated()) {
        List(std::views::iota(0, reflection.FieldSize(message, &field)),
             [&](int i) { Item(message, field, i); });
      } else {
        Single(message, field);
      }
    });
  }

  // The schema repeats only messages and strings.
  void Item(const pb::Message& message, const Field& field, int index) {
    const pb::Reflection& reflection = *message.GetReflection();
    if (field.message_type() != nullptr) {
      return Message(reflection.GetRepeatedMessage(message, &field, index));
    }
    visitor_.String(reflection.GetRepeatedStringReference(message, &field,
                                                          index, &scratch_));
  }

  void Single(const pb::Message& message, const Field& field) {
    const pb::Reflection& reflection = *message.GetReflection();
    switch (field.cpp_type()) {
      case Field::CPPTYPE_MESSAGE:
        return Message(reflection.GetMessage(message, &field));
      case Field::CPPTYPE_BOOL:
        return Bool(reflection.GetBool(message, &field));
      case Field::CPPTYPE_DOUBLE:
        return visitor_.Double(reflection.GetDouble(message, &field));
      case Field::CPPTYPE_INT32:
        return visitor_.Token(
            absl::StrCat(reflection.GetInt32(message, &field)));
      case Field::CPPTYPE_INT64:
        return visitor_.String(
            absl::StrCat(reflection.GetInt64(message, &field)));
      case Field::CPPTYPE_ENUM: {
        const int number = reflection.GetEnumValue(message, &field);
        const auto* value = field.enum_type()->FindValueByNumber(number);
        return value != nullptr ? visitor_.String(value->name())
                                : visitor_.Token(absl::StrCat(number));
      }
      default:
        return visitor_.String(
            reflection.GetStringReference(message, &field, &scratch_));
    }
  }

  void Value(const pb::Value& value) {
    switch (value.kind_case()) {
      case pb::Value::kNumberValue:
        return visitor_.Double(value.number_value());
      case pb::Value::kStringValue:
        return visitor_.String(value.string_value());
      case pb::Value::kBoolValue:
        return Bool(value.bool_value());
      case pb::Value::kStructValue:
        return Struct(value.struct_value());
      case pb::Value::kListValue:
        return List(value.list_value().values(),
                    [&](const pb::Value& item) { Value(item); });
      default:
        return visitor_.Token("null");
    }
  }

  void Struct(const pb::Struct& value) {
    Map(SortedEntries(value.fields()),
        [&](const pb::Value& field) { Value(field); });
  }

  void Bool(bool value) { visitor_.Token(value ? "true" : "false"); }

  const Document& document_;
  Visitor& visitor_;
  const Field* deployment_ =
      ml_pipelines::PipelineSpec::descriptor()->FindFieldByName(
          "deployment_spec");
  std::vector<const Field*> present_;
  std::string scratch_;
};

}  // namespace

void WalkPipeline(const Document& document, Visitor& visitor) {
  Walker(document, visitor).Message(document.spec);
}

void WalkPlatform(const Document& document, Visitor& visitor) {
  Walker(document, visitor).Message(document.platform);
}

}  // namespace penstock::ir::internal
