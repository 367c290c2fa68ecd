// What a fitted transform keeps of each input of its training data.
//
// A profile singles out no row. It holds no text, only short hashes of common
// tokens, and each of its numbers is rounded or stands for several values.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_PROFILING_PROFILE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_PROFILING_PROFILE_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// A token is common if it comes at least this often.
inline constexpr int64_t kCommon = 5;

// Returns a hash of 24 bits. That tells a few hundred tokens apart, but is too
// short to stand for one long id.
uint32_t TokenHash(std::string_view token);

struct InputProfile {
  // Whether the input is text that mostly consists of common tokens, unlike ids
  // and free text.
  bool categorical() const { return !tokens.empty(); }
  // The range of a very few values would give them away.
  bool has_range() const {
    return type.kind != Kind::kText && values >= kCommon;
  }
  // Returns the place in `counts` of a number, or of the length of a text.
  size_t BinOf(double value) const;

  std::string name;
  Type type;
  // The parameters of the input's node, which say how it is read.
  std::string options;

  // These are exact. NaN counts as null, and the values of lists are their
  // items.
  int64_t rows = 0;
  int64_t null_rows = 0;
  int64_t values = 0;
  // The range of all values, rounded outwards, if it has one.
  double low = 0;
  double high = 0;

  // The rest is from a uniform sample of this many values.
  int64_t sampled = 0;
  // The median of the numbers, or of the lengths of text, rounded. It is NaN if
  // there are too few.
  double median = std::numeric_limits<double>::quiet_NaN();
  // The ascending edges between bins of the same. A tie goes up.
  std::vector<double> cuts;
  // The hashes of the common tokens, the most common first. With these there
  // are no cuts.
  std::vector<uint32_t> tokens;
  // There is a count for each bin, or for each token and then for all others.
  std::vector<int64_t> counts;
  // No other token came more often than this.
  int64_t rare_count = 0;
  // How many values would not be among `tokens`, had each in turn been left out
  // of the sample. So many can be expected of more data from the same source.
  int64_t surprises = 0;
};

// tests/formats/README.md has the layout. No profiles take no bytes.
std::string EncodeProfiles(std::span<const InputProfile> profiles);
absl::StatusOr<std::vector<InputProfile>> DecodeProfiles(
    std::string_view bytes);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_PROFILING_PROFILE_H_
