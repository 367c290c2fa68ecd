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

// Leads to a column: its index in the schema, and then its index in each struct
// on the way down.
using ColumnPath = std::vector<int>;

// Returns those columns of `schema` whose types Penstock can read. A field of a
// struct is a column with a dotted name, such as "address.city". In a list of
// structs, it is a column of lists.
std::vector<Field> FieldsOf(const arrow::Schema& schema);

// Returns the conventions of data that has `schema`.
Conventions ConventionsOf(const arrow::Schema& schema);

// Returns the path in `schema` of each of `wanted`. It fails if a column is
// missing, or has a type of which no value could convert to the wanted one.
absl::StatusOr<std::vector<ColumnPath>> Bind(const arrow::Schema& schema,
                                             std::span<const Field> wanted);

// What a dictionary or an extension type holds, or else `type` itself.
const arrow::DataType& Stored(const arrow::DataType& type);

// Whether `type`, once stripped of dictionaries and extensions, is a list.
bool IsList(const arrow::DataType& type);

bool IsUuid(const arrow::DataType& type);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_SCHEMA_H_
