// Data for tests, and a fit and a transform over it.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TESTING_FRAMES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TESTING_FRAMES_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::testing {

// The inverse of ToString(): `rows` is such as `[1, nan, -inf, null]` or
// `[["a", "b"], null]`. Text has no escapes.
Array Parse(std::string name, Type type, std::string_view rows);

template <typename T>
Array Data(std::string name, std::string_view rows) {
  return Parse(std::move(name), internal::kTypeOf<T>, rows);
}

struct Layout {
  size_t chunk_rows = 3;
  size_t batch_rows = 2;
  // Whether text comes with a dictionary for each chunk.
  bool coded = false;
};

Dataset InMemory(Frame frame, Layout layout = {}, std::string name = "data");

absl::StatusOr<Frame> Apply(const FittedTransform& fitted, const Dataset& data);

// Fits on `training`, saves, loads and applies to `serving`. Gives a line
// "name: values" for each output, then one "warning: ..." for each warning; or
// "error: ...". It does so in several layouts, and says if they disagree.
std::string Transformed(const Function& function, const Frame& training,
                        const Frame& serving);
inline std::string Transformed(const Function& function, const Frame& data) {
  return Transformed(function, data, data);
}

// Works like Transformed(), but gives a line for each result that the function
// keeps, with the values of each of its arrays.
std::string Kept(const Function& function, const Frame& data);

}  // namespace penstock::analysis::testing

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TESTING_FRAMES_H_
