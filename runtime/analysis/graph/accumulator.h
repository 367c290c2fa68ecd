// The two halves of an analyzer: reducing rows, and extracting a result.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_ACCUMULATOR_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_ACCUMULATOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"

namespace penstock::analysis::internal {

// A partial result. Each chunk of a dataset (about 100,000 rows) is added to a
// new one, on any thread. These are merged in order into the first, and then
// the datasets' likewise. Only one thread uses it at a time.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Is called before a chunk's first batch, with the number of chunks that come
  // before it in its dataset, and that dataset's rows if they are known.
  virtual void BeginChunk(size_t /*index*/, std::optional<int64_t> /*rows*/) {}
  // Adds a batch, which has one column for each input of the analyzer.
  virtual absl::Status Add(std::span<const Cells* const> columns) = 0;
  // Is called after a chunk's last batch, whose dictionaries are gone by then.
  // Merging takes turns between threads and this does not, so slow work that
  // needs only one chunk belongs here.
  virtual void EndChunk() {}
  // Takes in the rows that come next in the data. `later` has the same class
  // and parameters, and is of no use afterwards.
  virtual absl::Status Merge(Accumulator& later) = 0;
  // Returns how many keys it holds, if any. The results of large accumulators
  // are extracted first, so that no thread is left to finish one alone.
  virtual size_t KeyCount() const { return 0; }

  // A loaded accumulator behaves exactly as the saved one.
  virtual void Save(Encoder& out) = 0;
  // Restores a new accumulator from what Save() wrote. It calls in.Fail() if
  // the bytes make no sense.
  virtual void Load(Decoder& in) = 0;
};

// Analyzers with equal inputs, name and parameters share one accumulator and
// one cache entry. So `parameters` has all that affects accumulating, and a
// change in what Save() writes needs a new name.
struct Reduction {
  std::string name;
  std::string parameters;
  std::function<std::unique_ptr<Accumulator>()> make;
  // For a user's analyzer, an address that only its class has. The name and the
  // parameters do not cover a user's code, so the cache keeps no such result.
  const void* custom_class = nullptr;
};

// Gives a result from the accumulator of all data. Several may run on it, one
// after the other. A warning is a clause such as "there are no values".
using Extraction = std::function<absl::StatusOr<Frame>(
    Accumulator& total, std::vector<std::string>& warnings)>;

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_ACCUMULATOR_H_
