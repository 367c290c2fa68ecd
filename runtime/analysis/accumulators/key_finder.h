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

// Each call gives an id for every value, valid until the next call. That of a
// null is of some key of no meaning.
class KeyFinder {
 public:
  // By hashing. Equal keys get equal ids.
  absl::StatusOr<const uint32_t*> ByValue(const Cells& cells, Kind kind,
                                          KeyIndex& index, KeyList& list);

  // For coded text. Appends an entry of the dictionary to `list` when it is
  // first used, even if the list has that key.
  const uint32_t* ByCode(const Cells& cells, KeyList& list);
  // Needed when the list of ByCode() is emptied.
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
