// The dataset of exactly one file in a known format. The functions of io.h
// build on these, and also take folders and patterns.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ONE_FILE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ONE_FILE_H_

#include <string>

#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {

Dataset OneParquetFile(std::string path);
Dataset OneCsvFile(std::string path, CsvOptions options);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ONE_FILE_H_
