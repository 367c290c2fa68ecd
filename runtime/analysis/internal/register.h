// One value of a single row, as a Row and the kernels exchange it.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_INTERNAL_REGISTER_H_
#define PENSTOCK_RUNTIME_ANALYSIS_INTERNAL_REGISTER_H_

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace penstock::analysis::internal {

struct Register {
  // T is the type of a cell, as in Cells::data, and must be the one last put.
  template <typename T>
  T Get() const {
    if constexpr (std::is_same_v<T, double>) {
      return value.number;
    } else if constexpr (std::is_same_v<T, int64_t>) {
      return value.integer;
    } else if constexpr (std::is_same_v<T, uint8_t>) {
      return value.boolean;
    } else {
      return value.text;
    }
  }

  void Put(double x) {
    value.number = x;
    present = 1;
  }
  void Put(int64_t x) {
    value.integer = x;
    present = 1;
  }
  void Put(uint8_t x) {
    value.boolean = x;
    present = 1;
  }
  void Put(bool x) { Put(uint8_t{x}); }
  // The register only refers to the text.
  void Put(std::string_view x) {
    value = {.text = x};
    present = 1;
  }

  union Value {
    std::string_view text = "";
    double number;
    int64_t integer;
    uint8_t boolean;
  };

  // A null has some value that is safe to read.
  Value value;
  uint8_t present = 0;
  // For an input, whether it has been set for the coming row.
  bool set = false;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_INTERNAL_REGISTER_H_
