#include "penstock/runtime/analysis/times/zone.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/runtime/analysis/times/spelling.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

constexpr char kStartsName[] = "start of offset";
constexpr int64_t kLargestOffset = kSecondsPerDay;

constexpr int64_t k400Years = 146'097 * kSecondsPerDay;
// No zone has a change before 1800, or one after 2100 that follows no rule.
constexpr int64_t kYear1800 = -5'364'662'400;
constexpr int64_t kYear2100 = 4'102'444'800;
constexpr int64_t kYear2500 = kYear2100 + k400Years;

// Returns the whole cycles, in seconds, that take a late time into the table.
int64_t CyclesBeyondTable(int64_t seconds) {
  if (seconds < kYear2500) return 0;
  return (seconds - kYear2100) / k400Years * k400Years;
}

// Abseil also takes paths, and "localtime", which differs between machines.
bool LooksLikeZoneName(std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '-' ||
           c == '+';
  };
  return !name.empty() && absl::ascii_isupper(name[0]) &&
         std::ranges::all_of(name, allowed);
}

absl::Status UnknownZone(std::string_view name) {
  absl::TimeZone any;
  const bool has_data = absl::LoadTimeZone("Europe/Berlin", &any);
  return absl::InvalidArgumentError(absl::StrCat(
      "the time zone ", Quoted(name), " is unknown; ",
      has_data ? "give an IANA name such as 'Europe/Berlin', 'UTC', or an "
                 "offset such as '+05:30'"
               : "this machine has no zone data, so install tzdata or set "
                 "TZDIR to its folder"));
}

}  // namespace

absl::StatusOr<Zone> Zone::Load(std::string_view name) {
  if (const std::optional<int> offset = ParseOffset(name)) {
    Zone fixed;
    fixed.name_ = name;
    fixed.offsets_ = {*offset};
    return fixed;
  }
  // A function names its zone for each calendar field.
  static auto& mutex = *new std::mutex;
  static auto& loaded = *new std::map<std::string, absl::StatusOr<Zone>>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = loaded.try_emplace(std::string(name));
  if (is_new) entry->second = FromZoneData(entry->first);
  return entry->second;
}

// Abseil does not promise to list the changes that follow from a zone's rule.
// So this asks for the offset of each day, and halves a day in which it
// changes.
absl::StatusOr<Zone> Zone::FromZoneData(const std::string& name) {
  absl::TimeZone data;
  if (!LooksLikeZoneName(name) || !absl::LoadTimeZone(name, &data))
    return UnknownZone(name);
  const auto offset_at = [&](int64_t instant) {
    return data.At(absl::FromUnixSeconds(instant)).offset;
  };
  Zone zone;
  zone.name_ = name;
  zone.offsets_ = {offset_at(kYear1800)};
  for (int64_t same = kYear1800; same < kYear2500 + 2 * kLargestOffset;) {
    int64_t next = same + kSecondsPerDay;
    if (offset_at(next) != zone.offsets_.back()) {
      while (next - same > 1) {
        const int64_t middle = same + (next - same) / 2;
        (offset_at(middle) == zone.offsets_.back() ? same : next) = middle;
      }
      zone.starts_.push_back(next);
      zone.offsets_.push_back(offset_at(next));
    }
    same = next;
  }
  return zone;
}

Frame Zone::ToTable() const {
  Frame table = {Array(kStartsName, {Kind::kInteger}),
                 Array(name_, {Kind::kInteger})};
  for (const int64_t start : starts_) table[0].AddInteger(start);
  for (const int64_t offset : offsets_) table[1].AddInteger(offset);
  return table;
}

std::optional<Zone> Zone::FromTable(const Frame& table) {
  constexpr Type kIntegers = {Kind::kInteger};
  if (table.size() != 2 || table[0].name() != kStartsName ||
      table[0].type() != kIntegers || table[1].type() != kIntegers) {
    return std::nullopt;
  }
  const auto starts = table[0].integers();
  const auto offsets = table[1].integers();
  const auto too_large = [](int64_t offset) {
    return offset < -kLargestOffset || offset > kLargestOffset;
  };
  if (starts.empty() || starts.size() != offsets.size() ||
      starts[0] != INT64_MIN || std::ranges::any_of(offsets, too_large) ||
      std::ranges::adjacent_find(starts, std::greater_equal()) !=
          starts.end()) {
    return std::nullopt;
  }
  Zone zone;
  zone.name_ = table[1].name();
  zone.starts_.assign(starts.begin(), starts.end());
  zone.offsets_.assign(offsets.begin(), offsets.end());
  return zone;
}

// The search has no branch that depends on the data, as rows come in any order.
size_t Zone::IndexAt(int64_t instant) const {
  size_t first = 0;
  for (size_t count = starts_.size(); count > 1; count -= count / 2)
    first += starts_[first + count / 2] <= instant ? count / 2 : 0;
  return first;
}

int64_t Zone::OffsetAt(int64_t instant) const {
  return offsets_[IndexAt(instant - CyclesBeyondTable(instant))];
}

Zone::Instants Zone::InstantsOf(int64_t reading) const {
  const int64_t near = reading - CyclesBeyondTable(reading);
  const auto ends_before = [&](size_t i) {
    return i + 1 < starts_.size() && starts_[i + 1] <= near - offsets_[i];
  };
  // This finds the first offset under which the clock gets past the reading.
  size_t i = IndexAt(near - kLargestOffset);
  while (ends_before(i)) ++i;
  const int64_t instant = reading - offsets_[i];
  if (near - offsets_[i] < starts_[i]) {
    return {Instants::kSkipped, instant, reading - offsets_[i - 1],
            starts_[i] + (reading - near)};
  }
  if (i + 1 < starts_.size() && starts_[i + 1] <= near - offsets_[i + 1])
    return {Instants::kRepeated, instant, reading - offsets_[i + 1], instant};
  return {Instants::kOnce, instant, instant, instant};
}

}  // namespace penstock::analysis::internal
