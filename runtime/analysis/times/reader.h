// Turns text and stored values into times. Files, batches and single rows all
// use it, so they agree.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TIMES_READER_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TIMES_READER_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/times/spelling.h"
#include "penstock/runtime/analysis/times/zone.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The parameters of a time input, or of ToTime(). The defaults are no bytes.
struct TimeReading {
  static absl::StatusOr<TimeReading> Of(const TimeOptions& options);
  // Returns nothing for bytes that Save() cannot have given.
  static std::optional<TimeReading> Load(std::string_view bytes);
  std::string Save() const;

  std::string format;
  Zone zone;
  ClockChange skipped = TimeOptions().skipped;
  ClockChange repeated = TimeOptions().repeated;
  bool invalid_is_null = false;

  // GuardZones() sets these where no zone is given, and the function would then
  // shift a value unseen. The first refuses values with no zone of their own,
  // and the second those whose own zone is not UTC.
  bool refuses_bare = false;
  bool refuses_offsets = false;

  friend bool operator==(const TimeReading&, const TimeReading&) = default;
};

// Whether `text` is null wherever a time is wanted, as "NA" and "NaT" are.
bool MeansNoTime(std::string_view text);

// Immutable. An error's message is a clause that begins with the value.
class TimeReader {
 public:
  // A time cell, or nothing for null.
  using Result = absl::StatusOr<std::optional<int64_t>>;

  explicit TimeReader(TimeReading reading);
  // Reads as the field's options and conventions say.
  explicit TimeReader(const Field& field);

  Result FromText(std::string_view text) const;
  // For a date or a timestamp that is stored as such. `foreign_zone` is the
  // name of its zone, unless that is UTC or there is none.
  Result FromStored(const WrittenTime& time,
                    std::string_view foreign_zone) const;
  // For a time that a program gives.
  Result FromInstant(absl::Time time) const;

 private:
  // `text` is empty for a stored value.
  Result Place(const WrittenTime& time, std::string_view text) const;
  Result InZone(const WrittenTime& time, std::string_view text) const;
  Result FromEitherOrder(const Spelled& spelled, std::string_view text) const;
  Result Unreadable(std::string_view text, std::string_view why) const;

  TimeReading reading_;
  DayOrder order_ = DayOrder::kUnknown;
  // The null markers that the fit was given.
  std::set<std::string> markers_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TIMES_READER_H_
