#include "penstock/codegen/internal/initializer.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace penstock::codegen::internal {
namespace {

constexpr size_t kCodeWidth = 100;
constexpr size_t kIndentStep = 2;

}  // namespace

void Initializer::Add(std::string_view member, Initializer item) {
  if (!member.empty()) item.prefix_ = absl::StrCat(".", member, " = ");
  depth_ = std::max(depth_, item.depth_ + 1);
  items_.push_back(std::move(item));
}

bool Initializer::AppendFlat(size_t limit, std::string& line) const {
  if (!lines_.empty()) {
    if (lines_.size() > 1 || absl::StrContains(lines_[0], '\n')) return false;
    line += lines_[0];
    return line.size() <= limit;
  }
  line += '{';
  for (const Initializer& item : items_) {
    absl::StrAppend(&line, &item == items_.data() ? "" : ", ", item.prefix_);
    if (!item.AppendFlat(limit, line)) return false;
  }
  line += '}';
  return line.size() <= limit;
}

std::string Initializer::Print(size_t indent, size_t column) const {
  const std::string inner(indent + kIndentStep, ' ');
  if (!lines_.empty()) return absl::StrJoin(lines_, "\n" + inner);

  // One column is left for the comma or semicolon that follows.
  const size_t room = kCodeWidth - std::min(column + 1, kCodeWidth);
  if (std::string line; AppendFlat(room, line)) return line;
  std::string code = "{\n";
  for (const Initializer& item : items_) {
    absl::StrAppend(
        &code, inner, item.prefix_,
        item.Print(inner.size(), inner.size() + item.prefix_.size()), ",\n");
  }
  return absl::StrCat(code, std::string(indent, ' '), "}");
}

}  // namespace penstock::codegen::internal
