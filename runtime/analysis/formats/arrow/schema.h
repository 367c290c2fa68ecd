// Arrow's types as Penstock's.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_SCHEMA_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_SCHEMA_H_

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "arrow/type_fwd.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The fields of a type that can be read.
std::vector<Field> FieldsOf(const arrow::Schema& schema);

// The place of each of `wanted`. Fails if no value of one could convert.
absl::StatusOr<std::vector<size_t>> Bind(const arrow::Schema& schema,
                                         std::span<const Field> wanted);

// What a dictionary or an extension type holds, or else `type` itself.
const arrow::DataType& Stored(const arrow::DataType& type);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_SCHEMA_H_
