// Lays a comparison out for a terminal.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/utf8.h"
#include "penstock/tools/history/comparison.h"

namespace penstock::history {
namespace {

using ::penstock::internal::BytesOfCharacters;
using ::penstock::internal::CountCharacters;

constexpr size_t kGap = 2;
constexpr size_t kMaxCellWidth = 40;
constexpr size_t kMinCellWidth = 10;

// The title and then the cells of one column.
struct TextColumn {
  std::vector<std::string> cells;
  size_t width = 0;
};

// Cuts out the middle, since paths and names tend to differ at their ends.
std::string FitCell(std::string text, size_t width) {
  const size_t length = CountCharacters(text);
  if (length <= width) return text;
  const size_t head = (width - 1) / 2;
  const size_t tail = width - 1 - head;
  return absl::StrCat(text.substr(0, BytesOfCharacters(text, head)), "…",
                      text.substr(BytesOfCharacters(text, length - tail)));
}

TextColumn LayOutColumn(const Comparison& table, const Column& column,
                        size_t title_width, size_t cell_width) {
  TextColumn result;
  const auto add = [&](const std::string& text, size_t width) {
    result.cells.push_back(FitCell(
        absl::StrReplaceAll(Printable(text), {{"\n", "\\n"}, {"\t", "\\t"}}),
        width));
    result.width = std::max(result.width, CountCharacters(result.cells.back()));
  };
  add(column.kind == Column::Kind::kFact ? absl::AsciiStrToUpper(column.title)
                                         : column.title,
      title_width);
  for (const Row& row : table.rows) {
    if (row.Find(column) == nullptr) {
      result.cells.emplace_back();
    } else {
      add(row.Text(column), cell_width);
    }
  }
  return result;
}

// Leaves out a run that has no value in any of `columns`.
void AppendBlock(const TextColumn& ids, std::span<const TextColumn> columns,
                 std::string& text) {
  if (!text.empty()) text += "\n";
  for (size_t row = 0; row < ids.cells.size(); ++row) {
    if (std::ranges::all_of(columns, [&](const TextColumn& column) {
          return column.cells[row].empty();
        })) {
      continue;
    }
    text += ids.cells[row];
    size_t padding = ids.width - CountCharacters(ids.cells[row]);
    for (const TextColumn& column : columns) {
      const std::string& cell = column.cells[row];
      padding += kGap;
      if (!cell.empty()) text.append(std::exchange(padding, 0), ' ') += cell;
      padding += column.width - CountCharacters(cell);
    }
    text += "\n";
  }
}

}  // namespace

std::string ComparisonText(const Comparison& table, size_t width) {
  constexpr size_t kAny = std::string::npos;
  const TextColumn ids = LayOutColumn(table, table.columns.front(), kAny, kAny);
  const size_t room =
      width == 0
          ? kAny
          : std::max(width, ids.width + kGap + kMinCellWidth) - ids.width;
  const size_t cell_width =
      width == 0 ? kAny : std::min(room - kGap, kMaxCellWidth);
  std::string text;
  std::vector<TextColumn> block;
  size_t used = 0;
  for (const Column& column : std::span(table.columns).subspan(1)) {
    if (!column.is_shown) continue;
    TextColumn next = LayOutColumn(table, column, room - kGap, cell_width);
    if (used + kGap + next.width > room) {
      AppendBlock(ids, block, text);
      block.clear();
      used = 0;
    }
    used += kGap + next.width;
    block.push_back(std::move(next));
  }
  AppendBlock(ids, block, text);
  return text;
}

}  // namespace penstock::history
