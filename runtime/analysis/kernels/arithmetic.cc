// Arithmetic, maths and comparisons.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/itemwise.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

double Add(double a, double b) { return a + b; }
double Subtract(double a, double b) { return a - b; }
double Multiply(double a, double b) { return a * b; }
double Divide(double a, double b) { return a / b; }
double Modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}
double Negate(double x) { return -x; }
double Abs(double x) { return std::fabs(x); }
double Sqrt(double x) { return std::sqrt(x); }
double Log(double x) { return std::log(x); }
double Log1p(double x) { return std::log1p(x); }
double Log2(double x) { return std::log2(x); }
double Log10(double x) { return std::log10(x); }
double Exp(double x) { return std::exp(x); }
// C's pow gives 1 for NaN to the 0 and for 1 to the NaN.
double Pow(double a, double b) {
  return std::isunordered(a, b) ? a + b : std::pow(a, b);
}
double Sin(double x) { return std::sin(x); }
double Cos(double x) { return std::cos(x); }
double Tanh(double x) { return std::tanh(x); }
double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double Floor(double x) { return std::floor(x); }
double Ceil(double x) { return std::ceil(x); }
double Round(double x) { return std::rint(x); }
bool IsNan(double x) { return std::isnan(x); }
bool IsFinite(double x) { return std::isfinite(x); }

Exact::Fault OverflowIf(bool overflow) {
  return overflow ? Exact::kOverflow : Exact::kNone;
}
Exact AddExactly(int64_t a, int64_t b) {
  Exact sum;
  sum.fault = OverflowIf(__builtin_add_overflow(a, b, &sum.value));
  return sum;
}
Exact SubtractExactly(int64_t a, int64_t b) {
  Exact difference;
  difference.fault =
      OverflowIf(__builtin_sub_overflow(a, b, &difference.value));
  return difference;
}
Exact MultiplyExactly(int64_t a, int64_t b) {
  Exact product;
  product.fault = OverflowIf(__builtin_mul_overflow(a, b, &product.value));
  return product;
}
Exact NegateExactly(int64_t x) { return SubtractExactly(0, x); }
Exact AbsExactly(int64_t x) { return x < 0 ? NegateExactly(x) : Exact{x}; }
// The CPU traps on the least integer divided by -1, in both of these.
Exact FloorDivide(int64_t a, int64_t b) {
  if (b == 0) return {0, Exact::kNull};
  if (b == -1) return NegateExactly(a);
  return {a / b - (a % b != 0 && (a < 0) != (b < 0))};
}
Exact ModuloExactly(int64_t a, int64_t b) {
  if (b == 0) return {0, Exact::kNull};
  const int64_t rest = b == -1 ? 0 : a % b;
  return {rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest};
}

// std::min and std::max give their first argument if either is NaN.
template <typename T>
T Least(T a, T b) {
  return std::isnan(b) ? b : std::min(a, b);
}
template <typename T>
T Greatest(T a, T b) {
  return std::isnan(b) ? b : std::max(a, b);
}
template <typename T>
T Clip(T x, T low, T high) {
  return Least(Greatest(x, low), high);
}

template <typename T>
bool Equal(T a, T b) {
  return a == b;
}
template <typename T>
bool NotEqual(T a, T b) {
  return a != b;
}
template <typename T>
bool Less(T a, T b) {
  return a < b;
}
template <typename T>
bool LessOrEqual(T a, T b) {
  return a <= b;
}

absl::StatusOr<Kernel> ModuloKernel(const KernelCall& call) {
  PENSTOCK_ASSIGN_OR_RETURN(Kernel kernel,
                            (ItemKernel<Modulo, ModuloExactly>(call)));
  const Shape divisor = KnownShape(call.operands[1]);
  if (divisor.min_id > 0 && divisor.max_id > 0) {
    kernel.shape.min_id = 0;
    kernel.shape.max_id = *divisor.max_id - 1;
  }
  return kernel;
}

absl::StatusOr<Kernel> ClipKernel(const KernelCall& call) {
  PENSTOCK_ASSIGN_OR_RETURN(Kernel kernel,
                            (ItemKernel<Clip<double>, Clip<int64_t>>(call)));
  if (!IsScalar(call.operands[1]) || !IsScalar(call.operands[2])) return kernel;
  const Array& low = call.operands[1].constant->front();
  const Array& high = call.operands[2].constant->front();
  const bool integers = call.type.kind == Kind::kInteger;
  if (integers ? low.integers()[0] > high.integers()[0]
               : low.numbers()[0] > high.numbers()[0]) {
    return absl::InvalidArgumentError("the low bound is above the high one");
  }
  if (integers) {
    kernel.shape.min_id = low.integers()[0];
    kernel.shape.max_id = high.integers()[0];
  }
  return kernel;
}

}  // namespace

void AddArithmeticKernels(KernelRegistry& kernels) {
  using Text = std::string_view;
  const struct {
    const char* name;
    absl::StatusOr<Kernel> (*factory)(const KernelCall&);
  } all[] = {
      {"Add", ItemKernel<Add, AddExactly>},
      {"Subtract", ItemKernel<Subtract, SubtractExactly>},
      {"Multiply", ItemKernel<Multiply, MultiplyExactly>},
      {"Divide", ItemKernel<Divide>},
      {"FloorDivide", ItemKernel<FloorDivide>},
      {"Modulo", ModuloKernel},
      {"Negate", ItemKernel<Negate, NegateExactly>},
      {"Abs", ItemKernel<Abs, AbsExactly>},
      {"Least", ItemKernel<Least<double>, Least<int64_t>>},
      {"Greatest", ItemKernel<Greatest<double>, Greatest<int64_t>>},
      {"Clip", ClipKernel},
      {"Sqrt", ItemKernel<Sqrt>},
      {"Log", ItemKernel<Log>},
      {"Log1p", ItemKernel<Log1p>},
      {"Log2", ItemKernel<Log2>},
      {"Log10", ItemKernel<Log10>},
      {"Exp", ItemKernel<Exp>},
      {"Pow", ItemKernel<Pow>},
      {"Sin", ItemKernel<Sin>},
      {"Cos", ItemKernel<Cos>},
      {"Tanh", ItemKernel<Tanh>},
      {"Sigmoid", ItemKernel<Sigmoid>},
      {"Floor", ItemKernel<Floor>},
      {"Ceil", ItemKernel<Ceil>},
      {"Round", ItemKernel<Round>},
      {"IsNan", ItemKernel<IsNan>},
      {"IsFinite", ItemKernel<IsFinite>},
      {"Equal",
       ItemKernel<Equal<double>, Equal<int64_t>, Equal<uint8_t>, Equal<Text>>},
      {"NotEqual", ItemKernel<NotEqual<double>, NotEqual<int64_t>,
                              NotEqual<uint8_t>, NotEqual<Text>>},
      {"Less", ItemKernel<Less<double>, Less<int64_t>, Less<Text>>},
      {"LessOrEqual", ItemKernel<LessOrEqual<double>, LessOrEqual<int64_t>,
                                 LessOrEqual<Text>>},
  };
  for (const auto& [name, factory] : all) kernels[name] = factory;
}

}  // namespace penstock::analysis::internal
