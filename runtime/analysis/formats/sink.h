// Where transformed rows go. Threads encode side by side, and write in turn.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_SINK_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_SINK_H_

#include <cstddef>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/io/type_fwd.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

struct OutputTable;

// Consecutive rows, encoded in memory.
class Piece {
 public:
  virtual ~Piece() = default;

  virtual absl::Status Add(std::span<const Cells* const> columns) = 0;
  // Returns about how much memory the piece holds.
  virtual size_t bytes() const = 0;
  // Appends the piece to the file. Call it once, and for one piece at a time.
  virtual absl::Status Write() = 0;
};

// An output file of some format. It must outlive its pieces.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual absl::Status Begin() = 0;
  // Any number of threads may call this at once.
  virtual absl::StatusOr<std::unique_ptr<Piece>> NewPiece() = 0;
  virtual absl::Status End() = 0;
};

// These make the sink of each format. Their arguments must outlive it.
std::unique_ptr<Sink> CsvSink(std::span<const Field> fields, char separator,
                              arrow::io::OutputStream& file);
std::unique_ptr<Sink> ParquetSink(const FittedTransform& fitted,
                                  arrow::io::OutputStream& file);
// This is slower than ParquetSink(), and writes columns of any type.
std::unique_ptr<Sink> ArrowParquetSink(const OutputTable& table,
                                       arrow::io::OutputStream& file);

// Text may be any bytes on its way in, but every output format needs UTF-8.
absl::Status CheckText(std::span<const Field> fields,
                       std::span<const Cells* const> columns);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_SINK_H_
