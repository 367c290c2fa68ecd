// Models as JSON files, which is how they pass between steps.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_STORAGE_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_STORAGE_H_

#include <string>

#include "absl/status/status.h"
#include "penstock/examples/quickstart/ml/softmax.h"

namespace quickstart {

absl::Status Save(const Softmax& model, const std::string& path);

// For files that Save wrote.
absl::Status Load(const std::string& path, Softmax& model);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_STORAGE_H_
