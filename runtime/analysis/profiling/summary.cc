#include "penstock/runtime/analysis/profiling/summary.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/runtime/analysis/profiling/extent.h"

namespace penstock::analysis::internal {
namespace {

constexpr size_t kMaxBins = 20;
constexpr size_t kMaxTokens = 256;

// Returns a number from `low` to `high` with as few digits as there can be.
// From 12.31 to 12.56, that is 12.4 or 12.5, and it prefers the one near
// `wanted`.
double Roundest(double low, double high, std::optional<double> wanted = {}) {
  if (low <= 0 && 0 <= high) return 0;
  if (!std::isfinite(low) || !std::isfinite(high))
    return std::isfinite(low) ? high : low;
  const double middle = low / 2 + high / 2;
  const int first = static_cast<int>(std::log10(std::max(-low, high))) + 1;
  for (int power = first; power > first - 18; --power) {
    const double scale = std::pow(10.0, std::abs(power));
    for (const double x : {wanted.value_or(middle), middle}) {
      const double round = power >= 0 ? std::round(x / scale) * scale
                                      : std::round(x * scale) / scale;
      if (low <= round && round <= high) return round;
    }
  }
  return high;
}

// Returns a round number that is above `below`, and at most `value`.
double CutBetween(double below, double value) {
  return Roundest(
      std::nextafter(below, std::numeric_limits<double>::infinity()), value);
}

// Returns the values some way below and above `place`. A number between them
// tells nothing about one row.
std::pair<double, double> Around(std::span<const double> sorted, size_t place) {
  const size_t reach = std::max<size_t>(kCommon, sorted.size() / 200);
  return {sorted[place - std::min(place, reach)],
          sorted[std::min(place + reach, sorted.size() - 1)]};
}

// Cuts near the quantiles. A value that spans one gets a bin of its own.
std::vector<double> CutsOf(std::span<const double> sorted) {
  const size_t bins = std::min(kMaxBins, sorted.size() / (2 * kCommon));
  std::vector<double> cuts;
  for (size_t bin = 1; bin < bins; ++bin) {
    const auto [low, high] = Around(sorted, bin * sorted.size() / bins);
    if (low < high) {
      cuts.push_back(CutBetween(low, high));
      continue;
    }
    const auto run = std::ranges::equal_range(sorted, low);
    if (run.begin() != sorted.begin())
      cuts.push_back(CutBetween(*(run.begin() - 1), low));
    if (run.end() != sorted.end()) cuts.push_back(CutBetween(low, *run.end()));
  }
  // Of several cuts with no value between them, the first stays.
  std::ranges::sort(cuts);
  const auto repeats = std::ranges::unique(cuts, {}, [&](double cut) {
    return std::ranges::lower_bound(sorted, cut);
  });
  cuts.erase(repeats.begin(), repeats.end());
  return cuts;
}

// Times are rounded as numbers of days, so that they tend to be midnights.
double UnitOf(const InputProfile& profile) {
  return profile.type.kind == Kind::kTime ? kSecondsPerDay * kMicrosPerSecond
                                          : 1;
}

void AddBins(const std::vector<double>& sample, InputProfile& profile) {
  const double unit = UnitOf(profile);
  std::vector<double> finite;
  for (const double x : sample) {
    if (std::isfinite(x)) finite.push_back(x / unit);
  }
  std::ranges::sort(finite);
  if (std::ssize(finite) >= kCommon) {
    const auto [low, high] = Around(finite, finite.size() / 2);
    profile.median = Roundest(low, high) * unit;
  }
  for (const double cut : CutsOf(finite)) profile.cuts.push_back(cut * unit);
  // Text has no range, so lengths that never came get bins of their own.
  if (profile.type.kind == Kind::kText && !finite.empty()) {
    if (finite.front() > 0)
      profile.cuts.insert(profile.cuts.begin(), finite.front());
    profile.cuts.push_back(finite.back() + 1);
  }
  profile.counts.assign(profile.cuts.size() + 1, 0);
  for (const double x : sample) ++profile.counts[profile.BinOf(x)];
}

// Adds nothing unless the common tokens make up half of the sample.
void AddTokens(const std::vector<uint32_t>& sample, InputProfile& profile) {
  absl::flat_hash_map<uint32_t, int64_t> counts;
  for (const uint32_t hash : sample) ++counts[hash];
  std::vector<std::pair<int64_t, uint32_t>> ranked;
  for (const auto& [hash, count] : counts) {
    if (count >= kCommon) ranked.emplace_back(count, hash);
  }
  std::ranges::sort(ranked, std::greater());
  const int64_t rare_count =
      ranked.size() > kMaxTokens ? ranked[kMaxTokens].first : kCommon - 1;
  std::erase_if(ranked,
                [&](const auto& token) { return token.first <= rare_count; });
  int64_t others = profile.sampled;
  for (const auto& token : ranked) others -= token.first;
  if (ranked.empty() || 2 * others > profile.sampled) return;

  profile.rare_count = rare_count;
  profile.surprises = others;
  for (const auto& [count, hash] : ranked) {
    profile.tokens.push_back(hash);
    profile.counts.push_back(count);
    if (count == rare_count + 1) profile.surprises += count;
  }
  profile.counts.push_back(others);
}

// Moves each end outwards, by at most a 50th of its distance from the median.
void AddRange(const Extent& extent, InputProfile& profile) {
  const double unit = UnitOf(profile);
  const double median = std::isnan(profile.median) ? 0 : profile.median / unit;
  const auto slack = [&](double end) {
    return std::isinf(end) ? 0 : std::abs(end / 50 - median / 50);
  };
  const double min = extent.min / unit;
  const double max = extent.max / unit;
  profile.low =
      std::min(extent.min, Roundest(min - slack(min), min, min) * unit);
  profile.high =
      std::max(extent.max, Roundest(max, max + slack(max), max) * unit);
}

}  // namespace

InputProfile Summarize(const Node& input, const Profiler& profiler) {
  const Extent& extent = profiler.extent();
  const std::vector<double> sample = profiler.Measures();
  InputProfile profile = {.name = input.name,
                          .type = *input.type,
                          .options = input.parameters,
                          .rows = extent.rows,
                          .null_rows = extent.null_rows,
                          .values = extent.values,
                          .sampled = static_cast<int64_t>(sample.size())};
  AddTokens(profiler.Hashes(), profile);
  if (!profile.categorical()) AddBins(sample, profile);
  if (profile.has_range()) AddRange(extent, profile);
  return profile;
}

}  // namespace penstock::analysis::internal
