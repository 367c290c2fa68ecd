// The inputs that say what a task takes of a transform, and how it writes that.

#ifndef PENSTOCK_COMPONENTS_ANALYSIS_STEPS_APPLYING_H_
#define PENSTOCK_COMPONENTS_ANALYSIS_STEPS_APPLYING_H_

#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {

template <typename Args>
Selection SelectionOf(const Args& in) {
  return {.only = in.only,
          .without = in.without,
          .part = in.part,
          .all_rows = in.all_rows};
}

template <typename Args>
TransformOptions TransformOptionsOf(const Args& in, FileFormat format) {
  return {.format = format, .pass = in.pass, .float32 = in.float32};
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_COMPONENTS_ANALYSIS_STEPS_APPLYING_H_
