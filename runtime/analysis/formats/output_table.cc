#include "penstock/runtime/analysis/formats/output_table.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/array_base.h"
#include "arrow/array/concatenate.h"
#include "arrow/array/util.h"
#include "arrow/type.h"
#include "arrow/type_traits.h"
#include "penstock/runtime/analysis/evaluation/cross_fitting.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/evaluation/narrowing.h"
#include "penstock/runtime/analysis/floats.h"
#include "penstock/runtime/analysis/formats/arrow/schema.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/arrow/stored.h"
#include "penstock/runtime/analysis/formats/column_names.h"
#include "penstock/runtime/analysis/formats/sink.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

absl::Status CannotPass(const std::string& column, const std::string& why) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot pass ", Quoted(column), " through: ", why));
}

// Returns how to read the items of a list that is passed into a text file.
// Times and decimals are text, since their own kinds would round them.
Kind KindOfPassedItems(Kind kind, const arrow::Field* list) {
  const bool floats =
      list &&
      arrow::is_floating(Stored(*Stored(*list->type()).field(0)->type()).id());
  return floats || kind == Kind::kInteger || kind == Kind::kBoolean
             ? kind
             : Kind::kText;
}

// Adds a passed column to `table`, and returns its Arrow field. The column is
// text unless `stored` has it.
absl::StatusOr<std::shared_ptr<arrow::Field>> AddPassedField(
    const std::string& name, const arrow::Schema* stored, OutputTable& table) {
  Field field = {name, {Kind::kText}};
  std::shared_ptr<arrow::Field> typed = arrow::field(name, arrow::utf8());
  if (stored) {
    const std::vector<Field> readable = FieldsOf(*stored);
    const auto known = std::ranges::find(readable, name, &Field::name);
    const std::shared_ptr<arrow::Field> whole = stored->GetFieldByName(name);
    if (table.medium == Medium::kText) {
      if (known != readable.end() && known->type.list)
        field.type = {KindOfPassedItems(known->type.kind, whole.get()), true};
    } else if (whole) {
      field.internal_as_stored = true;
      // A later file may have nulls. The metadata may have an id of a field,
      // which means nothing in another table.
      typed = arrow::field(name, whole->type());
    } else if (known != readable.end() &&
               stored->GetAllFieldIndices(name).empty()) {
      return CannotPass(name, "it is a field of a struct; pass the struct");
    }
  }
  table.inputs.push_back(field);
  table.fields.push_back(std::move(field));
  return typed;
}

// Returns a number that rounds to `value`, and has as few digits as that has.
// For the float that is nearest to 0.1, it is 0.1 and not 0.10000000149011612.
double WithFewestDigits(float value) {
  char digits[32];
  double shortest = value;
  std::from_chars(digits, std::to_chars(digits, std::end(digits), value).ptr,
                  shortest);
  return static_cast<float>(shortest) == value ? shortest : value;
}

absl::StatusOr<std::shared_ptr<arrow::Array>> TakeStoredRows(
    const arrow::Array& array, std::span<const uint32_t> rows) {
  arrow::ArrayVector runs;
  for (size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    end = begin + 1;
    while (end < rows.size() && rows[end] == rows[end - 1] + 1) ++end;
    runs.push_back(array.Slice(rows[begin], static_cast<int64_t>(end - begin)));
  }
  return FromArrow(arrow::Concatenate(runs));
}

// Returns the array of a passed column whose first file gave it `field`.
absl::StatusOr<std::shared_ptr<arrow::Array>> ArrayLike(
    const arrow::Field& field, const Cells& cells) {
  const std::shared_ptr<arrow::Array> array = StoredArray(cells);
  if (array && array->type()->Equals(*field.type())) return array;
  const bool all_null =
      array ? array->null_count() == array->length()
            : cells.present &&
                  std::count(cells.present, cells.present + cells.size, 1) == 0;
  if (all_null) {
    return FromArrow(
        arrow::MakeArrayOfNull(field.type(), static_cast<int64_t>(cells.rows)));
  }
  return CannotPass(
      field.name(),
      absl::StrCat("its type is ", array ? array->type()->ToString() : "text",
                   " here, but ", field.type()->ToString(),
                   " in earlier data"));
}

}  // namespace

absl::StatusOr<OutputTable> OutputTable::Of(const FittedTransform& fitted,
                                            const OutputOptions& options,
                                            Medium medium,
                                            const arrow::Schema* stored) {
  PENSTOCK_RETURN_IF_ERROR(CheckOriginIsTold(fitted));
  OutputTable table = {fitted,
                       medium,
                       options.float32,
                       {fitted.inputs().begin(), fitted.inputs().end()}};
  arrow::FieldVector typed;
  for (const std::string& name : options.pass) {
    PENSTOCK_ASSIGN_OR_RETURN(typed.emplace_back(),
                              AddPassedField(name, stored, table));
  }
  if (options.float32) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto floats, FloatColumns::Of(fitted));
    for (const std::string& name : floats.names()) {
      table.fields.push_back({name, {Kind::kNumber}});
      typed.push_back(arrow::field(name, arrow::float32()));
    }
  } else {
    const std::shared_ptr<arrow::Schema> outputs = OutputSchema(fitted);
    std::ranges::copy(fitted.outputs(), std::back_inserter(table.fields));
    std::ranges::copy(outputs->fields(), std::back_inserter(typed));
  }
  for (const std::string& name : options.pass) {
    if (std::ranges::count(table.fields, name, &Field::name) > 1) {
      return CannotPass(name,
                        "the result has another column of that name; pass it "
                        "once, and leave out an output of that name");
    }
  }
  table.schema = arrow::schema(std::move(typed));
  return table;
}

absl::Status OutputTable::Explain(const absl::Status& status) const {
  if (!absl::IsNotFound(status)) return status;
  for (const Field& input : fitted.inputs()) {
    if (!absl::StrContains(status.message(), NoColumnText(input.name)))
      continue;
    return absl::NotFoundError(
        absl::StrCat(status.message(),
                     HowToDoWithout(fitted.internal_fitted(), input.name)));
  }
  return status;
}

OutputRows::OutputRows(const OutputTable& table)
    : table_(table),
      workspace_(table.fitted.internal_fitted().program),
      buffers_(table.fields.size()),
      arrays_(table.inputs.size() - table.fitted.inputs().size()) {
  if (const auto& sieve = table.fitted.internal_fitted().sieve)
    sifter_.emplace(sieve);
}

absl::StatusOr<size_t> OutputRows::Run(const Batch& batch) {
  const size_t inputs = table_.fitted.inputs().size();
  Batch left = batch;
  left.columns = batch.columns.first(inputs);
  if (sifter_) {
    PENSTOCK_ASSIGN_OR_RETURN(left, sifter_->Run(left));
    if (left.rows == 0) return 0;
  }
  PENSTOCK_RETURN_IF_ERROR(workspace_.Run(left));

  columns_.clear();
  for (size_t i = 0; i < arrays_.size(); ++i) {
    PENSTOCK_RETURN_IF_ERROR(
        AddPassed(i, batch.columns[inputs + i], left.rows));
  }
  if (table_.float32) {
    PENSTOCK_RETURN_IF_ERROR(AddFloats(left.rows));
  } else {
    const auto results = workspace_.results();
    columns_.insert(columns_.end(), results.begin(),
                    results.begin() + std::ssize(table_.fitted.outputs()));
  }
  PENSTOCK_RETURN_IF_ERROR(CheckText(table_.fields, columns_));
  return left.rows;
}

absl::Status OutputRows::AddPassed(size_t index, const Cells& cells,
                                   size_t rows) {
  Buffer& buffer = buffers_[index];
  columns_.push_back(&buffer.cells);
  const Field& field = table_.fields[index];
  const bool has_drops = rows < cells.rows;
  if (!field.internal_as_stored) {
    buffer.cells = cells;
    if (has_drops) TakeRows(cells, field.type.kind, sifter_->kept(), buffer);
    return absl::OkStatus();
  }
  std::shared_ptr<arrow::Array>& array = arrays_[index];
  PENSTOCK_ASSIGN_OR_RETURN(
      array, ArrayLike(*table_.schema->field(static_cast<int>(index)), cells));
  if (has_drops) {
    PENSTOCK_ASSIGN_OR_RETURN(array, TakeStoredRows(*array, sifter_->kept()));
  }
  buffer.cells = StoredCells(array, rows);
  return absl::OkStatus();
}

absl::Status OutputRows::AddFloats(size_t rows) {
  const std::span<const Field> outputs = table_.fitted.outputs();
  for (size_t i = 0; i < outputs.size(); ++i) {
    const size_t width = FloatsIn(outputs[i]);
    auto* floats = floats_.Get<float>(rows * width);
    PENSTOCK_RETURN_IF_ERROR(
        Narrow(outputs[i], *workspace_.results()[i], floats, width));
    for (size_t item = 0; item < width; ++item) {
      Buffer& buffer = buffers_[columns_.size()];
      auto* numbers = buffer.Values<double>(rows);
      uint8_t* present = buffer.Present();
      for (size_t row = 0; row < rows; ++row) {
        const float value = floats[row * width + item];
        present[row] = !std::isnan(value);
        numbers[row] =
            table_.medium == Medium::kText ? WithFewestDigits(value) : value;
      }
      columns_.push_back(&buffer.cells);
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal
