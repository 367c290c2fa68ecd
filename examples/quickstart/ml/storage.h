// Tables and models as JSON files, which is how they pass between steps.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_STORAGE_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_STORAGE_H_

#include <string>

#include "absl/status/status.h"
#include "penstock/examples/quickstart/ml/softmax.h"
#include "penstock/examples/quickstart/ml/table.h"

namespace quickstart {

absl::Status Save(const Table& table, const std::string& path);
absl::Status Save(const Softmax& model, const std::string& path);

// For files that Save wrote.
absl::Status Load(const std::string& path, Table& table);
absl::Status Load(const std::string& path, Softmax& model);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_STORAGE_H_
