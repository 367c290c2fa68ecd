#include "penstock/runtime/analysis/formats/arrow/schema.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "arrow/extension_type.h"
#include "arrow/type.h"
#include "arrow/type_traits.h"
#include "arrow/util/key_value_metadata.h"
#include "penstock/runtime/analysis/formats/arrow/value_text.h"
#include "penstock/runtime/analysis/formats/column_names.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace {

constexpr std::pair<const char*, std::optional<int64_t> Shape::*> kShapeKeys[] =
    {{"penstock.width", &Shape::width},
     {"penstock.min_id", &Shape::min_id},
     {"penstock.max_id", &Shape::max_id}};

std::optional<Kind> KindOf(const arrow::DataType& type) {
  const arrow::Type::type id = internal::Stored(type).id();
  if (arrow::is_integer(id)) return Kind::kInteger;
  if (arrow::is_floating(id) || arrow::is_decimal(id) || id == arrow::Type::NA)
    return Kind::kNumber;
  if (id == arrow::Type::BOOL) return Kind::kBoolean;
  if (internal::IsDated(internal::Stored(type))) return Kind::kTime;
  if (arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id) ||
      id == arrow::Type::FIXED_SIZE_BINARY ||
      internal::IsTime(internal::Stored(type))) {
    return Kind::kText;
  }
  return std::nullopt;
}

// Returns the type of a list's items, and any other type as it is.
const arrow::DataType& ItemType(const arrow::DataType& type) {
  return internal::IsList(type) ? *internal::Stored(type).field(0)->type()
                                : type;
}

std::optional<Type> TypeOf(const arrow::DataType& type) {
  const std::optional<Kind> kind = KindOf(ItemType(type));
  if (!kind) return std::nullopt;
  return Type{*kind, internal::IsList(type)};
}

bool CanRead(const arrow::DataType& given, Type wanted) {
  if (internal::Stored(given).id() == arrow::Type::NA) return true;
  const std::optional<Type> type = TypeOf(given);
  if (!type || type->list != wanted.list) return false;
  return wanted.kind == Kind::kText || wanted.kind == type->kind ||
         !internal::IsTime(internal::Stored(ItemType(given)));
}

struct SchemaColumn {
  // It has the dotted name, and is a list if a list lies on the path.
  std::shared_ptr<arrow::Field> field;
  internal::ColumnPath path;
};

// Adds `column` and, if it holds structs, all fields below it.
void AddColumn(const SchemaColumn& column, const arrow::Schema& schema,
               std::vector<SchemaColumn>& columns) {
  columns.push_back(column);
  const arrow::DataType& type = *column.field->type();
  const arrow::DataType& item = internal::Stored(ItemType(type));
  if (item.id() != arrow::Type::STRUCT) return;
  for (int i = 0; i < item.num_fields(); ++i) {
    const arrow::Field& member = *item.field(i);
    const std::string name =
        absl::StrCat(column.field->name(), ".", member.name());
    // A column whose own name has the dot takes precedence.
    if (!schema.GetAllFieldIndices(name).empty()) continue;
    SchemaColumn below = {internal::IsList(type)
                              ? arrow::field(name, arrow::list(member.type()))
                              : member.WithName(name),
                          column.path};
    below.path.push_back(i);
    AddColumn(below, schema, columns);
  }
}

std::vector<SchemaColumn> AllColumns(const arrow::Schema& schema) {
  std::vector<SchemaColumn> columns;
  for (int i = 0; i < schema.num_fields(); ++i)
    AddColumn({schema.field(i), {i}}, schema, columns);
  return columns;
}

Shape ShapeOf(const arrow::Field& field) {
  Shape shape;
  for (const auto& [key, member] : kShapeKeys) {
    int64_t value = 0;
    if (field.metadata() &&
        absl::SimpleAtoi(field.metadata()->Get(key).ValueOr(""), &value)) {
      shape.*member = value;
    }
  }
  const arrow::DataType& stored = internal::Stored(*field.type());
  if (stored.id() == arrow::Type::FIXED_SIZE_LIST)
    shape.width =
        static_cast<const arrow::FixedSizeListType&>(stored).list_size();
  return shape;
}

}  // namespace

// A list of known width is still of Arrow's variable kind, because Arrow cannot
// read a null list of fixed size back from Parquet.
std::shared_ptr<arrow::Schema> OutputSchema(const FittedTransform& fitted) {
  const std::shared_ptr<arrow::DataType> by_kind[] = {
      arrow::float64(), arrow::int64(), arrow::boolean(), arrow::utf8(),
      arrow::timestamp(arrow::TimeUnit::MICRO, "UTC")};
  arrow::FieldVector fields;
  for (const Field& output : fitted.outputs()) {
    const auto& item = by_kind[static_cast<int>(output.type.kind)];
    auto metadata = std::make_shared<arrow::KeyValueMetadata>();
    for (const auto& [key, member] : kShapeKeys) {
      if (const std::optional<int64_t> value = output.shape.*member)
        metadata->Append(key, absl::StrCat(*value));
    }
    fields.push_back(arrow::field(output.name,
                                  output.type.list ? arrow::list(item) : item,
                                  metadata->size() > 0 ? metadata : nullptr));
  }
  return arrow::schema(std::move(fields));
}

namespace internal {

const arrow::DataType& Stored(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY)
    return Stored(
        *static_cast<const arrow::DictionaryType&>(type).value_type());
  if (type.id() == arrow::Type::EXTENSION)
    return Stored(
        *static_cast<const arrow::ExtensionType&>(type).storage_type());
  return type;
}

bool IsList(const arrow::DataType& type) {
  const arrow::Type::type id = Stored(type).id();
  return arrow::is_list(id) || arrow::is_list_view(id);
}

bool IsUuid(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() ==
             "arrow.uuid";
}

std::vector<Field> FieldsOf(const arrow::Schema& schema) {
  std::vector<Field> fields;
  for (const auto& [field, path] : AllColumns(schema)) {
    if (const std::optional<Type> type = TypeOf(*field->type()))
      fields.push_back({.name = field->name(),
                        .type = *type,
                        .shape = ShapeOf(*field),
                        .blank = Stored(*field->type()).id() == arrow::Type::NA,
                        .holds_times = *type == Type{Kind::kTime}});
  }
  return fields;
}

Conventions ConventionsOf(const arrow::Schema& schema) {
  Conventions conventions = {.typed = true};
  for (const auto& [field, path] : AllColumns(schema)) {
    if (Stored(ItemType(*field->type())).id() == arrow::Type::FLOAT)
      conventions.float32.insert(field->name());
  }
  return conventions;
}

absl::StatusOr<std::vector<ColumnPath>> Bind(const arrow::Schema& schema,
                                             std::span<const Field> wanted) {
  const std::vector<SchemaColumn> columns = AllColumns(schema);
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const SchemaColumn& column : columns)
    names.push_back(column.field->name());
  PENSTOCK_ASSIGN_OR_RETURN(const std::vector<size_t> places,
                            FindColumns(names, wanted, Spelling::kExact));
  std::vector<ColumnPath> paths;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const arrow::DataType& given = *columns[places[i]].field->type();
    if (!wanted[i].internal_as_stored && !CanRead(given, wanted[i].type)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "column ", Quoted(wanted[i].name), " is of type ", given.ToString(),
          ", which cannot be read as ", ToString(wanted[i].type)));
    }
    paths.push_back(columns[places[i]].path);
  }
  return paths;
}

}  // namespace internal
}  // namespace penstock::analysis
