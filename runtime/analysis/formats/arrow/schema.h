// Matches Arrow's column types with Penstock's.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_SCHEMA_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_SCHEMA_H_

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "arrow/type_fwd.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Returns those columns of `schema` whose types Penstock can read.
std::vector<Field> FieldsOf(const arrow::Schema& schema);

// Returns the conventions of data that has `schema`.
Conventions ConventionsOf(const arrow::Schema& schema);

// Returns the index in `schema` of each of `wanted`. It fails if a column is
// missing, or has a type of which no value could convert to the wanted one.
absl::StatusOr<std::vector<size_t>> Bind(const arrow::Schema& schema,
                                         std::span<const Field> wanted);

// What a dictionary or an extension type holds, or else `type` itself.
const arrow::DataType& Stored(const arrow::DataType& type);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_SCHEMA_H_
