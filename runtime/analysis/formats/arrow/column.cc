#include "penstock/runtime/analysis/formats/arrow/column.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/array_base.h"
#include "arrow/array/data.h"
#include "arrow/extension_type.h"
#include "arrow/record_batch.h"
#include "arrow/type.h"
#include "arrow/type_traits.h"
#include "arrow/util/binary_view_util.h"
#include "arrow/util/bit_util.h"
#include "arrow/util/decimal.h"
#include "arrow/util/float16.h"
#include "penstock/runtime/analysis/formats/arrow/schema.h"
#include "penstock/runtime/analysis/formats/arrow/stored.h"
#include "penstock/runtime/analysis/formats/arrow/value_text.h"
#include "penstock/runtime/analysis/formats/number_text.h"
#include "penstock/runtime/analysis/formats/time_cells.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using arrow::ArrayData;
using Id = arrow::Type;

constexpr int64_t kNull = -1;

// Returns the array's type without any extension types around it.
const arrow::DataType& Layout(const ArrayData& array) {
  const arrow::DataType* type = array.type.get();
  while (type->id() == Id::EXTENSION)
    type = static_cast<const arrow::ExtensionType*>(type)->storage_type().get();
  return *type;
}

// Calls `use` with a zero of the C++ type.
template <typename Use>
auto WithInteger(Id::type id, Use use) {
  switch (id) {
    case Id::INT8:
      return use(int8_t{});
    case Id::UINT8:
      return use(uint8_t{});
    case Id::INT16:
      return use(int16_t{});
    case Id::UINT16:
      return use(uint16_t{});
    case Id::INT32:
      return use(int32_t{});
    case Id::UINT32:
      return use(uint32_t{});
    case Id::UINT64:
      return use(uint64_t{});
    default:
      return use(int64_t{});
  }
}

template <typename Offset>
std::pair<int64_t, int64_t> Between(const ArrayData& array, int64_t index) {
  const auto* offsets = array.GetValues<Offset>(1);
  return {offsets[index], offsets[index + 1] - offsets[index]};
}

// The start and the length of a list or a text.
std::pair<int64_t, int64_t> Extent(const ArrayData& array,
                                   const arrow::DataType& type, int64_t index) {
  switch (type.id()) {
    case Id::LARGE_LIST:
    case Id::LARGE_STRING:
    case Id::LARGE_BINARY:
      return Between<int64_t>(array, index);
    case Id::LIST_VIEW:
      return {array.GetValues<int32_t>(1)[index],
              array.GetValues<int32_t>(2)[index]};
    case Id::LARGE_LIST_VIEW:
      return {array.GetValues<int64_t>(1)[index],
              array.GetValues<int64_t>(2)[index]};
    case Id::FIXED_SIZE_LIST: {
      const int64_t width =
          static_cast<const arrow::FixedSizeListType&>(type).list_size();
      return {(array.offset + index) * width, width};
    }
    default:
      return Between<int32_t>(array, index);
  }
}

std::string_view TextAt(const ArrayData& array, const arrow::DataType& type,
                        int64_t index) {
  if (arrow::is_binary_view_like(type.id())) {
    return arrow::util::FromBinaryView(
        array.GetValues<arrow::BinaryViewType::c_type>(1)[index],
        array.buffers.data() + 2);
  }
  if (arrow::is_fixed_size_binary(type.id())) {
    const size_t width = type.byte_width();
    return {array.GetValues<char>(1, 0) + (array.offset + index) * width,
            width};
  }
  const auto [start, length] = Extent(array, type, index);
  return {array.GetValues<char>(2, 0) + start, static_cast<size_t>(length)};
}

// Returns the text of a time or a UUID.
std::string SpelledAt(const ArrayData& array, const arrow::DataType& type,
                      int64_t index) {
  if (!IsTime(type)) return UuidText(TextAt(array, type, index));
  return TimeText(type, type.bit_width() == 32
                            ? array.GetValues<int32_t>(1)[index]
                            : array.GetValues<int64_t>(1)[index]);
}

// Returns the array's bitmap of present values, or null if all are present.
const uint8_t* Validity(const ArrayData& array) {
  return array.MayHaveNulls() ? array.buffers[0]->data() : nullptr;
}

}  // namespace

absl::Status RowError(const Field& field, int64_t rows_before,
                      const Misfit& misfit) {
  return absl::InvalidArgumentError(
      absl::StrCat("row ", rows_before + misfit.index + 1, ", column ",
                   Quoted(field.name), ": ", misfit.why));
}

void ArrowColumn::DropNulls(const ArrayData& array) {
  if (Layout(array).id() == Id::NA) {
    std::ranges::fill(picks_, kNull);
  } else if (const uint8_t* bits = Validity(array)) {
    for (int64_t& pick : picks_) {
      if (pick != kNull && !arrow::bit_util::GetBit(bits, array.offset + pick))
        pick = kNull;
    }
  }
}

// Moves the picks into an array's dictionary, and returns that.
const ArrayData& ArrowColumn::Unwrap(const ArrayData& array) {
  DropNulls(array);
  const auto& type = static_cast<const arrow::DictionaryType&>(Layout(array));
  WithInteger(type.index_type()->id(), [&]<typename T>(T) {
    const T* indices = array.GetValues<T>(1);
    for (int64_t& pick : picks_) {
      if (pick != kNull) pick = static_cast<int64_t>(indices[pick]);
    }
  });
  return *array.dictionary;
}

// Moves the picks from lists to their items, and returns those.
const ArrayData& ArrowColumn::EnterLists(const ArrayData& lists) {
  DropNulls(lists);
  const arrow::DataType& type = Layout(lists);
  auto* offsets = stored_.offsets.Get<uint32_t>(form_.rows + 1);
  auto* present = stored_.list_present.Get<uint8_t>(form_.rows);
  items_.clear();
  offsets[0] = 0;
  for (size_t row = 0; row < form_.rows; ++row) {
    present[row] = picks_[row] != kNull;
    if (present[row]) {
      const auto [start, length] = Extent(lists, type, picks_[row]);
      for (int64_t i = 0; i < length; ++i) items_.push_back(start + i);
    }
    offsets[row + 1] = items_.size();
  }
  picks_.swap(items_);
  form_.size = picks_.size();
  form_.offsets = offsets;
  form_.list_present = present;
  return type.id() == Id::NA ? lists : *lists.child_data[0];
}

// Moves the picks down through structs until a list or the values come, and
// returns that array. It removes from `members` those that it has taken.
const ArrayData& ArrowColumn::EnterStructs(const ArrayData& array,
                                           std::span<const int>& members) {
  if (members.empty() || IsList(*array.type)) return array;
  if (Layout(array).id() == Id::DICTIONARY)
    return EnterStructs(Unwrap(array), members);
  DropNulls(array);
  for (int64_t& pick : picks_) {
    if (pick != kNull) pick += array.offset;
  }
  const ArrayData& member = *array.child_data[members.front()];
  members = members.subspan(1);
  return EnterStructs(member, members);
}

void ArrowColumn::Flag() {
  if (std::ranges::find(picks_, kNull) == picks_.end()) return;
  auto* present = stored_.present.Get<uint8_t>(form_.size);
  std::ranges::transform(picks_, present,
                         [](int64_t pick) { return pick != kNull; });
  form_.present = present;
}

// Gives text as codes, unless the dictionary is too large for that to pay.
bool ArrowColumn::ReadCodes(const ArrayData& array) {
  const ArrayData& dictionary = *array.dictionary;
  const arrow::DataType& type = Layout(dictionary);
  if (wanted_.kind != Kind::kText || !arrow::is_base_binary_like(type.id()) ||
      dictionary.length == 0 ||
      dictionary.length > std::min<int64_t>(array.length, 1 << 16)) {
    return false;
  }
  if (dictionary_ != array.dictionary) {
    dictionary_ = array.dictionary;
    dictionary_id_ = NewDictionaryId();
    entries_.clear();
    for (int64_t i = 0; i < dictionary.length; ++i)
      entries_.push_back(TextAt(dictionary, type, i));
  }
  DropNulls(Unwrap(array));
  Flag();
  Cells& cells = result_.cells =
      Gather<int32_t>([](int64_t pick) { return static_cast<int32_t>(pick); });
  cells.codes = cells.values<int32_t>();
  cells.data = entries_.data();
  cells.dictionary_size = entries_.size();
  cells.dictionary_id = dictionary_id_;
  return true;
}

template <typename T, typename Get>
const Cells& ArrowColumn::Gather(Get get) {
  std::ranges::transform(picks_, stored_.Like<T>(form_), [&](int64_t pick) {
    return pick == kNull ? T{} : get(pick);
  });
  return stored_.cells;
}

template <typename T, typename Wide>
std::optional<Misfit> ArrowColumn::ReadNumbers(const ArrayData& array) {
  const T* values = array.GetValues<T>(1);
  const Cells& cells =
      Gather<Wide>([&](int64_t pick) { return Wide{values[pick]}; });
  return CastNumbers<Wide>(cells, wanted_.kind, version_, result_);
}

// Decimals are converted through text, so that they give what they would in a
// CSV file.
template <typename Decimal>
std::optional<Misfit> ArrowColumn::ReadDecimals(const ArrayData& array) {
  const auto& type = static_cast<const arrow::DecimalType&>(Layout(array));
  stored_.text.Clear();
  const Cells& cells = Gather<std::string_view>([&](int64_t pick) {
    const Decimal value(
        reinterpret_cast<const uint8_t*>(TextAt(array, type, pick).data()));
    if (times_ || (wanted_.kind == Kind::kText && version_ > 1))
      return stored_.text.Copy(
          DecimalText(value.ToIntegerString(), type.scale()));
    // Zero would come out as "0E-10".
    return stored_.text.Copy(value == Decimal() ? "0"
                                                : value.ToString(type.scale()));
  });
  return CastText(cells, wanted_.kind, '.', result_);
}

std::optional<Misfit> ArrowColumn::ReadValues(const ArrayData& array) {
  const arrow::DataType& type = Layout(array);
  if (type.id() == Id::DICTIONARY)
    return ReadCodes(array) ? std::nullopt : ReadValues(Unwrap(array));
  DropNulls(array);
  Flag();
  if (arrow::is_integer(type.id())) {
    return WithInteger(type.id(), [&]<typename T>(T) {
      return ReadNumbers<
          T, std::conditional_t<std::is_same_v<T, uint64_t>, T, int64_t>>(
          array);
    });
  }
  // A transform of version 1 was fitted on the bare bytes of UUIDs.
  if (IsTime(type) || (IsUuid(*array.type) && version_ > 1)) {
    stored_.text.Clear();
    return CastText(Gather<std::string_view>([&](int64_t pick) {
                      return stored_.text.Copy(SpelledAt(array, type, pick));
                    }),
                    wanted_.kind, '.', result_);
  }
  switch (type.id()) {
    case Id::DOUBLE:
      return ReadNumbers<double>(array);
    case Id::FLOAT:
      return ReadNumbers<float>(array);
    case Id::HALF_FLOAT:
      return CastNumbers<float>(Gather<float>([&](int64_t pick) {
                                  return arrow::util::Float16::FromBits(
                                             array.GetValues<uint16_t>(1)[pick])
                                      .ToFloat();
                                }),
                                wanted_.kind, version_, result_);
    case Id::DECIMAL32:
      return ReadDecimals<arrow::Decimal32>(array);
    case Id::DECIMAL64:
      return ReadDecimals<arrow::Decimal64>(array);
    case Id::DECIMAL128:
      return ReadDecimals<arrow::Decimal128>(array);
    case Id::DECIMAL256:
      return ReadDecimals<arrow::Decimal256>(array);
    case Id::BOOL:
      CastBooleans(Gather<uint8_t>([&](int64_t pick) -> uint8_t {
                     return arrow::bit_util::GetBit(
                         array.GetValues<uint8_t>(1, 0), array.offset + pick);
                   }),
                   wanted_.kind, result_);
      return std::nullopt;
    default:
      return CastText(Gather<std::string_view>([&](int64_t pick) {
                        return TextAt(array, type, pick);
                      }),
                      wanted_.kind, '.', result_);
  }
}

std::optional<Misfit> ArrowColumn::ReadTimes(const ArrayData& array) {
  const arrow::DataType& type = Layout(array);
  if (type.id() == Id::DICTIONARY) return ReadTimes(Unwrap(array));
  if (!IsDated(type)) {
    if (auto misfit = ReadValues(array)) return misfit;
    return CastToTimes(result_.cells, *times_, time_result_);
  }
  DropNulls(array);
  Flag();
  const std::string_view zone = ForeignZoneOf(type);
  const bool narrow = type.id() == Id::DATE32;
  const auto read = [&](size_t i) {
    const int64_t value = narrow ? array.GetValues<int32_t>(1)[picks_[i]]
                                 : array.GetValues<int64_t>(1)[picks_[i]];
    return times_->FromStored(WrittenTimeOf(type, value), zone);
  };
  return FillTimes(form_, read, time_result_);
}

std::optional<Misfit> ArrowColumn::Read(const ArrayData& array,
                                        std::span<const int> members,
                                        int64_t first, size_t rows) {
  form_ = {rows, rows};
  picks_.resize(rows);
  std::iota(picks_.begin(), picks_.end(), first);
  const ArrayData& column = EnterStructs(array, members);
  if (!wanted_.list) return times_ ? ReadTimes(column) : ReadValues(column);
  const ArrayData* lists = &column;
  while (Layout(*lists).id() == Id::DICTIONARY) lists = &Unwrap(*lists);
  const ArrayData& items = EnterStructs(EnterLists(*lists), members);
  if (form_.size > std::numeric_limits<uint32_t>::max())
    return Misfit{0, "the lists from here on have too many items"};
  return InRow(form_, times_ ? ReadTimes(items) : ReadValues(items));
}

BatchReader::BatchReader(std::span<const Field> fields,
                         std::span<const ColumnPath> places)
    : fields_(fields), places_(places) {
  for (const Field& field : fields) columns_.emplace_back(field);
}

absl::Status BatchReader::Read(
    const arrow::RecordBatch& batch, int64_t rows_before,
    absl::FunctionRef<absl::Status(const Batch&)> consume) {
  std::vector<Cells> cells(columns_.size());
  arrow::ArrayVector stored(columns_.size());
  for (int64_t first = 0; first < batch.num_rows(); first += kBatchRows) {
    const size_t rows = std::min<size_t>(kBatchRows, batch.num_rows() - first);
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::span<const int> path = places_[i];
      if (fields_[i].internal_as_stored) {
        stored[i] = batch.column(path.front())->Slice(first, kBatchRows);
        cells[i] = StoredCells(stored[i], rows);
        continue;
      }
      if (const auto misfit = columns_[i].Read(
              *batch.column_data()[path.front()], path.subspan(1), first, rows))
        return RowError(fields_[i], rows_before + first, *misfit);
      cells[i] = columns_[i].cells();
    }
    PENSTOCK_RETURN_IF_ERROR(consume({rows, cells}));
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal
