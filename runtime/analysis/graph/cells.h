// A batch of rows, as kernels and accumulators see it.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_CELLS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_CELLS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The most rows in a batch: the columns between kernels stay in the CPU's
// cache.
inline constexpr size_t kBatchRows = 1024;

// A view of one column of a batch.
struct Cells {
  size_t rows = 0;
  // The number of values, which differs from `rows` only for lists.
  size_t size = 0;
  // The values, as an array of double, int64_t, uint8_t (0 or 1) or
  // std::string_view. Times are int64_t. A null has some value that is safe to
  // read.
  const void* data = nullptr;
  // A flag for each value, which is 0 for a null and 1 otherwise. The pointer
  // is null if no value is.
  const uint8_t* present = nullptr;

  // Only for lists. Row r has the values from offsets[r] to offsets[r + 1],
  // and offsets[0] is 0. A null row has none.
  const uint32_t* offsets = nullptr;
  // The same kind of flags for whole lists, one for each row.
  const uint8_t* list_present = nullptr;

  // Text may be coded: then `data` is a dictionary of `dictionary_size`
  // entries, maybe with repeats, and this has an index into it for each value,
  // also for a null. Batches with the same `dictionary_id` have the same
  // dictionary, at the same address; it lives at least as long as the batch.
  const int32_t* codes = nullptr;
  size_t dictionary_size = 0;
  uint64_t dictionary_id = 0;

  template <typename T>
  const T* values() const {
    return static_cast<const T*>(data);
  }
  std::string_view Text(size_t index) const {
    return values<std::string_view>()[codes ? codes[index] : index];
  }
  bool Has(size_t index) const { return !present || present[index]; }
  bool HasRow(size_t row) const {
    return offsets ? !list_present || list_present[row] : Has(row);
  }
  size_t Begin(size_t row) const { return offsets ? offsets[row] : row; }
  size_t End(size_t row) const { return offsets ? offsets[row + 1] : row + 1; }
};

// Returns a value for Cells::dictionary_id. It is never 0, and never the same
// twice.
uint64_t NewDictionaryId();

// Memory that is reused from batch to batch.
class Block {
 public:
  // Room for `count` values. It keeps the content only if it need not grow.
  template <typename T>
  T* Get(size_t count) {
    if (count * sizeof(T) >= capacity_) Grow(count * sizeof(T));
    return reinterpret_cast<T*>(bytes_.get());
  }

 private:
  void Grow(size_t bytes);

  std::unique_ptr<std::byte[]> bytes_;
  size_t capacity_ = 0;
};

// Room for text that stays in place until Clear().
class TextArena {
 public:
  char* Allocate(size_t bytes);
  std::string_view Copy(std::string_view text);
  void Clear();

 private:
  std::vector<std::vector<char>> pages_;
  size_t page_ = 0;
  size_t used_ = 0;
};

// Where one thread keeps a column. `cells` may point into the rest, or into
// the inputs of the kernel that fills it.
struct Buffer {
  // Makes `cells` a column with the rows, lists and nulls of `model`, and
  // returns its values, to be filled in.
  template <typename T>
  T* Like(const Cells& model) {
    T* values = data.Get<T>(model.size);
    cells = {model.rows,    model.size,    values,
             model.present, model.offsets, model.list_present};
    return values;
  }
  // Works like Like(), for a column of `rows` single values with no nulls.
  template <typename T>
  T* Values(size_t rows) {
    return Like<T>({rows, rows});
  }
  // Gives `cells` flags of its own, to be filled in.
  uint8_t* Present() {
    uint8_t* flags = present.Get<uint8_t>(cells.size);
    cells.present = flags;
    return flags;
  }

  Cells cells;
  Block data;
  Block present;
  Block offsets;
  Block list_present;
  TextArena text;
  // Whatever else a kernel wants to keep between batches.
  std::shared_ptr<void> state;
};

struct Batch {
  size_t rows = 0;
  std::span<const Cells> columns;
  // Whether the reader has turned null markers into nulls, as that of CSV does.
  bool markers_applied = false;
};

// Fills `out` with rows of `array`: `rows` of them from `first`, at steps of
// `stride` (0 repeats a row). Text stays in `array`.
void View(const Array& array, size_t first, size_t rows, size_t stride,
          Buffer& out);

// Copies the rows of `cells` to the end of `array`, which has the same type.
void Append(const Cells& cells, Array& array);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_CELLS_H_
