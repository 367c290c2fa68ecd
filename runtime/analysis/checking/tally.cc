#include "penstock/runtime/analysis/checking/tally.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "penstock/runtime/analysis/profiling/profile.h"

namespace penstock::analysis::internal {

Tally::Tally(const TrainedInput& input) : input_(&input) {
  if (!input.profile) return;
  counts.resize(input.profile->counts.size());
  token_texts.resize(input.profile->tokens.size());
  for (const uint32_t hash : input.profile->tokens)
    places_.emplace(hash, places_.size());
}

void Tally::Add(const Cells& cells) {
  const Kind kind = input_->field.type.kind;
  extent.Add(cells, kind);
  if (!input_->profile) return;
  const InputProfile& profile = *input_->profile;
  if (profile.categorical()) {
    for (size_t i = 0; i < cells.size; ++i) {
      if (cells.Has(i)) AddToken(cells.Text(i));
    }
    ForgetRareUnknown();
    return;
  }
  const bool has_range = profile.has_range();
  for (size_t i = 0; i < cells.size; ++i) {
    const double x = MeasureOf(cells, kind, i);
    if (std::isnan(x)) continue;
    ++counts[profile.BinOf(x)];
    below += has_range && x < profile.low;
    above += has_range && x > profile.high;
  }
}

void Tally::AddToken(std::string_view token) {
  if (const auto place = places_.find(TokenHash(token));
      place != places_.end()) {
    if (counts[place->second]++ == 0) token_texts[place->second] = token;
    return;
  }
  ++counts.back();
  if (input_->vocabulary.contains(token)) return;
  ++unknown;
  ++unknown_counts_[token];
}

// This is the sketch of Misra and Gries: all counts go down by their median,
// which frees half of the room and keeps the tokens that matter.
void Tally::ForgetRareUnknown() {
  constexpr size_t kRoom = 4096;
  if (unknown_counts_.size() <= kRoom) return;
  std::vector<int64_t> all;
  all.reserve(unknown_counts_.size());
  for (const auto& entry : unknown_counts_) all.push_back(entry.second);
  const auto median = all.begin() + std::ssize(all) / 2;
  std::ranges::nth_element(all, median);
  for (auto& entry : unknown_counts_) entry.second -= *median;
  absl::erase_if(unknown_counts_,
                 [](const auto& entry) { return entry.second <= 0; });
}

void Tally::Merge(const Tally& later) {
  extent.Merge(later.extent);
  for (size_t i = 0; i < counts.size(); ++i) counts[i] += later.counts[i];
  for (size_t i = 0; i < token_texts.size(); ++i) {
    if (!token_texts[i]) token_texts[i] = later.token_texts[i];
  }
  below += later.below;
  above += later.above;
  unknown += later.unknown;
  for (const auto& [token, count] : later.unknown_counts_)
    unknown_counts_[token] += count;
  ForgetRareUnknown();
}

std::vector<TokenCount> Tally::CommonUnknownTokens() const {
  std::vector<TokenCount> common;
  for (const auto& [token, count] : unknown_counts_) {
    if (count >= kCommon) common.push_back({token, count});
  }
  std::ranges::sort(common, [](const TokenCount& a, const TokenCount& b) {
    return std::tie(b.count, a.token) < std::tie(a.count, b.token);
  });
  return common;
}

}  // namespace penstock::analysis::internal
