// A radix sort that stops as soon as the order is fine enough.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_RADIX_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_RADIX_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

namespace penstock::analysis::internal::analyzers {

// Splits `items`, fewer than 2^32 structs with a uint64_t `key`, into groups,
// and calls visit(group, spare) for each by ascending key. Either
// is_small(group) or the group has one key. Within it the items keep their
// order.
//
// `spare` is room for as many items. Both are overwritten, and `visit` may
// overwrite its arguments.
template <typename T, typename IsSmall, typename Visit>
void SplitByKey(std::span<T> items, std::span<T> spare, const IsSmall& is_small,
                const Visit& visit) {
  if (items.empty()) return;
  if (is_small(items)) return visit(items, spare);
  uint64_t low = items[0].key;
  uint64_t high = low;
  for (const T& item : items) {
    low = std::min(low, item.key);
    high = std::max(high, item.key);
  }
  if (low == high) return visit(items, spare);

  constexpr int kMaxBits = 11;
  const int bits = std::clamp(
      static_cast<int>(std::bit_width(items.size())) - 4, 3, kMaxBits);
  const int shift =
      std::max(0, static_cast<int>(std::bit_width(high - low)) - bits);
  std::array<uint32_t, 1 << kMaxBits> room;
  const std::span<uint32_t> places(room.data(), ((high - low) >> shift) + 1);
  std::ranges::fill(places, 0);
  for (const T& item : items) ++places[(item.key - low) >> shift];
  uint32_t begin = 0;
  for (uint32_t& place : places) place = std::exchange(begin, begin + place);
  for (const T& item : items) spare[places[(item.key - low) >> shift]++] = item;

  begin = 0;
  for (const uint32_t end : places) {
    if (end == begin) continue;
    SplitByKey(spare.subspan(begin, end - begin),
               items.subspan(begin, end - begin), is_small, visit);
    begin = end;
  }
}

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_RADIX_H_
