// Data for a fit, and a fitted transform over many rows. This is the part of
// the library that links Arrow.
//
//   auto fitted = Fit(Preprocess, {DataFile("train.csv")});
//   auto rows = TransformFile(*fitted, DataFile("test.csv"), "test.parquet");
//
// A column is read as the type that the function asks for. A value that does
// not convert exactly is an error that names its column and row.
//
// Dictionaries and extension types are read as what they hold, and a repeated
// field of an old Parquet file as a list. A field in a list of structs is a
// column of lists, such as "items.price". A column whose own name has the dot
// takes precedence. As text:
// - A number has an exponent only below 0.0001, as in 1.5e-05.
// - A time of day is 01:30:00, a date 2024-03-10, and a timestamp
//   2024-03-10T01:30:00.25. One with a zone is given in UTC, and ends in Z.
// - A UUID is 00112233-4455-6677-8899-aabbccddeeff.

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
  // "None" counts as one of them too.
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
//
// The separator and the header come from Excel's first line "sep=;" or from the
// first 100 rows, and the decimal mark from the first rows that show it, within
// 4 MiB. These rules apply:
// - A title is skipped if its lines fill one cell or at most half the header's,
//   begin with '#', or have an empty row below them. The header below it must
//   have no number for a name.
// - Digits may be grouped by the other mark, a space or an apostrophe, as in
//   1.234,5 and 12,34,567. If nothing shows the decimal mark, 1,234 is an
//   error. So is 1.234 in a file of semicolons, unless `separator` is set.
// - Any line ending, a separator at the end of each line, and spaces around
//   numbers and names need no option. If no name matches exactly, letter case
//   is ignored.
// - A cell that begins with a quote must end with it. Between tabs, quotes that
//   enclose what look like whole rows are an error, unless `quote` is set.
// - A cell of only spaces is null. In a column of text, "" and a marker in
//   quotes are text, unless every cell of both the header and the row is
//   quoted. Text keeps its spaces, except for one after each separator if the
//   header has that too.
// - A blank line is skipped, and so is a line of only separators, with a note.
//   In a file of one column, a blank line is a null.
// - The decimal mark within a list is always '.'.
// - A row has at most 64 MiB and 100,000 columns.
struct CsvOptions {
  static constexpr char kNoQuote = '\0';

  std::optional<char> separator;
  // A fitted transform takes the mark of its fit, unless the file's numbers can
  // only be read with the other.
  std::optional<char> decimal_mark;
  // A name that iconv knows, such as "windows-1252". The default gives way to
  // the byte-order mark of UTF-16 or UTF-32.
  std::string encoding = "UTF-8";
  // The number of lines above the header.
  std::optional<int> skip_rows;
  // Markers that you give apply to every column. If you give none, a fitted
  // transform takes those of its fit. If the files of a fit had different
  // markers, it warns and keeps none.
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
//
// Files come in the order of their paths, and a pipe is not read. A folder that
// matches a pattern is read whole, and a path that exists is never a pattern.
// In a URI, '?' starts the options and is no wildcard. Folder markers that end
// in "_$folder$" and empty "part-" files are skipped too, but a name with '='
// may start with '_'.
//
// In a pattern, folders give columns from the first wildcard on. In their names
// %XX is decoded, and __HIVE_DEFAULT_PARTITION__ is null. A file's own column
// of that name takes precedence.
//
// Parquet is read a page at a time, and its checksums are verified where it has
// them. Threads share a large row group if the wanted columns are floats,
// signed integers or text, and are not nested. Penstock shuts Arrow's S3
// support down at exit.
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
//
// A column with a code such as 02134, or with a whole number that neither int64
// nor float64 holds, is text. If at least four in five values of a column of
// text are numbers, a warning names the first that is not. A column with no
// values is a number, and has `blank` set. Columns that cannot be read, or have
// no name, are left out. For several files it gives the columns of all, with
// types that fit all.
absl::StatusOr<std::vector<Field>> ColumnsOf(const Dataset& dataset);

// Of float64, int64, bool, utf8, timestamp[us, UTC] and lists of them. A
// field's metadata has what is known of its Shape: "penstock.width",
// "penstock.min_id" and "penstock.max_id". Parquet keeps these, and ColumnsOf()
// reads them back. Text that is not UTF-8 is an error.
std::shared_ptr<arrow::Schema> OutputSchema(const FittedTransform& fitted);

struct OutputOptions {
  // Columns of the data that are copied before the outputs, with their own
  // types and values. A column of CSV is text. So is that of a folder's name,
  // and every value in CSV output. It is an error if two files store different
  // types, or two columns of the result have one name.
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
//
// A thread holds about 64 MiB of output at most, or one batch of 1,024 rows if
// that is more. The output never replaces its own input.
//
// Parquet is written with Snappy, but its integers with DELTA_BINARY_PACKED.
// With `pass` or `float32` it is encoded on one thread at a time. CSV is
// written in UTF-8 with '.' as the decimal mark, and CsvFile() reads it back to
// the same values. For that, the first cell of a row of nulls is NA, or a space
// if the column is text.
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
