// save_copier TABLE FITTED: saves a transform that copies each column of TABLE.

#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace {

absl::Status SaveCopier(const std::string& table, const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto fields, ColumnsOf(DataFile(table)));
  const auto copy = [&](Inputs& /*in*/, Outputs& out) {
    for (const Field& field : fields)
      out.Add(field.name,
              Column<double>(internal::MakeInput(field.name, field.type)));
  };
  PENSTOCK_ASSIGN_OR_RETURN(const FittedTransform fitted, Fit(copy, {}));
  return fitted.Save(path);
}

}  // namespace
}  // namespace penstock::analysis

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const absl::Status status = penstock::analysis::SaveCopier(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
