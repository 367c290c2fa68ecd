#include "penstock/runtime/analysis/formats/csv/column.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/analysis/formats/csv/json_lists.h"
#include "penstock/runtime/analysis/formats/time_cells.h"
#include "penstock/runtime/analysis/times/spelling.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

struct MarksSeen {
  bool point = false;
  bool comma = false;
};

// A column that holds anything but numbers shows no mark.
MarksSeen MarksIn(const Cells& texts, char separator) {
  MarksSeen seen;
  for (size_t i = 0; i < texts.size; ++i) {
    if (!texts.Has(i)) continue;
    const bool point = PlainNumber(texts.Text(i), '.').has_value();
    const bool comma = PlainNumber(texts.Text(i), ',').has_value();
    if (!point && !comma) return {};
    // Between commas, "1.234" is not taken for a thousand.
    const bool bare_point =
        separator == ',' && texts.Text(i).find('.') != std::string_view::npos;
    seen.point |= point && (!comma || bare_point);
    seen.comma |= !point;
  }
  return seen;
}

// A quick test that spares most numbers a closer look.
bool CannotBeCode(std::string_view number) {
  constexpr size_t kShort = 15;
  absl::ConsumePrefix(&number, "-");
  return !number.empty() && number.size() <= kShort &&
         absl::ascii_isdigit(number[0]) && !HasLeadingZero(number);
}

bool AreAllTimes(const Cells& texts) {
  for (size_t i = 0; i < texts.size; ++i) {
    if (!texts.Has(i)) continue;
    const std::string_view text = absl::StripAsciiWhitespace(texts.Text(i));
    if (!ParseUsualTime(text).IsTime() && !MeansNoTime(text)) return false;
  }
  return true;
}

}  // namespace

std::optional<Misfit> CsvColumn::Read(CsvRows& rows, size_t place, Type type,
                                      NumberStyle style) {
  if (!style.doubts_points) {
    const char mark = style.mark.value_or('.');
    if (type == Type{Kind::kNumber} &&
        rows.Numbers<double>(place, mark, result))
      return std::nullopt;
    if (type == Type{Kind::kInteger} &&
        rows.Numbers<int64_t>(place, mark, result))
      return std::nullopt;
  }
  rows.Text(place, type.list ? Kind::kNumber : type.kind, text);
  if (!type.list)
    return CastStyledText(text.cells, type.kind, style, plain, result);
  if (auto misfit = SplitJsonLists(text.cells, items)) return misfit;
  return InRow(items.cells, CastText(items.cells, type.kind, '.', result));
}

std::optional<Misfit> CsvColumn::Read(CsvRows& rows, size_t place,
                                      const Field& field, NumberStyle style) {
  if (field.type.kind != Kind::kTime)
    return Read(rows, place, field.type, style);
  if (!times) times.emplace(field);
  rows.Text(place, Kind::kTime, text);
  if (!field.type.list) return CastToTimes(text.cells, *times, result);
  if (auto misfit = SplitJsonLists(text.cells, items)) return misfit;
  return InRow(items.cells, CastToTimes(items.cells, *times, result));
}

absl::Status CellError(CsvRows& rows, std::string_view column,
                       const Misfit& misfit) {
  return absl::InvalidArgumentError(
      absl::StrCat("line ", rows.Line(misfit.index), ", column ",
                   Quoted(column), ": ", misfit.why));
}

NumberStyle FindNumberStyle(CsvRows& rows, size_t columns, char separator,
                            bool separator_given) {
  MarksSeen seen;
  Buffer text;
  // The scan meets a faulty row again, and reports it.
  while (!seen.point && !seen.comma && rows.Next().value_or(0) > 0) {
    for (size_t place = 0; place < columns; ++place) {
      rows.Text(place, Kind::kNumber, text);
      const MarksSeen here = MarksIn(text.cells, separator);
      seen.point |= here.point;
      seen.comma |= here.comma;
    }
  }
  if (seen.point != seen.comma) return {seen.point ? '.' : ','};
  // Semicolons mostly come from countries that write a decimal comma.
  return {.doubts_points = seen.comma ? separator != ','
                                      : separator == ';' && !separator_given};
}

void TypeGuess::See(CsvRows& rows, size_t place, std::string_view name,
                    NumberStyle style, CsvColumn& column) {
  rows.Text(place, Kind::kNumber, column.text);
  const char mark = style.mark.value_or('.');
  const bool all_numbers =
      !CastText(column.text.cells, Kind::kNumber, mark, column.result);
  Count(rows, column.text.cells, mark, all_numbers);
  all_times_ = all_times_ && AreAllTimes(column.text.cells);
  std::erase_if(types_, [&](Type type) {
    const bool is_number = type == Type{Kind::kNumber};
    if (has_leading_zeros_ || (is_number && too_long_for_float_)) return true;
    const auto misfit = column.Read(rows, place, type, style);
    if (misfit && is_number) no_number_ = CellError(rows, name, *misfit);
    return misfit.has_value();
  });
}

void TypeGuess::Count(CsvRows& rows, const Cells& texts, char mark,
                      bool all_numbers) {
  for (size_t i = 0; i < texts.size; ++i) {
    if (!texts.Has(i)) continue;
    if (all_numbers && CannotBeCode(texts.Text(i))) {
      ++numbers_;
      continue;
    }
    std::optional<std::string> plain = PlainNumber(texts.Text(i), mark);
    if (!plain) plain = PlainNumber(texts.Text(i), mark == '.' ? ',' : '.');
    if (plain) {
      ++numbers_;
      has_leading_zeros_ |= HasLeadingZero(*plain);
      too_long_for_float_ |= IsTooLongForFloat(*plain);
    } else if (strays_++ == 0) {
      first_stray_ =
          absl::StrCat(Quoted(texts.Text(i)), " on line ", rows.Line(i));
    }
  }
}

absl::StatusOr<Type> TypeGuess::type() const {
  if (blank()) return Type{Kind::kNumber};
  if (!types_.empty()) return types_.front();
  const bool is_code = has_leading_zeros_ || too_long_for_float_;
  if (strays_ == 0 && !is_code && !no_number_.ok()) return no_number_;
  return Type{Kind::kText};
}

std::optional<std::string> TypeGuess::Warning(std::string_view name) const {
  if (!types_.empty() || has_leading_zeros_ || strays_ == 0 ||
      numbers_ < 4 * strays_) {
    return std::nullopt;
  }
  return absl::StrCat("column ", Quoted(name), " is text, although ", numbers_,
                      " of its ", numbers_ + strays_,
                      " values are numbers; the first other is ", first_stray_,
                      "; if that means null, add it to the nulls");
}

}  // namespace penstock::analysis::internal
