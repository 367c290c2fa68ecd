// Each dataset's accumulators, stored by content. docs/internals/formats.md has
// the layout.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_CACHE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_CACHE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitting/fitting.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/source.h"

namespace penstock::analysis::internal {

// Thread-safe. A damaged entry counts as a missing one.
class Cache {
 public:
  explicit Cache(std::string folder) : folder_(std::move(folder)) {}

  // Returns the digest of a source's content. The cache remembers it by the
  // stamp, so the data is read only if the stamp is new or not yet settled.
  absl::StatusOr<std::string> Fingerprint(const DataSource& source,
                                          const Stamp& stamp) const;

  // Returns the stored accumulator of a dataset, or null if there is none. A
  // job that is not cacheable is neither found nor stored.
  std::unique_ptr<Accumulator> Find(std::string_view fingerprint,
                                    const Job& job) const;
  absl::Status Store(std::string_view fingerprint, const Job& job,
                     Accumulator& accumulator) const;

  // Deletes entries, the least recently used first, until the rest take at most
  // `max_bytes`. It leaves alone all that Write() did not make, and all that it
  // may not delete.
  void Trim(uint64_t max_bytes) const;

 private:
  std::optional<std::string> Read(const std::string& entry) const;
  absl::Status Write(const std::string& entry, std::string_view content) const;

  std::string folder_;
};

// Fails if `source` no longer has this stamp.
absl::Status CheckUnchanged(const DataSource& source, const Stamp& stamp);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_CACHE_H_
