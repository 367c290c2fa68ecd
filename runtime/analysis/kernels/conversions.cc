// Conversions between kinds.

#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/itemwise.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/kernels/text_function.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

template <typename To, typename From>
To Widen(From x) {
  return static_cast<To>(x);
}

Exact Truncate(double x) {
  if (x >= -0x1p63 && x < 0x1p63) return {static_cast<int64_t>(x)};
  return {0, std::isnan(x) ? Exact::kNull : Exact::kOverflow};
}

template <typename T>
std::optional<T> Read(std::string_view text) {
  T value;
  if constexpr (std::is_same_v<T, double>) {
    if (absl::SimpleAtod(text, &value)) return value;
  } else {
    if (absl::SimpleAtoi(text, &value)) return value;
  }
  return std::nullopt;
}

absl::Status Unreadable(std::string_view text, Kind kind) {
  constexpr size_t kShown = 60;
  return absl::InvalidArgumentError(
      absl::StrCat("\"", absl::CHexEscape(text.substr(0, kShown)),
                   text.size() > kShown ? "...\"" : "\"", " is not ",
                   kind == Kind::kNumber ? "a number" : "a 64-bit integer",
                   "; set `invalid_is_null` to get null for such text"));
}

template <typename T>
absl::StatusOr<Kernel> Parse(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const bool invalid_is_null = parameters.Get<bool>();
  if (!parameters.Done()) return BadCall();
  PENSTOCK_ASSIGN_OR_RETURN(
      Kernel kernel, TextKernel<T>(call, [](std::string_view text, TextArena&) {
        return Read<T>(text);
      }));
  if (invalid_is_null) return kernel;
  kernel.run = [run = std::move(kernel.run)](OperandCells in, Buffer& out) {
    PENSTOCK_RETURN_IF_ERROR(run(in, out));
    for (size_t i = 0; out.cells.present && i < out.cells.size; ++i) {
      if (in[0]->Has(i) && !out.cells.Has(i))
        return Unreadable(in[0]->Text(i), kKindOfCell<T>);
    }
    return absl::OkStatus();
  };
  return kernel;
}

absl::StatusOr<Kernel> ToNumber(const KernelCall& call) {
  if (HasKinds(call, Kind::kNumber, {Kind::kText})) return Parse<double>(call);
  return ItemKernel<Widen<double, int64_t>, Widen<double, uint8_t>>(call);
}

absl::StatusOr<Kernel> ToInteger(const KernelCall& call) {
  if (HasKinds(call, Kind::kInteger, {Kind::kText}))
    return Parse<int64_t>(call);
  PENSTOCK_ASSIGN_OR_RETURN(
      Kernel kernel, (ItemKernel<Truncate, Widen<int64_t, uint8_t>>(call)));
  if (call.operands[0].type->kind == Kind::kBoolean) {
    kernel.shape.min_id = 0;
    kernel.shape.max_id = 1;
  }
  return kernel;
}

std::string_view Print(uint8_t x, TextArena&) { return x ? "true" : "false"; }

std::string_view Print(int64_t x, TextArena& arena) {
  char digits[24];
  return arena.Copy({digits, std::to_chars(digits, std::end(digits), x).ptr});
}

std::string_view Print(double x, TextArena& arena) {
  if (std::isnan(x)) return "nan";
  // This is the range in which Python prints no exponent.
  const bool plain = x == 0 || (std::fabs(x) >= 1e-4 && std::fabs(x) < 1e16);
  char digits[32];
  return arena.Copy(
      {digits, std::to_chars(digits, std::end(digits), x,
                             plain ? std::chars_format::fixed
                                   : std::chars_format::scientific)
                   .ptr});
}

template <typename T>
absl::Status RunToText(OperandCells in, Buffer& out) {
  out.text.Clear();
  auto* texts = out.Like<std::string_view>(*in[0]);
  for (size_t i = 0; i < in[0]->size; ++i)
    texts[i] = Print(in[0]->values<T>()[i], out.text);
  return absl::OkStatus();
}

absl::StatusOr<Kernel> ToText(const KernelCall& call) {
  if (HasKinds(call, Kind::kText, {Kind::kNumber}))
    return OverItems(call, {RunToText<double>});
  if (HasKinds(call, Kind::kText, {Kind::kInteger}))
    return OverItems(call, {RunToText<int64_t>});
  if (HasKinds(call, Kind::kText, {Kind::kBoolean}))
    return OverItems(call, {RunToText<uint8_t>});
  return BadCall();
}

}  // namespace

void AddConversionKernels(KernelRegistry& kernels) {
  kernels["ToNumber"] = ToNumber;
  kernels["ToInteger"] = ToInteger;
  kernels["ToText"] = ToText;
}

}  // namespace penstock::analysis::internal
