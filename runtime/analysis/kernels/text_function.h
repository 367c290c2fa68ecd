// Kernels that compute a value from one text.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TEXT_FUNCTION_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TEXT_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/itemwise.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

template <typename T, typename F>
void MapEachText(const F& function, const Cells& texts, Buffer& out) {
  out.text.Clear();
  T* values = out.Like<T>(texts);
  uint8_t* present = out.Present();
  bool has_nulls = false;
  for (size_t i = 0; i < texts.size; ++i) {
    std::optional<T> result;
    if (texts.Has(i))
      result = function(texts.values<std::string_view>()[i], out.text);
    values[i] = result.value_or(T{});
    present[i] = result.has_value();
    has_nulls |= !result;
  }
  if (!has_nulls) out.cells.present = nullptr;
}

// The results for the entries of a dictionary.
struct MappedDictionary {
  uint64_t source = 0;
  uint64_t id = 0;
  Buffer results;
};

template <typename T, typename F>
void MapCodedText(const F& function, const Cells& texts, Buffer& out) {
  auto& [source, id, results] = KeptState<MappedDictionary>(out);
  if (source != texts.dictionary_id) {
    source = texts.dictionary_id;
    id = NewDictionaryId();
    MapEachText<T>(function,
                   {texts.dictionary_size, texts.dictionary_size, texts.data},
                   results);
  }
  const size_t size = texts.size;
  const int32_t* codes = texts.codes;
  if constexpr (std::is_same_v<T, std::string_view>) {
    out.cells = texts;
    out.cells.data = results.cells.data;
    out.cells.dictionary_id = id;
  } else {
    const T* entries = results.cells.values<T>();
    T* values = out.Like<T>(texts);
    for (size_t i = 0; i < size; ++i) values[i] = entries[codes[i]];
  }
  if (const uint8_t* known = results.cells.present) {
    uint8_t* present = out.Present();
    for (size_t i = 0; i < size; ++i)
      present[i] = texts.Has(i) & known[codes[i]];
  }
}

// Applies `function(text, arena)` to each text. The function gives a cell of
// type T, or nothing for null. Any text that it gives is part of `text` or lies
// in `arena`. For coded text it runs once for each entry of the dictionary,
// used or not.
template <typename T, typename F>
absl::StatusOr<Kernel> TextKernel(const KernelCall& call, F function,
                                  Shape shape = {}) {
  if (!HasKinds(call, kKindOfCell<T>, {Kind::kText})) return BadCall();
  const auto run = [function = std::move(function)](OperandCells in,
                                                    Buffer& out) {
    in[0]->codes ? MapCodedText<T>(function, *in[0], out)
                 : MapEachText<T>(function, *in[0], out);
    return absl::OkStatus();
  };
  return OverItems(call, {run, shape});
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TEXT_FUNCTION_H_
