// Splits rows by the hash of a key. Each part becomes a condition that drops
// the rows of all other parts.

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/mappers.h"

namespace penstock::analysis {
namespace {

// The number of slots that keys are hashed into. It is a prime, so that a
// feature such as HashBucket(key, 1024) tells nothing about a row's part. A
// change would move every user's rows between parts.
constexpr int64_t kSplitSlots = 1'000'000'007;

// Returns what is wrong with the arguments of a split, or nothing.
std::string FaultOfSplit(const internal::Node& key,
                         const std::vector<SplitPart>& parts) {
  if (!key.varies || key.level > 0)
    return "the key must come from the row alone, with no analyzer";
  if (parts.size() < 2) return "it needs two parts or more";
  double total = 0;
  for (const SplitPart& part : parts) {
    if (!(part.share > 0))
      return absl::StrCat("the share of '", part.name, "' must be above 0");
    total += part.share;
  }
  if (std::abs(total - 1) > 1e-9)
    return absl::StrCat("the shares add up to ", total, ", not 1");
  return "";
}

}  // namespace

void Outputs::SplitRows(const Column<int64_t>& key,
                        const std::vector<SplitPart>& parts, uint64_t seed) {
  SplitRows(ToText(key), parts, seed);
}

void Outputs::SplitRows(const Column<std::string>& key,
                        const std::vector<SplitPart>& parts, uint64_t seed) {
  const std::string fault = rows_.parts.empty()
                                ? FaultOfSplit(*key.internal_node(), parts)
                                : "a function can split its rows only once";
  if (!fault.empty()) {
    rows_.drops.push_back(internal::MakeMistake(
        "SplitRows", Type{Kind::kBoolean}, {key.internal_node()}, fault));
    return;
  }
  // CSV does not tell an empty text from null, so both must give one part.
  const Column<int64_t> slot =
      HashBucket(FillNull(key, ""), kSplitSlots, {.seed = seed});
  double shares = 0;
  int64_t begin = 0;
  for (const SplitPart& part : parts) {
    shares += part.share;
    const int64_t end = &part == &parts.back()
                            ? kSplitSlots
                            : std::llround(shares * kSplitSlots);
    rows_.parts.push_back(
        {part.name, (slot < begin || slot >= end).internal_node()});
    begin = end;
  }
}

}  // namespace penstock::analysis
