// The text of times and UUIDs, which Arrow stores as integers and bytes.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_VALUE_TEXT_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_VALUE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "arrow/type_fwd.h"
#include "penstock/runtime/analysis/times/spelling.h"

namespace penstock::analysis::internal {

// Whether `type` is a date, a timestamp or a time of day.
bool IsTime(const arrow::DataType& type);

// Returns a value of such a type in ISO 8601: "2024-03-10", "01:30:00" or
// "2024-03-10T01:30:00.25". A fraction has no zeros at its end, so the text
// does not depend on the unit. A timestamp with a zone is given in UTC, with a
// "Z".
std::string TimeText(const arrow::DataType& type, int64_t value);

// Whether `type` is a date or a timestamp, and so can be read as a time.
bool IsDated(const arrow::DataType& type);
// Returns a value of such a type. What is below a microsecond is dropped.
WrittenTime WrittenTimeOf(const arrow::DataType& type, int64_t value);
// Returns the zone of such a type, or empty text if it is UTC or there is none.
std::string_view ForeignZoneOf(const arrow::DataType& type);

// Returns 16 bytes in the form "00112233-4455-6677-8899-aabbccddeeff".
std::string UuidText(std::string_view bytes);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_VALUE_TEXT_H_
