#include "penstock/runtime/analysis/formats/widening.h"

#include <algorithm>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

namespace {

bool Covers(Type wide, Type narrow) {
  return wide == narrow || (wide == Type{Kind::kText} && !narrow.list) ||
         (wide == Type{Kind::kNumber, narrow.list} &&
          narrow.kind == Kind::kInteger);
}

}  // namespace

absl::Status Widen(std::vector<Field>& columns,
                   const std::vector<Field>& others) {
  for (Field& column : columns) {
    const auto other = std::ranges::find(others, column.name, &Field::name);
    if (other == others.end() || other->blank) continue;
    if (column.blank) column = *other;
    column.holds_times &= other->holds_times;
    for (const auto member : {&Shape::width, &Shape::min_id, &Shape::max_id}) {
      if (column.shape.*member != other->shape.*member)
        (column.shape.*member).reset();
    }
    if (Covers(column.type, other->type)) continue;
    if (!Covers(other->type, column.type)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the column '", column.name, "' has the type ", ToString(other->type),
          ", but in earlier files ", ToString(column.type)));
    }
    column.type = other->type;
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal
