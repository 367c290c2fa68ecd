// Data for a fit, and a fitted transform over many rows. This is the part of
// the library that links Arrow.
//
//   auto fitted = Fit(Preprocess, {DataFile("train.csv")});
//   auto rows = TransformFile(*fitted, DataFile("test.csv"), "test.parquet");
//
// A column is read as the type that the function asks for. A value that does
// not convert exactly is an error that names its column and row.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_IO_H_
#define PENSTOCK_RUNTIME_ANALYSIS_IO_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/types.h"

namespace arrow {
class RecordBatch;
class RecordBatchReader;
class Schema;
class Table;
}  // namespace arrow

namespace penstock::analysis {

// The cells that mean null, besides an empty one. It is a vector that also
// knows whether it was left at its default.
class NullMarkers : public std::vector<std::string> {
 public:
  NullMarkers() = default;
  NullMarkers(std::initializer_list<std::string> markers) : vector(markers) {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  NullMarkers(std::vector<std::string> markers) : vector(std::move(markers)) {}

  // The usual markers, which do not apply to a column that is read as text.
  static NullMarkers Default() {
    NullMarkers markers = {"NA", "N/A", "n/a", "#N/A", "null", "NULL"};
    markers.from_default_ = true;
    return markers;
  }
  bool IsDefault() const { return from_default_ && *this == Default(); }

 private:
  bool from_default_ = false;
};

// An unset separator, decimal mark or number of rows to skip is worked out from
// the start of the file. If several readings fit, that is an error.
struct CsvOptions {
  static constexpr char kNoQuote = '\0';

  std::optional<char> separator;
  std::optional<char> decimal_mark;
  // A name that iconv knows, such as "windows-1252". The default gives way to
  // the byte-order mark of UTF-16 or UTF-32.
  std::string encoding = "UTF-8";
  // The number of lines above the header.
  std::optional<int> skip_rows;
  // Markers that you give apply to every column. If you give none, a fitted
  // transform takes those of its fit.
  NullMarkers nulls = NullMarkers::Default();
  // What may enclose a cell: '"' by default, or kNoQuote if quotes are text.
  std::optional<char> quote;
  // What makes the next character text, such as a backslash.
  std::optional<char> escape;
  // Gets each note and warning about the file once, as a line of text. By
  // default they go to standard error. It is called on any thread, one call at
  // a time for each dataset.
  std::function<void(const std::string& line)> report;
};

struct FileOptions {
  // Whether a column that a file lacks is null in its rows, and not an error.
  bool missing_as_null = false;
};

// A path may be a URI of one of Arrow's file systems. It names a file, a folder
// or a pattern such as "logs/*/part-*.parquet", which is listed anew whenever
// it is needed. A fit caches each file by itself. Folders named "key=value"
// below the path give columns, and names that start with '.' or '_' are
// skipped.
Dataset ParquetFile(std::string path, FileOptions files = {});
// Its first row names the columns, and a list is a cell of JSON. A file that
// ends in ".gz", ".bz2" or ".zst" is decompressed.
Dataset CsvFile(std::string path, CsvOptions options = {},
                FileOptions files = {});
// A file is Parquet if it begins as Parquet does or its name ends in ".parquet"
// or ".pq", and otherwise CSV.
Dataset DataFile(std::string path, CsvOptions options = {},
                 FileOptions files = {});

// These share the data, which must not change. `name` is for messages.
Dataset ArrowData(const arrow::Table& table, std::string name = "table");
Dataset ArrowData(std::vector<std::shared_ptr<arrow::RecordBatch>> batches,
                  std::string name = "batches");

// The columns that a function can read, for one that adapts to any table. It
// reads all of a CSV file, and gives each column the first type that fits all
// its cells and loses nothing: integer, number, Boolean, a list, text. Text
// that spells times stays text, and has `holds_times` set.
absl::StatusOr<std::vector<Field>> ColumnsOf(const Dataset& dataset);

// Of float64, int64, bool, utf8, timestamp[us, UTC] and lists of them. A
// field's metadata has what is known of its Shape: "penstock.width",
// "penstock.min_id" and "penstock.max_id".
std::shared_ptr<arrow::Schema> OutputSchema(const FittedTransform& fitted);

struct OutputOptions {
  // Columns of the data that are copied before the outputs, with their own
  // types and values. A column of CSV is text.
  std::vector<std::string> pass;
  // Whether the outputs become the float32 columns that floats.h describes. A
  // missing value is null.
  bool float32 = false;
};

// These work on the calling thread, and give one batch for each batch, without
// the rows that the transform drops.
absl::StatusOr<std::shared_ptr<arrow::RecordBatch>> Transform(
    const FittedTransform& fitted, const arrow::RecordBatch& batch,
    const OutputOptions& options = {});
std::shared_ptr<arrow::RecordBatchReader> Transform(
    FittedTransform fitted, std::shared_ptr<arrow::RecordBatchReader> batches,
    const OutputOptions& options = {});

// Returns the floats of one row after another, as floats.h describes them. A
// row that the transform drops has none.
absl::StatusOr<std::vector<float>> TransformToFloats(
    const FittedTransform& fitted, const arrow::RecordBatch& batch);

enum class FileFormat { kCsv, kTsv, kParquet };

struct TransformOptions {
  // By default the output's name must tell: ".csv", ".tsv", ".parquet", ".pq".
  std::optional<FileFormat> format;
  // 0 uses all cores. The result does not depend on it.
  int threads = 0;
  // Called on any of the threads, one call at a time. It counts the rows read.
  std::function<void(int64_t rows, std::optional<int64_t> total_rows)> progress;
  // A request ends the work with a Cancelled error.
  std::stop_token stop;
  // These mean what they do in OutputOptions.
  std::vector<std::string> pass;
  bool float32 = false;
};

// Writes a row for each row of `input` that is not dropped, in order, and
// returns their number. An old file is replaced whole or not at all. Memory
// does not grow with the rows.
absl::StatusOr<int64_t> TransformFile(const FittedTransform& fitted,
                                      const Dataset& input,
                                      const std::string& output,
                                      const TransformOptions& options = {});

inline constexpr char kPartPlaceholder[] = "{part}";
// Returns `pattern` with the name of a part in place of each "{part}".
std::string PathOfPart(const std::string& pattern, const std::string& part);

// Writes each of fitted.parts() to its PathOfPart(), with one scan for each,
// and returns their numbers of rows.
absl::StatusOr<std::vector<int64_t>> TransformParts(
    const FittedTransform& fitted, const Dataset& input,
    const std::string& pattern, const TransformOptions& options = {});

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_IO_H_
