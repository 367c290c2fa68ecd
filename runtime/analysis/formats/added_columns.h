// Columns that a file does not hold itself: those that the names of its folders
// give, and nulls in place of missing ones.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ADDED_COLUMNS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ADDED_COLUMNS_H_

#include <optional>
#include <string>
#include <vector>

#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/formats/listing.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {

// What a folder named "key=value" says about all rows below it.
struct Partition {
  std::string key;
  // This is empty for null.
  std::optional<std::string> value;
};

// Returns those of the folders between a listed location and its file.
std::vector<Partition> PartitionsOf(const ListedFile& file);

// Returns `file` with a column for each partition, unless it has one of that
// name already.
Dataset WithAddedColumns(Dataset file, std::vector<Partition> partitions,
                         FileOptions options);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ADDED_COLUMNS_H_
