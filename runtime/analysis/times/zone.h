// A time zone as plain data. A fitted transform carries it, so that no machine
// that applies the transform needs zone data of its own.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TIMES_ZONE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TIMES_ZONE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/frame.h"

namespace penstock::analysis::internal {

// It lists every change of the clock up to the year 2500. That also is its rule
// for later years: dates and weekdays repeat every 400 years, so a later time
// has the offset of its like between 2100 and 2500.
//
// Instants are seconds since 1970 in UTC. A clock reading counts in the same
// way, as if the zone were UTC.
class Zone {
 public:
  // The instants at which a clock shows a reading.
  struct Instants {
    enum { kOnce, kRepeated, kSkipped } shown = kOnce;
    // If the reading is skipped, these result from the offsets on the two sides
    // of the gap. A skipped 02:30 gives 01:30 and 03:30.
    int64_t earlier = 0;
    int64_t later = 0;
    // The first instant at which the clock shows that reading or a later one.
    int64_t reached = 0;
  };

  // Stands for no zone. It has no name, and counts as UTC.
  Zone() = default;

  // Takes an IANA name from this machine's zone data, or an offset such as
  // "+05:30".
  static absl::StatusOr<Zone> Load(std::string_view name);

  // The table has two arrays of integers: the instant at which each offset
  // starts, and the offset. The second has the zone's name.
  Frame ToTable() const;
  // Returns nothing for any other table.
  static std::optional<Zone> FromTable(const Frame& table);

  const std::string& name() const { return name_; }
  bool IsUtc() const { return offsets_.size() == 1 && offsets_[0] == 0; }

  // The seconds by which the clock is ahead of UTC.
  int64_t OffsetAt(int64_t instant) const;
  Instants InstantsOf(int64_t reading) const;

  friend bool operator==(const Zone&, const Zone&) = default;

 private:
  static absl::StatusOr<Zone> FromZoneData(const std::string& name);
  size_t IndexAt(int64_t instant) const;

  std::string name_;
  // These ascend, and the first is before all times.
  std::vector<int64_t> starts_ = {INT64_MIN};
  std::vector<int64_t> offsets_ = {0};
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TIMES_ZONE_H_
