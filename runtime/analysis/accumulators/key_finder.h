// Turns the text or integers of a batch into ids in a KeyList.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_KEY_FINDER_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_KEY_FINDER_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/accumulators/keys.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal::analyzers {

// Each call returns an array with an id for every value, which is valid until
// the next call. A null also gets an id, which the caller must ignore.
class KeyFinder {
 public:
  // Looks each value up by its hash, so equal keys get equal ids.
  absl::StatusOr<const uint32_t*> ByValue(const Cells& cells, Kind kind,
                                          KeyListIndex& index, KeyList& list);

  // Takes text that comes as dictionary codes, and hashes nothing. It appends
  // an entry of the dictionary to `list` when the entry is first used, even if
  // the list already has that key.
  const uint32_t* ByCode(const Cells& cells, KeyList& list);
  // Call this after emptying the list that was passed to ByCode().
  void ForgetCodes();

 private:
  Block ids_;
  KeyList batch_;

  uint64_t dictionary_id_ = 0;
  // For each code, its id plus 1, or 0 if it is not yet used.
  std::vector<uint32_t> by_code_;
  std::vector<uint32_t> used_codes_;
};

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_KEY_FINDER_H_
