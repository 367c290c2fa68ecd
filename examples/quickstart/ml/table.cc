#include "penstock/examples/quickstart/ml/table.h"

#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/read_frame.h"

namespace quickstart {

absl::Status Load(const std::string& fitted_path, const std::string& path,
                  Table& table) {
  namespace analysis = penstock::analysis;
  const auto fitted = analysis::FittedTransform::Load(fitted_path);
  if (!fitted.ok()) return fitted.status();
  const analysis::Frame* classes = fitted->Kept("classes");
  if (!classes)
    return absl::InvalidArgumentError(fitted_path + " has no classes");
  const auto frame =
      analysis::ReadFrame(analysis::ParquetFile(path), fitted->outputs());
  if (!frame.ok()) return frame.status();

  table = {};
  for (size_t i = 0; i < classes->front().rows(); ++i)
    table.classes.emplace_back(classes->front().Text(i));
  for (const auto label : frame->front().integers()) {
    if (label < 0 || std::cmp_greater_equal(label, table.classes.size())) {
      return absl::InvalidArgumentError(path +
                                        " has a class that training lacks");
    }
    table.rows.push_back({.label = static_cast<size_t>(label)});
  }
  for (const analysis::Array& column : std::span(*frame).subspan(1)) {
    table.features.push_back(column.name());
    for (size_t row = 0; row < column.rows(); ++row) {
      for (size_t i = column.Begin(row); i < column.End(row); ++i) {
        table.rows[row].values.push_back(column.numbers()[i]);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace quickstart
