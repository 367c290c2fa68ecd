#include <iostream>
#include <utility>

#include "absl/status/status.h"
#include "examples/quickstart/steps/split_csv.body.h"
#include "penstock/examples/quickstart/ml/parquet.h"
#include "penstock/examples/quickstart/ml/split.h"

absl::Status RunSplitCsv(const SplitCsvArgs& in, SplitCsvResults& out) {
  const auto split = quickstart::SplitCsv(in.csv.path, in.label);
  if (!split.ok()) return split.status();
  for (const auto& column : split->train) {
    std::cout << column.name() << ": " << ToString(column.type()) << '\n';
  }
  absl::Status status;
  for (auto [rows, file] : {std::pair(&split->train, &out.train),
                            std::pair(&split->validation, &out.validation),
                            std::pair(&split->test, &out.test)}) {
    std::cout << file->name << ": " << rows->front().rows() << " rows\n";
    status.Update(quickstart::WriteParquet(*rows, file->path));
    file->metadata.Set("format", "parquet");
  }
  return status;
}
