#include "penstock/tools/cli/verbs/events/print.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/tensorboard/curves.h"
#include "penstock/runtime/tensorboard/value.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::cli {
namespace {

using ::penstock::internal::CountCharacters;

using tensorboard::Curve;

// Whether a spreadsheet could take a cell for a formula. Apostrophes are passed
// over, so that the one that guards a cell can always be told from the text.
bool LooksLikeFormula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  // Some spreadsheets take the full-width signs for the plain ones.
  constexpr std::string_view kStarts[] = {"=",  "+",  "-",  "@",  "\t", "\r",
                                          "\n", "＝", "＋", "－", "＠"};
  return std::ranges::any_of(
      kStarts, [&](std::string_view start) { return text.starts_with(start); });
}

void AppendText(std::string& line, std::string_view text, RowFormat format) {
  if (format != RowFormat::kCsv) {
    line += nlohmann::json(text).dump(-1, ' ', false,
                                      nlohmann::json::error_handler_t::replace);
    return;
  }
  const std::string_view guard = LooksLikeFormula(text) ? "'" : "";
  // A spreadsheet may also split cells at a semicolon or a tab.
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) {
    line.append(guard).append(text);
  } else {
    absl::StrAppend(&line, "\"", guard,
                    absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
  }
}

// In the fewest digits that read back as the same T. What is not finite is
// spelled as TensorBoard's server spells it.
template <typename T>
void AppendNumber(std::string& line, T number, RowFormat format) {
  if (!std::isfinite(number)) {
    const char* const infinity = number > 0 ? "Infinity" : "-Infinity";
    const char* const quote = format == RowFormat::kCsv ? "" : "\"";
    absl::StrAppend(&line, quote, std::isnan(number) ? "NaN" : infinity, quote);
    return;
  }
  std::array<char, 32> digits;
  line.append(digits.begin(),
              std::to_chars(digits.begin(), digits.end(), number).ptr);
}

// Draws the curve as a row of bars. Each stands for an equal share of the
// points and is as high as their mean, or is "!" if none of them is finite.
std::string Sparkline(const Curve& curve) {
  constexpr std::array kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const size_t count = curve.points.size();
  const size_t width = std::min<size_t>(count, 24);
  // The values are halved, since the whole range may overflow a double.
  const double range = curve.max / 2 - curve.min / 2;
  std::string line;
  for (size_t bar = 0; bar < width; ++bar) {
    double sum = 0;
    int finite = 0;
    for (size_t i = bar * count / width; i < (bar + 1) * count / width; ++i) {
      const double value = curve.points[i].value;
      if (!std::isfinite(value)) continue;
      sum += range > 0 ? (value / 2 - curve.min / 2) / range : 0.5;
      ++finite;
    }
    line += finite == 0 ? "!"
                        : kBars[std::lround(sum / finite * (kBars.size() - 1))];
  }
  return line;
}

}  // namespace

RowPrinter::RowPrinter(std::ostream& out, RowFormat format)
    : out_(out), format_(format) {
  if (format_ == RowFormat::kCsv) out_ << "run,tag,step,wall_time,value\n";
  if (format_ == RowFormat::kJsonArray) out_ << "[";
}

void RowPrinter::Print(const tensorboard::Value& scalar) {
  const bool csv = format_ == RowFormat::kCsv;
  line_.clear();
  if (format_ == RowFormat::kJsonArray) line_ += empty_ ? "\n" : ",\n";
  if (!csv) line_ += R"({"run":)";
  AppendText(line_, scalar.run, format_);
  line_ += csv ? "," : R"(,"tag":)";
  AppendText(line_, scalar.tag, format_);
  absl::StrAppend(&line_, csv ? "," : R"(,"step":)", scalar.step,
                  csv ? "," : R"(,"wall_time":)");
  AppendNumber(line_, scalar.wall_time, format_);
  line_ += csv ? "," : R"(,"value":)";
  if (scalar.single_precision) {
    AppendNumber(line_, static_cast<float>(scalar.scalar), format_);
  } else {
    AppendNumber(line_, scalar.scalar, format_);
  }
  if (!csv) line_ += '}';
  if (format_ != RowFormat::kJsonArray) line_ += '\n';
  out_ << line_;
  empty_ = false;
}

void RowPrinter::Finish() {
  if (format_ == RowFormat::kJsonArray) out_ << (empty_ ? "]\n" : "\n]\n");
}

std::string SummaryTable(const std::vector<Curve>& curves) {
  constexpr size_t kColumns = 8;
  std::vector<std::array<std::string, kColumns>> rows = {
      {"RUN", "TAG", "POINTS", "STEPS", "MIN", "MAX", "LAST", "CURVE"}};
  for (const Curve& curve : curves) {
    rows.push_back({Printable(absl::Utf8SafeCHexEscape(curve.run)),
                    Printable(absl::Utf8SafeCHexEscape(curve.tag)),
                    absl::StrCat(curve.count),
                    absl::StrCat(curve.points.front().step, "..",
                                 curve.points.back().step),
                    absl::StrCat(curve.min), absl::StrCat(curve.max),
                    absl::StrCat(curve.points.back().value), Sparkline(curve)});
  }
  std::array<size_t, kColumns> widths = {};
  for (const auto& row : rows) {
    for (size_t i = 0; i < kColumns; ++i) {
      widths[i] = std::max(widths[i], CountCharacters(row[i]));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    for (size_t i = 0; i + 1 < kColumns; ++i) {
      table.append(row[i]).append(widths[i] - CountCharacters(row[i]) + 2, ' ');
    }
    absl::StrAppend(&table, row.back(), "\n");
  }
  return table;
}

}  // namespace penstock::cli
