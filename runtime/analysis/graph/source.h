// Where rows come from.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_SOURCE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_SOURCE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/types.h"

namespace arrow {
class Schema;
}  // namespace arrow

namespace penstock::analysis::internal {

// Consecutive rows that one thread decodes, such as a row group. Where chunks
// and batches begin depends only on the data.
class Chunk {
 public:
  virtual ~Chunk() = default;

  // Called once, while other chunks are read. Each batch has from 1 to
  // kBatchRows rows. The first error of `consume` ends it and is returned.
  virtual absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) = 0;

  // Returns a chunk of the same rows and batches with only `columns`, which are
  // places among those of the scan. It returns null unless the columns are
  // stored apart, so that reading them apart costs nothing more.
  virtual std::unique_ptr<Chunk> Only(
      std::span<const size_t> /*columns*/) const {
    return nullptr;
  }
};

// One pass over a source's rows. It must outlive its chunks.
class Scan {
 public:
  virtual ~Scan() = default;

  // Returns the next chunk, or null after the last. Threads take turns to call
  // it, so it leaves what work it can to the chunk.
  virtual absl::StatusOr<std::unique_ptr<Chunk>> Next() = 0;
  // The number of rows in all, if it is known in advance.
  virtual std::optional<int64_t> rows() const { return std::nullopt; }
};

// Tells cheaply whether data has changed.
struct Stamp {
  std::string value;
  // False if the data could still change without changing `value`, as a file
  // can within the tick of the clock in which it was written.
  bool settled = false;
};

// The data behind a Dataset, such as a file. It is thread-safe. Its errors give
// the place and the cause, and callers add the dataset's name. The sources in
// formats/paths.cc, formats/added_columns.cc and times/day_order.cc wrap
// others, and must pass on every method.
class DataSource {
 public:
  virtual ~DataSource() = default;

  // Starts a scan whose batches have `columns`, in this order. There may be
  // none, and a name may come twice with different types.
  virtual absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const = 0;
  // Lists the columns that can be read, each with the type that suits it best.
  virtual absl::StatusOr<std::vector<Field>> Columns() const {
    return absl::UnimplementedError("it does not list its columns");
  }
  // Returns the types that the data stores, or null if it has none.
  virtual absl::StatusOr<std::shared_ptr<arrow::Schema>> StoredSchema() const {
    return nullptr;
  }
  // Tells how the data is read, for a fitted transform to keep.
  virtual absl::StatusOr<Conventions> TakeConventions() const {
    return Conventions{.typed = true};
  }

  // Returns the datasets that a path stands for at this moment, one for each
  // file. A source that is not made of others returns none.
  virtual absl::StatusOr<std::vector<Dataset>> Parts() const {
    return std::vector<Dataset>();
  }

  // A Digest() of the content and of all options that affect how it is read.
  virtual absl::StatusOr<std::string> Fingerprint() const = 0;
  // Equal settled stamps imply equal fingerprints.
  virtual absl::StatusOr<Stamp> TakeStamp() const { return Stamp{}; }
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_SOURCE_H_
