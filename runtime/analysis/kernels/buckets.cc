// Kernels that place numbers among boundaries.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/kernels/lookups.h"
#include "penstock/runtime/analysis/kernels/table_operands.h"

namespace penstock::analysis::internal {
namespace {

// Binary searches for `kLanes` values in step. No branch depends on the data,
// and the lanes hide each other's latency.
template <size_t kLanes, typename T>
void Search(std::span<const T> boundaries, const T* x, int64_t* ids) {
  std::array<int64_t, kLanes> below{};
  for (size_t left = boundaries.size(); left > 0; left /= 2) {
    const auto step = static_cast<int64_t>(left - left / 2);
    const T* middle = boundaries.data() + step - 1;
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes; ++i) {
      below[i] += -static_cast<int64_t>(middle[below[i]] <= x[i]) & step;
    }
  }
  std::ranges::copy(below, ids);
}

bool Ascend(std::span<const double> values) {
  return std::ranges::none_of(values, [](double v) { return std::isnan(v); }) &&
         std::ranges::is_sorted(values);
}

std::span<const double> RowOf(const Array& matrix, size_t row) {
  return matrix.numbers().first(matrix.End(row)).subspan(matrix.Begin(row));
}

// Integers above 2^53 would round if they were compared as numbers.
template <typename T>
std::vector<T> ToCompareWith(std::span<const double> boundaries) {
  std::vector<T> least;
  for (double boundary : boundaries) {
    if constexpr (std::is_same_v<T, int64_t>) {
      if (boundary >= 0x1p63) break;
      boundary = std::ceil(std::max(boundary, -0x1p63));
    }
    least.push_back(static_cast<T>(boundary));
  }
  return least;
}

template <typename T>
void NullWhereNan(const T* x, Buffer& out) {
  const size_t size = out.cells.size;
  if (std::none_of(x, x + size, [](T v) { return std::isnan(v); })) return;
  uint8_t* present = OwnPresent(out);
  for (size_t i = 0; i < size; ++i) present[i] &= !std::isnan(x[i]);
}

template <typename T>
struct Buckets {
  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    constexpr size_t kLanes = 8;
    const T* x = in[0]->values<T>();
    const size_t size = in[0]->size;
    auto* ids = out.Like<int64_t>(*in[0]);
    size_t i = 0;
    for (; i + kLanes <= size; i += kLanes)
      Search<kLanes, T>(boundaries, x + i, ids + i);
    for (; i < size; ++i) Search<1, T>(boundaries, x + i, ids + i);
    NullWhereNan(x, out);
    return absl::OkStatus();
  }

  bool operator()(const Register* const* in, Register& out) const {
    const T x = in[0]->Get<T>();
    int64_t id;
    Search<1, T>(boundaries, &x, &id);
    out.Put(id);
    out.present = in[0]->present & static_cast<uint8_t>(!std::isnan(x));
    return true;
  }

  std::vector<T> boundaries;
};

template <typename T>
struct ElementwiseBuckets {
  explicit ElementwiseBuckets(const Array& matrix) {
    for (size_t row = 0; row < matrix.rows(); ++row)
      boundaries.push_back(ToCompareWith<T>(RowOf(matrix, row)));
  }

  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const Cells& x = *in[0];
    if (absl::Status status = CheckLengths(x, boundaries.size()); !status.ok())
      return status;
    auto* ids = out.Like<int64_t>(x);
    for (size_t i = 0; i < x.size;) {
      for (const std::vector<T>& own : boundaries) {
        Search<1, T>(own, x.values<T>() + i, ids + i);
        ++i;
      }
    }
    NullWhereNan(x.values<T>(), out);
    return absl::OkStatus();
  }

  std::vector<std::vector<T>> boundaries;
};

template <typename T>
struct Interpolation {
  double At(double x) const {
    if (std::isnan(x)) return x;
    int64_t below;
    Search<1, double>(boundaries, &x, &below);
    if (below == 0) return 0;
    if (below == std::ssize(boundaries)) return 1;
    const double low = boundaries[below - 1];
    const double high = boundaries[below];
    const double part = std::isinf(high - low)
                            ? (x / 2 - low / 2) / (high / 2 - low / 2)
                            : (x - low) / (high - low);
    return (static_cast<double>(below - 1) + part) /
           static_cast<double>(boundaries.size() - 1);
  }

  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const T* x = in[0]->values<T>();
    auto* result = out.Like<double>(*in[0]);
    for (size_t i = 0; i < in[0]->size; ++i)
      result[i] = At(static_cast<double>(x[i]));
    return absl::OkStatus();
  }

  std::vector<double> boundaries;
};

absl::StatusOr<std::vector<double>> BoundariesOf(const KernelCall& call,
                                                 Kind result) {
  if (call.operands.size() != 2 || !call.parameters.empty()) return BadCall();
  const auto& type = call.operands[0].type;
  const Frame* table = TableOf(call.operands[1], 1);
  if (!type || !HoldsNumbers(*type) || call.type != Type{result, type->list} ||
      !table || table->front().type() != Type{Kind::kNumber})
    return BadCall();
  const std::span<const double> values = table->front().numbers();
  if (!Ascend(values)) return BadCall();
  return std::vector<double>(values.begin(), values.end());
}

absl::StatusOr<Kernel> ApplyBuckets(const KernelCall& call) {
  auto boundaries = BoundariesOf(call, Kind::kInteger);
  if (!boundaries.ok()) return boundaries.status();
  const Operand& x = call.operands[0];
  const Shape shape = {x.shape.width, 0, std::ssize(*boundaries)};
  if (x.type->kind == Kind::kInteger) {
    const Buckets<int64_t> buckets = {ToCompareWith<int64_t>(*boundaries)};
    return Kernel{buckets, shape, buckets};
  }
  const Buckets<double> buckets = {*std::move(boundaries)};
  return Kernel{buckets, shape, buckets};
}

absl::StatusOr<Kernel> ApplyElementwiseBuckets(const KernelCall& call) {
  if (call.operands.size() != 2 || !call.parameters.empty() ||
      call.type != Type{Kind::kInteger, true})
    return BadCall();
  const auto& type = call.operands[0].type;
  const Frame* table = TableOf(call.operands[1], 1);
  if (!type || !type->list || !HoldsNumbers(*type) || !table ||
      table->front().type() != Type{Kind::kNumber, true})
    return BadCall();
  const Array& matrix = table->front();
  if (matrix.rows() == 0)
    return absl::InvalidArgumentError("the matrix is empty");
  Shape shape = {matrix.rows(), 0, 0};
  for (size_t row = 0; row < matrix.rows(); ++row) {
    if (!Ascend(RowOf(matrix, row)))
      return absl::InvalidArgumentError(
          absl::StrCat("row ", row, " of the matrix does not ascend"));
    shape.max_id = std::max(*shape.max_id, std::ssize(RowOf(matrix, row)));
  }
  if (type->kind == Kind::kInteger)
    return Kernel{ElementwiseBuckets<int64_t>(matrix), shape};
  return Kernel{ElementwiseBuckets<double>(matrix), shape};
}

absl::StatusOr<Kernel> Interpolate(const KernelCall& call) {
  auto boundaries = BoundariesOf(call, Kind::kNumber);
  if (!boundaries.ok()) return boundaries.status();
  std::erase_if(*boundaries, [](double v) { return std::isinf(v); });
  if (boundaries->empty())
    return absl::InvalidArgumentError("there is no finite boundary");
  const Operand& x = call.operands[0];
  if (x.type->kind == Kind::kInteger)
    return Kernel{Interpolation<int64_t>{*std::move(boundaries)},
                  {x.shape.width}};
  return Kernel{Interpolation<double>{*std::move(boundaries)}, {x.shape.width}};
}

}  // namespace

void AddBucketKernels(KernelRegistry& kernels) {
  kernels["ApplyBuckets"] = ApplyBuckets;
  kernels["ElementwiseBuckets"] = ApplyElementwiseBuckets;
  kernels["ApplyBucketsWithInterpolation"] = Interpolate;
}

}  // namespace penstock::analysis::internal
