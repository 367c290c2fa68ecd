// A fitted transform as text for people.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "penstock/runtime/analysis/checking/statistics.h"
#include "penstock/runtime/analysis/checking/training.h"
#include "penstock/runtime/analysis/checking/wording.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/inspect.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

// Each line has the same number of cells.
using Lines = std::vector<std::vector<std::string>>;

// Adds nothing if there are no lines.
void AddSection(std::string_view title, Lines lines, std::string& text) {
  if (lines.empty()) return;
  // A long cell is not worth pushing all other lines aside for.
  constexpr size_t kMaxWidth = 40;
  std::vector<size_t> widths(lines[0].size());
  for (std::vector<std::string>& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      line[i] = absl::StrReplaceAll(Printable(line[i]), {{"\n", "\\n"}});
      if (line[i].size() <= kMaxWidth)
        widths[i] = std::max(widths[i], line[i].size());
    }
  }
  absl::StrAppend(&text, text.empty() ? "" : "\n", title, "\n");
  for (std::vector<std::string>& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      line[i].resize(std::max(line[i].size(), widths[i]), ' ');
      absl::StrAppend(&text, "  ", line[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += "\n";
  }
}

std::string ProfileText(const InputProfile& profile) {
  const Kind kind = profile.type.kind;
  std::string text =
      absl::StrCat(CountOf(profile.rows, "row"), ", ",
                   Percent(ShareOf(profile.null_rows, profile.rows)), " null");
  if (profile.categorical()) {
    return absl::StrCat(text, ", ",
                        CountOf(std::ssize(profile.tokens), "common token"));
  }
  if (std::isnan(profile.median)) return text;
  if (kind != Kind::kText)
    absl::StrAppend(&text, ", ", RangeText(profile.low, profile.high, kind));
  // A profile blurs the median over its neighbours, so that it reveals no row.
  // In a small sample those are most of the values.
  constexpr int64_t kLeastForMedian = 40;
  if (kind == Kind::kBoolean || profile.sampled < kLeastForMedian) return text;
  return absl::StrCat(text, ", median ", kind == Kind::kText ? "length " : "",
                      "about ", MeasureText(profile.median, kind));
}

Lines InputLines(const std::vector<TrainedInput>& inputs) {
  Lines lines;
  for (const TrainedInput& input : inputs) {
    lines.push_back(
        {input.field.name, ToString(input.field.type),
         absl::StrCat(input.profile ? ProfileText(*input.profile) : "",
                      input.fit_only ? " (read only by the fit)" : "")});
  }
  return lines;
}

Lines OutputLines(const FittedTransform& fitted) {
  Lines lines;
  for (const Field& output : fitted.outputs()) {
    std::string type = ToString(output.type);
    const Shape& shape = output.shape;
    if (shape.width) absl::StrAppend(&type, ", width ", *shape.width);
    if (shape.min_id && shape.max_id)
      absl::StrAppend(&type, ", ids ", *shape.min_id, " to ", *shape.max_id);
    const Node& node = *fitted.internal_fitted().columns[lines.size()].node;
    lines.push_back({output.name, type, Describe(node)});
  }
  return lines;
}

std::string CellText(const Array& array, size_t row) {
  Buffer view;
  View(array, row, 1, 1, view);
  Array cell("", array.type());
  Append(view.cells, cell);
  const std::string text = ToString(cell);
  return text.substr(1, text.size() - 2);
}

// A table of one array takes one line, and any other a line for each row.
void AddValue(const std::string& name, const Frame& frame, bool is_table,
              size_t top, Lines& lines) {
  if (!is_table) {
    lines.push_back({name, CellText(frame[0], 0)});
    return;
  }
  const size_t rows = frame.empty() ? 0 : frame[0].rows();
  std::vector<std::string> shown;
  for (size_t row = 0; row < std::min(rows, top); ++row) {
    shown.push_back(
        absl::StrJoin(frame, ", ", [row](std::string* out, const Array& array) {
          out->append(CellText(array, row));
        }));
  }
  if (rows > top) shown.push_back(absl::StrCat("and ", rows - top, " more"));
  if (frame.size() == 1 && !frame[0].type().list) {
    lines.push_back({name, absl::StrJoin(shown, ", ")});
    return;
  }
  std::vector<std::string> columns;
  for (const Array& array : frame) columns.push_back(array.name());
  lines.push_back(
      {name, absl::StrCat(CountOf(static_cast<int64_t>(rows), "row"), " of ",
                          absl::StrJoin(columns, ", "))});
  for (const std::string& row : shown) lines.push_back({"", "  " + row});
}

std::string TransformText(const FittedTransform& fitted,
                          const std::vector<TrainedInput>& inputs, size_t top) {
  const Fitted& content = fitted.internal_fitted();
  Lines statistics;
  Lines vocabularies;
  for (const HeldValue& value : HeldValues(fitted)) {
    // The expressions of the outputs show these.
    if (value.role == kPlainValue && !value.frame->front().type().list)
      continue;
    if (value.role == "vocabulary") {
      AddValue(value.of, *value.frame, value.is_table, top, vocabularies);
    } else if (value.role == "table") {
      AddValue(absl::StrCat("table of ", value.mapper, "(", value.of, ")"),
               *value.frame, value.is_table, top, statistics);
    } else {
      AddValue(absl::StrCat(value.role, " of ", value.of), *value.frame,
               value.is_table, top, statistics);
    }
  }
  Lines kept;
  for (const auto& [name, node] : content.kept)
    AddValue(name, *node->constant, !node->type, top, kept);
  Lines rules;
  for (const NodePtr& condition : content.rows.drops)
    rules.push_back({"drop", Describe(*condition)});
  for (const Named& part : content.rows.parts)
    rules.push_back({"part", part.name});
  Lines warnings;
  for (const std::string& warning : content.warnings)
    warnings.push_back({warning});

  std::string text;
  AddSection("Inputs", InputLines(inputs), text);
  AddSection("Outputs", OutputLines(fitted), text);
  AddSection("Rows", rules, text);
  AddSection("Statistics", statistics, text);
  AddSection("Vocabularies", vocabularies, text);
  AddSection("Kept", kept, text);
  AddSection("Warnings", warnings, text);
  if (content.profile.empty()) {
    absl::StrAppend(
        &text, "\nThe transform has no profile: ", WhyNoProfile(fitted), ".\n");
  }
  return text;
}

}  // namespace
}  // namespace internal

absl::StatusOr<std::string> InspectAsText(const FittedTransform& fitted,
                                          const InspectOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto inputs, internal::TrainedInputs(fitted));
  return internal::TransformText(fitted, inputs, options.top);
}

}  // namespace penstock::analysis
