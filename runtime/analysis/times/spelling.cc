#include "penstock/runtime/analysis/times/spelling.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

constexpr std::string_view kMonthNames[] = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::string_view kWeekdayNames[] = {
    "Monday", "Tuesday",  "Wednesday", "Thursday",
    "Friday", "Saturday", "Sunday"};

// Takes pieces off the front of a text. A call that fails may have taken some,
// unless it says otherwise.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }

  // These three take nothing if they fail.
  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool TakeWord(std::string_view word) {
    if (!absl::StartsWithIgnoreCase(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  // Takes a name or its first three letters. `number` counts from 1.
  bool TakeName(std::span<const std::string_view> names, int& number) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (!TakeWord(names[i]) && !TakeWord(names[i].substr(0, 3))) continue;
      number = static_cast<int>(i) + 1;
      return true;
    }
    return false;
  }

  // Some locales put a space that does not break before AM and PM.
  bool TakeSpaces() {
    const size_t before = rest_.size();
    while (Take(' ') || (!done() && !absl::ascii_isascii(rest_[0]) &&
                         (TakeWord("\u202f") || TakeWord("\u00a0")))) {
    }
    return rest_.size() < before;
  }

  size_t DigitsAhead() const {
    return std::ranges::find_if_not(rest_, IsDigit) - rest_.begin();
  }

  template <typename T>
  bool TakeNumber(size_t fewest, size_t most, T& number) {
    size_t count = 0;
    for (number = 0;
         count < most && count < rest_.size() && IsDigit(rest_[count]); ++count)
      number = number * 10 + (rest_[count] - '0');
    rest_.remove_prefix(count);
    return count >= fewest;
  }

  // Takes the digits of a fraction, and keeps the first six.
  bool TakeFraction(int64_t& micros) {
    const size_t digits = DigitsAhead();
    if (!TakeNumber(1, 6, micros)) return false;
    for (size_t i = digits; i < 6; ++i) micros *= 10;
    rest_.remove_prefix(DigitsAhead());
    return true;
  }

  bool TakeOffset(std::optional<int>& offset) {
    const bool named =
        Take('Z') || Take('z') || TakeWord("UTC") || TakeWord("GMT");
    const bool west = Take('-');
    offset = 0;
    if (!west && !Take('+')) return named;
    int hours = 0, minutes = 0, seconds = 0;
    if (!TakeNumber(2, 2, hours)) return false;
    if ((Take(':') || DigitsAhead() > 0) && !TakeNumber(2, 2, minutes))
      return false;
    if (Take(':') && !TakeNumber(2, 2, seconds)) return false;
    offset = (west ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
    return hours < 24 && minutes < 60 && seconds < 60;
  }

 private:
  static bool IsDigit(char c) { return c >= '0' && c <= '9'; }

  std::string_view rest_;
};

// The fields of a time as they were written. They may be out of range.
struct TimeParts {
  bool TakeHalfOfDay(TimeScanner& in) {
    if (in.TakeWord("AM"))
      afternoon = false;
    else if (in.TakeWord("PM"))
      afternoon = true;
    return afternoon.has_value();
  }

  // Returns nothing unless the calendar and the clock have such a time.
  std::optional<WrittenTime> Checked() const {
    namespace chrono = std::chrono;
    if (year > 10'000 || minute > 59 || second > 59) return std::nullopt;
    if (afternoon ? hour < 1 || hour > 12 : hour > 23) return std::nullopt;
    const chrono::year_month_day date = chrono::year(year) / month / day;
    if (!date.ok()) return std::nullopt;
    chrono::sys_days start(date);
    if (day_of_year) {
      start += chrono::days(*day_of_year - 1);
      if (chrono::year_month_day(start).year() != date.year())
        return std::nullopt;
    }
    const int hours = afternoon ? hour % 12 + (*afternoon ? 12 : 0) : hour;
    return WrittenTime{start.time_since_epoch().count() * kSecondsPerDay +
                           hours * 3600 + minute * 60 + second,
                       micros, offset, has_clock};
  }

  int year = 0, month = 1, day = 1;
  std::optional<int> day_of_year;
  int hour = 0, minute = 0, second = 0;
  int64_t micros = 0;
  std::optional<bool> afternoon;
  std::optional<int> offset;
  bool has_clock = false;
};

enum class DateForm { kNone, kPlain, kEitherOrder, kShortYear };

// Takes the year that ends a date.
DateForm TakeLastYear(TimeScanner& in, DateForm form, TimeParts& parts) {
  const size_t digits = in.DigitsAhead();
  in.TakeNumber(2, 4, parts.year);
  return digits == 4   ? form
         : digits == 2 ? DateForm::kShortYear
                       : DateForm::kNone;
}

// Returns 0 if no separator of a date comes next.
char TakeDateSeparator(TimeScanner& in) {
  for (const char c : {'-', '/', '.', ' '}) {
    if (in.Take(c)) return c;
  }
  return 0;
}

// For kEitherOrder, the first number is taken as the day.
DateForm TakeUsualDate(TimeScanner& in, TimeParts& parts) {
  const size_t digits = in.DigitsAhead();
  if (digits == 8) {  // 20240131
    in.TakeNumber(4, 4, parts.year);
    in.TakeNumber(2, 2, parts.month);
    in.TakeNumber(2, 2, parts.day);
    return DateForm::kPlain;
  }
  if (digits >= 4) {  // 2024-01-31
    in.TakeNumber(4, 5, parts.year);
    const char separator = TakeDateSeparator(in);
    const bool whole = separator != 0 && separator != ' ' &&
                       in.TakeNumber(1, 2, parts.month) && in.Take(separator) &&
                       in.TakeNumber(1, 2, parts.day);
    return whole ? DateForm::kPlain : DateForm::kNone;
  }
  if (digits == 0) {  // Jan 31, 2024
    if (!in.TakeName(kMonthNames, parts.month) || !in.TakeSpaces() ||
        !in.TakeNumber(1, 2, parts.day)) {
      return DateForm::kNone;
    }
    in.Take(',');
    return in.TakeSpaces() ? TakeLastYear(in, DateForm::kPlain, parts)
                           : DateForm::kNone;
  }
  in.TakeNumber(1, 2, parts.day);  // 31-Jan-2024 or 31.01.2024
  const char separator = TakeDateSeparator(in);
  if (separator == 0) return DateForm::kNone;
  const bool named = in.TakeName(kMonthNames, parts.month);
  if (!named && (separator == ' ' || !in.TakeNumber(1, 2, parts.month)))
    return DateForm::kNone;
  if (!in.Take(separator)) return DateForm::kNone;
  return TakeLastYear(in, named ? DateForm::kPlain : DateForm::kEitherOrder,
                      parts);
}

// Takes all that follows a date.
bool TakeUsualClock(TimeScanner& in, TimeParts& parts) {
  if (in.done()) return true;
  parts.has_clock = true;
  if (!in.Take('T') && !in.Take('t')) {
    in.Take(',');
    if (!in.TakeSpaces()) return false;
  }
  const bool compact = in.DigitsAhead() > 2;  // 013000
  if (!in.TakeNumber(1, 2, parts.hour)) return false;
  const auto comes_more = [&] {
    return compact ? in.DigitsAhead() > 0 : in.Take(':');
  };
  const bool has_minute = comes_more();
  if (has_minute && !in.TakeNumber(2, 2, parts.minute)) return false;
  if (has_minute && comes_more()) {
    if (!in.TakeNumber(2, 2, parts.second)) return false;
    if ((in.Take('.') || in.Take(',')) && !in.TakeFraction(parts.micros))
      return false;
  }
  if (in.done()) return has_minute;
  in.TakeSpaces();
  if (!parts.TakeHalfOfDay(in) && !has_minute) return false;
  in.TakeSpaces();
  return in.done() || (in.TakeOffset(parts.offset) && in.done());
}

bool TakeFormatted(TimeScanner& in, std::string_view format, TimeParts& parts);

bool TakeField(TimeScanner& in, char field, TimeParts& parts) {
  int weekday = 0;
  switch (field) {
    case 'Y':
      return in.TakeNumber(4, 4, parts.year);
    case 'y':
      if (!in.TakeNumber(2, 2, parts.year)) return false;
      parts.year += parts.year < 69 ? 2000 : 1900;
      return true;
    case 'm':
      return in.TakeNumber(1, 2, parts.month);
    case 'b':
    case 'B':
      return in.TakeName(kMonthNames, parts.month);
    case 'd':
    case 'e':
      return in.TakeNumber(1, 2, parts.day);
    case 'j':
      return in.TakeNumber(1, 3, parts.day_of_year.emplace());
    case 'a':
    case 'A':
      return in.TakeName(kWeekdayNames, weekday);
    case 'H':
    case 'I':
      parts.has_clock = true;
      return in.TakeNumber(1, 2, parts.hour);
    case 'p':
      return parts.TakeHalfOfDay(in);
    case 'M':
      return in.TakeNumber(1, 2, parts.minute);
    case 'S':
      return in.TakeNumber(1, 2, parts.second);
    case 'f':
      return in.TakeFraction(parts.micros);
    case 'z':
      return in.TakeOffset(parts.offset);
    case 'F':
      return TakeFormatted(in, "%Y-%m-%d", parts);
    case 'T':
      return TakeFormatted(in, "%H:%M:%S", parts);
    default:
      return in.Take(field);
  }
}

bool TakeFormatted(TimeScanner& in, std::string_view format, TimeParts& parts) {
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] == ' ') {
      in.TakeSpaces();
    } else if (format[i] == '%' ? !TakeField(in, format[++i], parts)
                                : !in.Take(format[i])) {
      return false;
    }
  }
  return true;
}

}  // namespace

Spelled ParseUsualTime(std::string_view text) {
  TimeScanner in(text);
  TimeParts parts;
  const DateForm form = TakeUsualDate(in, parts);
  if (form == DateForm::kNone || !TakeUsualClock(in, parts)) return {};
  if (form == DateForm::kShortYear) return {.short_year = true};
  if (form == DateForm::kPlain) return {.plain = parts.Checked()};
  Spelled spelled = {.day_first = parts.Checked()};
  std::swap(parts.day, parts.month);
  spelled.month_first = parts.Checked();
  return spelled;
}

absl::Status CheckTimeFormat(std::string_view format) {
  const auto fault = [&](std::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("the format ", Quoted(format), " ", why));
  };
  std::string fields;
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%') continue;
    if (++i == format.size() ||
        !absl::StrContains("YymbBdejaAHIpMSfzFT%", format[i])) {
      return fault(absl::StrCat("has the unknown field ",
                                Quoted(format.substr(i - 1, 2))));
    }
    fields += format[i];
  }
  // Fields that give the same part count as one.
  absl::StrReplaceAll({{"F", "Ymd"},
                       {"T", "HMS"},
                       {"y", "Y"},
                       {"b", "m"},
                       {"B", "m"},
                       {"e", "d"},
                       {"j", "md"},
                       {"I", "HI"}},
                      &fields);
  const auto count = [&](char field) {
    return std::ranges::count(fields, field);
  };
  if (count('Y') != 1 || count('m') != 1 || count('d') > 1)
    return fault("must have one year, one month (%m) and at most one day");
  if (count('H') > 1 || count('M') > count('H') || count('S') > count('M'))
    return fault(
        "must give the hour before it can have minutes (%M) and "
        "seconds, each once");
  if (count('I') != count('p'))
    return fault("must have both or neither of %I and %p");
  return absl::OkStatus();
}

std::optional<WrittenTime> ParseFormattedTime(std::string_view text,
                                              std::string_view format) {
  TimeScanner in(text);
  TimeParts parts;
  if (!TakeFormatted(in, format, parts) || !in.done()) return std::nullopt;
  return parts.Checked();
}

std::optional<int> ParseOffset(std::string_view text) {
  TimeScanner in(text);
  std::optional<int> offset;
  // In POSIX, "UTC+01" is an hour behind UTC, so it is not taken as a zone.
  const bool both = text.size() > 1 && absl::ascii_isalpha(text[0]) &&
                    text.find_first_of("+-") != text.npos;
  return !both && in.TakeOffset(offset) && in.done() ? offset : std::nullopt;
}

}  // namespace penstock::analysis::internal
