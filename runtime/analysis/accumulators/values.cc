#include "penstock/runtime/analysis/accumulators/values.h"

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

// Nulls come at random, so no branch depends on them.
template <typename From, typename To, typename Wanted>
std::span<const To> Gather(const Cells& cells, Block& scratch, Wanted wanted) {
  const From* from = cells.values<From>();
  const uint8_t* present = cells.present;
  const size_t size = cells.size;
  To* to = scratch.Get<To>(size);
  size_t count = 0;
  if (present) {
#pragma GCC unroll 4
    for (size_t i = 0; i < size; ++i) {
      const From value = from[i];
      to[count] = static_cast<To>(value);
      count += present[i] & static_cast<uint8_t>(wanted(value));
    }
  } else {
    for (size_t i = 0; i < size; ++i) {
      const From value = from[i];
      to[count] = static_cast<To>(value);
      count += wanted(value);
    }
  }
  return {to, count};
}

constexpr auto kAll = [](auto) { return true; };

// Adding 1 to an exponent overflows into the sign only for NaN and infinities.
bool AllFinite(std::span<const double> values) {
  constexpr uint64_t kExponentOne = uint64_t{1} << 52;
  uint64_t sums = 0;
  for (const double value : values)
    sums |= std::bit_cast<uint64_t>(std::fabs(value)) + kExponentOne;
  return sums >> 63 == 0;
}

}  // namespace

std::span<const double> Numbers(const Cells& cells, Kind kind,
                                Infinities infinities, Block& scratch) {
  if (kind == Kind::kInteger)
    return Gather<int64_t, double>(cells, scratch, kAll);
  // This is the usual case, and needs no test of each value.
  const std::span<const double> present =
      cells.present ? Gather<double, double>(cells, scratch, kAll)
                    : std::span(cells.values<double>(), cells.size);
  if (AllFinite(present)) return present;
  if (infinities == Infinities::kSkip) {
    return Gather<double, double>(cells, scratch,
                                  [](double x) { return std::isfinite(x); });
  }
  return Gather<double, double>(cells, scratch,
                                [](double x) { return !std::isnan(x); });
}

std::span<const int64_t> Integers(const Cells& cells, Block& scratch) {
  if (!cells.present) return {cells.values<int64_t>(), cells.size};
  return Gather<int64_t, int64_t>(cells, scratch, kAll);
}

absl::Status UnequalLists(size_t first, size_t second) {
  return absl::InvalidArgumentError(
      absl::StrCat("the lists must be equally long, but have ", first, " and ",
                   second, " items"));
}

absl::Status BadWeight(double weight) {
  return absl::InvalidArgumentError(absl::StrCat(
      "a weight must be finite and at least 0, but one is ", weight));
}

absl::Status Width::See(size_t length) {
  if (length > limit_) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a list has ", length, " items, and the limit is ", limit_));
  }
  if (width_ && *width_ != length) return UnequalLists(*width_, length);
  width_ = length;
  return absl::OkStatus();
}

absl::Status Width::Add(const Cells& cells) {
  for (size_t row = 0; row < cells.rows; ++row) {
    if (cells.HasRow(row)) {
      PENSTOCK_RETURN_IF_ERROR(See(cells.End(row) - cells.Begin(row)));
    }
  }
  return absl::OkStatus();
}

absl::Status Width::Merge(const Width& later) {
  return later.width_ ? See(*later.width_) : absl::OkStatus();
}

void Width::Save(Encoder& out) const {
  out.Put(width_.has_value());
  if (width_) out.Put<uint64_t>(*width_);
}

void Width::Load(Decoder& in) {
  if (in.Get<bool>() && !See(in.Get<uint64_t>()).ok()) in.Fail();
}

}  // namespace penstock::analysis::internal::analyzers
