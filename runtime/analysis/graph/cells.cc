#include "penstock/runtime/analysis/graph/cells.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace penstock::analysis::internal {

uint64_t NewDictionaryId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

void Block::Grow(size_t bytes) {
  capacity_ = std::max(bytes + 16, 2 * capacity_);
  bytes_ = std::make_unique_for_overwrite<std::byte[]>(capacity_);
}

char* TextArena::Allocate(size_t bytes) {
  while (page_ < pages_.size() && used_ + bytes > pages_[page_].size()) {
    ++page_;
    used_ = 0;
  }
  if (page_ == pages_.size()) {
    pages_.emplace_back(
        std::max(bytes, size_t{256} << std::min<size_t>(page_, 12)));
  }
  used_ += bytes;
  return pages_[page_].data() + used_ - bytes;
}

std::string_view TextArena::Copy(std::string_view text) {
  char* place = Allocate(text.size());
  return {place, text.copy(place, text.size())};
}

void TextArena::Clear() { page_ = used_ = 0; }

void View(const Array& array, size_t first, size_t rows, size_t stride,
          Buffer& out) {
  Cells form = {rows, rows};
  if (array.type().list) {
    auto* offsets = out.offsets.Get<uint32_t>(rows + 1);
    auto* present = out.list_present.Get<uint8_t>(rows);
    offsets[0] = 0;
    for (size_t i = 0, row = first; i < rows; ++i, row += stride) {
      offsets[i + 1] = offsets[i] + array.End(row) - array.Begin(row);
      present[i] = !array.IsNullRow(row);
    }
    form = {.rows = rows,
            .size = offsets[rows],
            .offsets = offsets,
            .list_present = present};
  }
  const auto fill = [&]<typename T>(T* values, auto get) {
    uint8_t* present = out.Present();
    size_t count = 0;
    for (size_t i = 0, row = first; i < rows; ++i, row += stride) {
      for (size_t index = array.Begin(row); index < array.End(row);
           ++index, ++count) {
        values[count] = get(index);
        present[count] = !array.IsNull(index);
      }
    }
    if (std::find(present, present + count, 0) == present + count)
      out.cells.present = nullptr;
  };
  const auto integer = [&](size_t i) { return array.integers()[i]; };
  switch (array.type().kind) {
    case Kind::kNumber:
      return fill(out.Like<double>(form),
                  [&](size_t i) { return array.numbers()[i]; });
    case Kind::kInteger:
    case Kind::kTime:
      return fill(out.Like<int64_t>(form), integer);
    case Kind::kBoolean:
      return fill(out.Like<uint8_t>(form), integer);
    case Kind::kText:
      return fill(out.Like<std::string_view>(form),
                  [&](size_t i) { return array.Text(i); });
  }
}

void Append(const Cells& cells, Array& array) {
  const Type type = array.type();
  for (size_t row = 0; row < cells.rows; ++row) {
    for (size_t i = cells.Begin(row); i < cells.End(row); ++i) {
      if (!cells.Has(i)) {
        array.AddNull();
      } else if (type.kind == Kind::kNumber) {
        array.AddNumber(cells.values<double>()[i]);
      } else if (type.kind == Kind::kText) {
        array.AddText(cells.Text(i));
      } else {
        array.AddInteger(type.kind == Kind::kBoolean
                             ? cells.values<uint8_t>()[i]
                             : cells.values<int64_t>()[i]);
      }
    }
    if (type.list) cells.HasRow(row) ? array.EndList() : array.AddNullList();
  }
}

}  // namespace penstock::analysis::internal
