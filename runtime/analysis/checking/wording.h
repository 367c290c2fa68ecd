// How the figures of a profile are written, for people and in JSON.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CHECKING_WORDING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CHECKING_WORDING_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "nlohmann/json.hpp"
#include "penstock/runtime/analysis/profiling/profile.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Returns `part / whole`, or 0 if there is no whole.
double ShareOf(int64_t part, int64_t whole);

// Such as "12.5%". Only none is "0%", and only all is "100%".
std::string Percent(double share);
// Such as "1 row" and "2 rows".
std::string CountOf(int64_t count, std::string_view noun);

// These write what MeasureOf() gives, and a range of it.
std::string MeasureText(double value, Kind kind);
std::string RangeText(double low, double high, Kind kind);
// Such as "under 5", "5 to under 7.5" or, for a bin of one integer, "7".
std::string BinText(const InputProfile& profile, size_t bin);

// JSON has no NaN and no infinity, so they are "nan", "inf" and "-inf".
nlohmann::ordered_json MeasureJson(double value, Kind kind);
// Ends with a line feed, and replaces bytes that are not UTF-8.
std::string JsonText(const nlohmann::ordered_json& json);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CHECKING_WORDING_H_
