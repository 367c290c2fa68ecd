// Counts all values of a new column in the bins or tokens of its profile.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CHECKING_TALLY_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CHECKING_TALLY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "penstock/runtime/analysis/checking/training.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/profiling/extent.h"

namespace penstock::analysis::internal {

struct TokenCount {
  std::string token;
  int64_t count;
};

class Tally {
 public:
  // `input` must outlive it.
  explicit Tally(const TrainedInput& input);

  void Add(const Cells& cells);
  void Merge(const Tally& later);

  // Returns the unknown tokens that are common, the most common first. If there
  // are thousands of different ones, the counts are lower bounds.
  std::vector<TokenCount> CommonUnknownTokens() const;

  Extent extent;
  // These are laid out as the profile's counts and tokens are.
  std::vector<int64_t> counts;
  std::vector<std::optional<std::string>> token_texts;
  // The number of values below and above the profile's range.
  int64_t below = 0;
  int64_t above = 0;
  // The number of values that neither the profile nor the vocabulary has.
  int64_t unknown = 0;

 private:
  void AddToken(std::string_view token);
  void ForgetRareUnknown();

  const TrainedInput* input_;
  absl::flat_hash_map<uint32_t, size_t> places_;
  absl::flat_hash_map<std::string, int64_t> unknown_counts_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CHECKING_TALLY_H_
