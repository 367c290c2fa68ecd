#include "penstock/runtime/analysis/checking/wording.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/analysis/graph/time_value.h"

namespace penstock::analysis::internal {

namespace {

// Gives whole seconds, or only the date of a midnight. A rounded time may lie
// beyond the years that can be written.
std::string TimeText(double micros) {
  const double second =
      std::fmin(std::fmax(std::floor(micros / kMicrosPerSecond), kFirstSecond),
                kLastSecond);
  std::string text;
  AppendIsoTime(static_cast<int64_t>(second) * kMicrosPerSecond, text);
  return std::string(absl::StripSuffix(text, "T00:00:00Z"));
}

}  // namespace

double ShareOf(int64_t part, int64_t whole) {
  return whole == 0 ? 0
                    : static_cast<double>(part) / static_cast<double>(whole);
}

std::string Percent(double share) {
  if (share > 0 && share < 0.0001) return "under 0.01%";
  if (share < 1 && share > 0.999) return "over 99.9%";
  return absl::StrFormat("%.*g%%", share < 0.1 ? 2 : 3, 100 * share);
}

std::string CountOf(int64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string MeasureText(double value, Kind kind) {
  if (kind == Kind::kBoolean) return value == 0 ? "false" : "true";
  if (kind == Kind::kTime) return TimeText(value);
  const bool whole = value == std::floor(value) && std::abs(value) < 1e19;
  return whole ? absl::StrFormat("%.0f", value)
               : absl::StrFormat("%.7g", value);
}

std::string RangeText(double low, double high, Kind kind) {
  if (low == high) return MeasureText(low, kind);
  return absl::StrCat(MeasureText(low, kind), " to ", MeasureText(high, kind));
}

std::string BinText(const InputProfile& profile, size_t bin) {
  const Kind kind = profile.type.kind;
  if (profile.cuts.empty()) return "all values";
  if (kind == Kind::kBoolean) return bin == 0 ? "false" : "true";
  const auto cut = [&](size_t i) { return MeasureText(profile.cuts[i], kind); };
  const std::string_view unit = kind == Kind::kText ? " bytes" : "";
  if (kind == Kind::kTime)
    return bin == 0 ? "before " + cut(0) : "from " + cut(bin - 1);
  if (bin == 0) return absl::StrCat("under ", cut(0), unit);
  if (bin == profile.cuts.size())
    return absl::StrCat(cut(bin - 1), unit, " and up");
  if (kind == Kind::kInteger || kind == Kind::kText) {
    return absl::StrCat(
        RangeText(profile.cuts[bin - 1], profile.cuts[bin] - 1, kind), unit);
  }
  return absl::StrCat(cut(bin - 1), " to under ", cut(bin));
}

nlohmann::ordered_json MeasureJson(double value, Kind kind) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  if (kind == Kind::kTime) return TimeText(value);
  if (kind == Kind::kNumber || std::abs(value) >= 0x1p63) return value;
  return static_cast<int64_t>(value);
}

std::string JsonText(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false,
                   nlohmann::ordered_json::error_handler_t::replace) +
         "\n";
}

}  // namespace penstock::analysis::internal
