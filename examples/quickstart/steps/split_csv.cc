#include <iostream>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "examples/quickstart/steps/split_csv.body.h"
#include "penstock/examples/quickstart/ml/csv.h"
#include "penstock/examples/quickstart/ml/features.h"
#include "penstock/examples/quickstart/ml/storage.h"
#include "penstock/examples/quickstart/ml/table.h"

absl::Status RunSplitCsv(const SplitCsvArgs& in, SplitCsvResults& out) {
  const auto columns = quickstart::ReadCsv(in.csv.path);
  absl::StatusOr<quickstart::Table> table =
      columns.ok() ? quickstart::ToTable(*columns, in.label) : columns.status();
  if (!table.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(in.csv.uri, ": ", table.status().message()));
  }
  std::cout << "Rows with a label: " << table->rows.size() << " of "
            << columns->front().cells.size()
            << "\nFeatures: " << absl::StrJoin(table->features, ", ")
            << "\nClasses: " << absl::StrJoin(table->classes, ", ") << '\n';

  const quickstart::Split split = quickstart::SplitRows(*std::move(table));
  absl::Status status = quickstart::Save(split.train, out.train.path);
  status.Update(quickstart::Save(split.validation, out.validation.path));
  status.Update(quickstart::Save(split.test, out.test.path));
  return status;
}
