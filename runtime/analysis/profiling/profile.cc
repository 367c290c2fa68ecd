#include "penstock/runtime/analysis/profiling/profile.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/sdk/base/digest.h"

namespace penstock::analysis::internal {
namespace {

bool IsWellFormed(const InputProfile& profile) {
  const auto within = [](int64_t count, int64_t total) {
    return 0 <= count && count <= total;
  };
  if (!within(profile.null_rows, profile.rows) ||
      !within(profile.sampled, profile.values) ||
      !within(profile.rare_count, profile.sampled) ||
      !within(profile.surprises, profile.sampled)) {
    return false;
  }
  int64_t left = profile.sampled;
  for (const int64_t count : profile.counts) {
    if (!within(count, left)) return false;
    left -= count;
  }
  if (profile.categorical() &&
      (profile.type.kind != Kind::kText || !profile.cuts.empty())) {
    return false;
  }
  const auto finite = [](double cut) { return std::isfinite(cut); };
  return left == 0 && std::ranges::all_of(profile.cuts, finite) &&
         std::ranges::is_sorted(profile.cuts) &&
         profile.counts.size() ==
             profile.cuts.size() + profile.tokens.size() + 1;
}

}  // namespace

uint32_t TokenHash(std::string_view token) {
  return static_cast<uint32_t>(penstock::internal::Checksum(token) >> 40);
}

size_t InputProfile::BinOf(double value) const {
  return std::ranges::upper_bound(cuts, value) - cuts.begin();
}

std::string EncodeProfiles(std::span<const InputProfile> profiles) {
  std::string bytes;
  for (const InputProfile& p : profiles) {
    bytes += Encode(p.name, p.type, p.options, p.rows, p.null_rows, p.values,
                    p.low, p.high, p.sampled, p.median, p.cuts, p.tokens,
                    p.counts, p.rare_count, p.surprises);
  }
  return bytes;
}

absl::StatusOr<std::vector<InputProfile>> DecodeProfiles(
    std::string_view bytes) {
  std::vector<InputProfile> profiles;
  Decoder in(bytes);
  while (!in.Done()) {
    profiles.push_back({.name = std::string(in.GetText()),
                        .type = in.GetType(),
                        .options = std::string(in.GetText()),
                        .rows = in.Get<int64_t>(),
                        .null_rows = in.Get<int64_t>(),
                        .values = in.Get<int64_t>(),
                        .low = in.Get<double>(),
                        .high = in.Get<double>(),
                        .sampled = in.Get<int64_t>(),
                        .median = in.Get<double>(),
                        .cuts = in.GetVector<double>(),
                        .tokens = in.GetVector<uint32_t>(),
                        .counts = in.GetVector<int64_t>(),
                        .rare_count = in.Get<int64_t>(),
                        .surprises = in.Get<int64_t>()});
    if (!in.ok() || !IsWellFormed(profiles.back()))
      return absl::DataLossError("the transform's profile is malformed");
  }
  return profiles;
}

}  // namespace penstock::analysis::internal
