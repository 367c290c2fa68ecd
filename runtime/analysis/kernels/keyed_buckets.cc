// The kernel that places a number among the boundaries of its key.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/kernels/lookups.h"
#include "penstock/runtime/analysis/kernels/table_index.h"
#include "penstock/runtime/analysis/kernels/table_operands.h"

namespace penstock::analysis::internal {
namespace {

std::span<const double> BoundariesAt(const Array& lists, size_t row) {
  return lists.numbers().first(lists.End(row)).subspan(lists.Begin(row));
}

template <typename T>
struct KeyedBuckets {
  struct State {
    TableIndex::Memory memory;
    Block places;
  };

  // `place` is the key's row in the table, or -1.
  std::optional<int64_t> IdOf(T x, int64_t place) const {
    if (std::isnan(x)) return std::nullopt;
    if (place < 0) return default_id;
    // A long double holds integers above 2^53 exactly.
    using Exact = std::conditional_t<std::is_integral_v<T>, long double, T>;
    const std::span<const double> own = BoundariesAt(table->back(), place);
    return std::upper_bound(own.begin(), own.end(), static_cast<Exact>(x)) -
           own.begin();
  }

  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const Cells& x = *in[0];
    const Cells& keys = *in[1];
    auto& state = StateIn<State>(out);
    auto* places = state.places.template Get<int64_t>(keys.size);
    index->Find(keys, state.memory, places);
    auto* ids = out.Like<int64_t>(x);
    uint8_t* present = out.Present();
    for (size_t row = 0; row < x.rows; ++row) {
      const size_t first = x.Begin(row);
      const size_t items = x.End(row) - first;
      const size_t key_items = keys.End(row) - keys.Begin(row);
      const bool paired = x.HasRow(row) && keys.HasRow(row);
      if (paired && keys.offsets && key_items != items) {
        return absl::InvalidArgumentError(
            absl::StrCat("the lists must be equally long, but have ", items,
                         " and ", key_items, " items"));
      }
      for (size_t i = first; i < first + items; ++i) {
        const size_t key = keys.offsets ? keys.Begin(row) + (i - first) : row;
        const T value = x.values<T>()[i];
        std::optional<int64_t> id;
        if (paired && x.Has(i) && keys.Has(key)) id = IdOf(value, places[key]);
        ids[i] = id.value_or(0);
        present[i] = id.has_value();
      }
    }
    return absl::OkStatus();
  }

  bool RunOne(const Register* const* in, Register& out) const {
    const T value = in[0]->Get<T>();
    std::optional<int64_t> id;
    if (in[0]->present && in[1]->present) id = IdOf(value, index->Find(*in[1]));
    out.Put(id.value_or(0));
    out.present = id.has_value();
    return true;
  }

  const Frame* table;
  std::optional<int64_t> default_id;
  std::shared_ptr<const TableIndex> index =
      std::make_shared<const TableIndex>(table->front());
};

absl::StatusOr<Kernel> BucketizePerKey(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto has_default = parameters.Get<bool>();
  std::optional<int64_t> default_id = parameters.Get<int64_t>();
  if (!has_default) default_id.reset();
  if (!parameters.Done() || call.operands.size() != 3) return BadCall();
  const auto& x = call.operands[0].type;
  const auto& key = call.operands[1].type;
  const Frame* table = TableOf(call.operands[2], 2);
  if (!x || !HoldsNumbers(*x) || call.type != Type{Kind::kInteger, x->list} ||
      !key || (key->list && !x->list) || !table ||
      !TableIndex::CanIndex(table->front()) ||
      table->front().type().kind != key->kind ||
      table->back().type() != Type{Kind::kNumber, true})
    return BadCall();

  int64_t max_id = std::max<int64_t>(0, default_id.value_or(0));
  for (size_t row = 0; row < table->back().rows(); ++row) {
    const std::span<const double> own = BoundariesAt(table->back(), row);
    if (!std::ranges::is_sorted(own)) return BadCall();
    max_id = std::max<int64_t>(max_id, std::ssize(own));
  }
  const Shape shape = {call.operands[0].shape.width,
                       std::min<int64_t>(0, default_id.value_or(0)), max_id};
  const auto kernel = [&](auto buckets) {
    return Kernel{buckets, shape,
                  std::bind_front(&decltype(buckets)::RunOne, buckets)};
  };
  return x->kind == Kind::kInteger
             ? kernel(KeyedBuckets<int64_t>{table, default_id})
             : kernel(KeyedBuckets<double>{table, default_id});
}

}  // namespace

void AddKeyedBucketKernel(KernelRegistry& kernels) {
  kernels["BucketizePerKey"] = BucketizePerKey;
}

}  // namespace penstock::analysis::internal
