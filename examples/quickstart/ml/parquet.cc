#include "penstock/examples/quickstart/ml/parquet.h"

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "arrow/array/builder_binary.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/io/file.h"
#include "arrow/result.h"
#include "arrow/table.h"
#include "parquet/arrow/writer.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/types.h"

namespace quickstart {
namespace {

namespace analysis = penstock::analysis;

arrow::Result<std::shared_ptr<arrow::Array>> ToArrow(
    const analysis::Array& column) {
  const bool is_text = column.type().kind == analysis::Kind::kText;
  arrow::StringBuilder texts;
  arrow::DoubleBuilder numbers;
  auto& builder = is_text ? static_cast<arrow::ArrayBuilder&>(texts) : numbers;
  for (size_t row = 0; row < column.rows(); ++row) {
    ARROW_RETURN_NOT_OK(column.IsNull(row) ? builder.AppendNull()
                        : is_text ? texts.Append(column.Text(row))
                                  : numbers.Append(column.numbers()[row]));
  }
  return builder.Finish();
}

arrow::Status Write(const analysis::Frame& frame, const std::string& path) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const analysis::Array& column : frame) {
    ARROW_ASSIGN_OR_RAISE(arrays.emplace_back(), ToArrow(column));
    fields.push_back(arrow::field(column.name(), arrays.back()->type()));
  }
  ARROW_ASSIGN_OR_RAISE(auto file, arrow::io::FileOutputStream::Open(path));
  ARROW_RETURN_NOT_OK(parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields), arrays),
      arrow::default_memory_pool(), file));
  return file->Close();
}

}  // namespace

absl::Status WriteParquet(const analysis::Frame& frame,
                          const std::string& path) {
  const arrow::Status status = Write(frame, path);
  if (status.ok()) return absl::OkStatus();
  return absl::UnknownError("cannot write " + path + ": " + status.message());
}

}  // namespace quickstart
