#include "penstock/runtime/analysis/kernels/operands.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/frame.h"

namespace penstock::analysis::internal {

bool HasTypes(const KernelCall& call, Type result,
              std::initializer_list<Type> operands) {
  return call.type == result &&
         std::ranges::equal(call.operands, operands,
                            [](const Operand& operand, Type type) {
                              return operand.type == type;
                            });
}

bool HasKinds(const KernelCall& call, Kind result,
              const std::vector<Kind>& operands) {
  if (call.operands.size() != operands.size()) return false;
  bool list = false;
  for (size_t i = 0; i < operands.size(); ++i) {
    const auto& type = call.operands[i].type;
    if (!type || type->kind != operands[i]) return false;
    list |= type->list;
  }
  return call.type == Type{result, list};
}

bool IsScalar(const Operand& operand) {
  return operand.constant && operand.type && !operand.type->list &&
         !operand.constant->front().IsNull(0);
}

Shape KnownShape(const Operand& operand) {
  Shape shape = operand.shape;
  if (!operand.constant || !operand.type) return shape;
  const Array& constant = operand.constant->front();
  if (constant.IsNullRow(0)) return shape;
  if (operand.type->list) {
    shape.width = constant.size();
  } else if (operand.type->kind == Kind::kInteger) {
    shape.min_id = shape.max_id = constant.integers()[0];
  }
  return shape;
}

Shape EitherRange(const Shape& a, const Shape& b) {
  if (!a.min_id || !a.max_id || !b.min_id || !b.max_id) return {};
  return {.min_id = std::min(*a.min_id, *b.min_id),
          .max_id = std::max(*a.max_id, *b.max_id)};
}

absl::Status CheckWidth(int64_t width) {
  constexpr int64_t kMaxWidth = 65'536;
  if (width >= 0 && width <= kMaxWidth) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the width must be from 0 to ", kMaxWidth, ", not ", width));
}

absl::Status IntegerOverflow() {
  return absl::OutOfRangeError("the result does not fit in a 64-bit integer");
}

absl::Status TooManyItems() {
  return absl::ResourceExhaustedError(absl::StrCat(
      "the lists of one batch have more than ", INT32_MAX, " items"));
}

}  // namespace penstock::analysis::internal
