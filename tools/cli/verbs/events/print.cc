#include "penstock/tools/cli/verbs/events/print.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/tensorboard/curves.h"
#include "penstock/runtime/tensorboard/value.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/utf8.h"
#include "penstock/tools/cli/verbs/events/trials.h"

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

std::string Shown(std::string_view text) {
  return Printable(absl::Utf8SafeCHexEscape(text));
}

// Lines up rows that have equally many cells.
std::string Aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], CountCharacters(row[i]));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      table.append(row[i]).append(widths[i] - CountCharacters(row[i]) + 2, ' ');
    }
    absl::StrAppend(&table, row.back(), "\n");
  }
  return table;
}

using Setting = tensorboard::DecodedHyperparameters::mapped_type;

void AppendCell(std::string& line, const Setting& setting, RowFormat format) {
  if (const auto* text = std::get_if<std::string>(&setting)) {
    AppendText(line, *text, format);
  } else if (const auto* flag = std::get_if<bool>(&setting)) {
    line += *flag ? "true" : "false";
  } else if (const double number = std::get<double>(setting);
             std::abs(number) <= 0x1p53 && number == std::trunc(number)) {
    // A count such as 100000 would otherwise come as 1e+05.
    absl::StrAppend(&line, static_cast<int64_t>(number));
  } else {
    AppendNumber(line, number, format);
  }
}

void AppendCell(std::string& line, const FinalMetric& metric,
                RowFormat format) {
  if (metric.single_precision) {
    AppendNumber(line, static_cast<float>(metric.value), format);
  } else {
    AppendNumber(line, metric.value, format);
  }
}

std::string TableCell(const Setting& setting) {
  if (const auto* text = std::get_if<std::string>(&setting))
    return Shown(*text);
  std::string cell;
  AppendCell(cell, setting, RowFormat::kCsv);
  return cell;
}

std::string TableCell(const FinalMetric& metric) {
  return absl::StrCat(metric.value);
}

// Returns the names that any trial has in `member`.
template <typename Map>
std::set<std::string> Columns(const std::vector<TrialRow>& trials,
                              Map TrialRow::* member) {
  std::set<std::string> names;
  for (const TrialRow& trial : trials) {
    for (const auto& [name, value] : trial.*member) names.insert(name);
  }
  return names;
}

template <typename Map>
void AppendObject(std::string& line, const Map& cells) {
  line += '{';
  for (const auto& [name, cell] : cells) {
    if (line.back() != '{') line += ',';
    AppendText(line, name, RowFormat::kJsonArray);
    line += ':';
    AppendCell(line, cell, RowFormat::kJsonArray);
  }
  line += '}';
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
  AppendCell(line_, FinalMetric{scalar.scalar, scalar.single_precision},
             format_);
  if (!csv) line_ += '}';
  if (format_ != RowFormat::kJsonArray) line_ += '\n';
  out_ << line_;
  empty_ = false;
}

void RowPrinter::Finish() {
  if (format_ == RowFormat::kJsonArray) out_ << (empty_ ? "]\n" : "\n]\n");
}

std::string SummaryTable(const std::vector<Curve>& curves) {
  std::vector<std::vector<std::string>> rows = {
      {"RUN", "TAG", "POINTS", "STEPS", "MIN", "MAX", "LAST", "CURVE"}};
  for (const Curve& curve : curves) {
    rows.push_back({Shown(curve.run), Shown(curve.tag),
                    absl::StrCat(curve.count),
                    absl::StrCat(curve.points.front().step, "..",
                                 curve.points.back().step),
                    absl::StrCat(curve.min), absl::StrCat(curve.max),
                    absl::StrCat(curve.points.back().value), Sparkline(curve)});
  }
  return Aligned(rows);
}

std::string TrialsTable(const std::vector<TrialRow>& trials) {
  std::vector<std::vector<std::string>> rows = {{"RUN"}};
  for (const TrialRow& trial : trials) rows.push_back({Shown(trial.run)});
  const auto add_columns = [&](auto member) {
    const std::set<std::string> names = Columns(trials, member);
    if (names.empty()) return;
    for (auto& row : rows) row.emplace_back("|");
    for (const std::string& name : names) {
      rows[0].push_back(Shown(name));
      for (size_t i = 0; i < trials.size(); ++i) {
        const auto& cells = trials[i].*member;
        rows[i + 1].push_back(cells.contains(name) ? TableCell(cells.at(name))
                                                   : "-");
      }
    }
  };
  add_columns(&TrialRow::hyperparameters);
  add_columns(&TrialRow::metrics);
  return Aligned(rows);
}

std::string TrialsCsv(const std::vector<TrialRow>& trials) {
  std::string header = "run";
  std::vector<std::string> lines(trials.size());
  for (size_t i = 0; i < trials.size(); ++i) {
    AppendText(lines[i], trials[i].run, RowFormat::kCsv);
  }
  // The prefix keeps a hyperparameter apart from a metric of the same name.
  const auto add_columns = [&](const char* prefix, auto member) {
    for (const std::string& name : Columns(trials, member)) {
      AppendText(header += ',', prefix + name, RowFormat::kCsv);
      for (size_t i = 0; i < trials.size(); ++i) {
        const auto& cells = trials[i].*member;
        lines[i] += ',';
        if (cells.contains(name)) {
          AppendCell(lines[i], cells.at(name), RowFormat::kCsv);
        }
      }
    }
  };
  add_columns("hparams.", &TrialRow::hyperparameters);
  add_columns("metrics.", &TrialRow::metrics);
  std::string csv = header + "\n";
  for (const std::string& line : lines) absl::StrAppend(&csv, line, "\n");
  return csv;
}

std::string TrialsJson(const std::vector<TrialRow>& trials) {
  std::string json = "[";
  for (const TrialRow& trial : trials) {
    json += &trial == trials.data() ? "\n" : ",\n";
    AppendText(json += R"({"run":)", trial.run, RowFormat::kJsonArray);
    AppendObject(json += R"(,"hparams":)", trial.hyperparameters);
    AppendObject(json += R"(,"metrics":)", trial.metrics);
    json += '}';
  }
  return json + (trials.empty() ? "]\n" : "\n]\n");
}

}  // namespace penstock::cli
