// Kernels that look up tokens and keys.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/kernels/lookups.h"
#include "penstock/runtime/analysis/kernels/table_index.h"
#include "penstock/runtime/analysis/kernels/table_operands.h"

namespace penstock::analysis::internal {
namespace {

absl::StatusOr<Kernel> ApplyVocabulary(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto has_default = parameters.Get<bool>();
  const auto default_id = parameters.Get<int64_t>();
  const auto buckets = parameters.Get<int64_t>();
  if (!parameters.Done() || call.operands.size() != 2 || buckets < 0)
    return BadCall();
  const Operand& tokens = call.operands[0];
  const Frame* table = KeyedTableOf(call.operands[1], tokens);
  if (!table || call.type != Type{Kind::kInteger, tokens.type->list})
    return BadCall();
  const auto size = static_cast<int64_t>(table->front().size());
  if (buckets > std::numeric_limits<int64_t>::max() - size) {
    return absl::InvalidArgumentError(
        "with that many oov_buckets the ids overflow");
  }

  Shape shape = {tokens.shape.width, 0, size + buckets - 1};
  if (has_default && buckets == 0) {
    shape.min_id = std::min<int64_t>(0, default_id);
    shape.max_id = std::max(size - 1, default_id);
  }
  auto index = std::make_shared<const TableIndex>(
      table->front(), has_default ? default_id : -1, buckets);
  const bool gives_null = !has_default && buckets == 0;
  const auto run = [index, gives_null](std::span<const Cells* const> in,
                                       Buffer& out) {
    auto* ids = out.Like<int64_t>(*in[0]);
    index->Find(*in[0], StateIn<TableIndex::Memory>(out), ids);
    if (gives_null) {
      uint8_t* present = OwnPresent(out);
      for (size_t i = 0, count = out.cells.size; i < count; ++i)
        present[i] &= ids[i] >= 0;
    }
    return absl::OkStatus();
  };
  const auto run_one = [index, gives_null](const Register* const* in,
                                           Register& out) {
    const int64_t id = index->Find(*in[0]);
    out.Put(id);
    out.present = in[0]->present & static_cast<uint8_t>(!gives_null || id >= 0);
    return true;
  };
  return Kernel{run, shape, run_one};
}

template <typename T>
T ValueAt(const Array& array, size_t index) {
  if constexpr (std::is_same_v<T, double>) {
    return array.numbers()[index];
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return array.Text(index);
  } else {
    return static_cast<T>(array.integers()[index]);
  }
}

template <typename T>
T ValueAt(const Cells& cells, size_t index) {
  return cells.values<T>()[cells.codes ? cells.codes[index] : index];
}

template <typename T>
struct KeyLookup {
  struct State {
    TableIndex::Memory memory;
    Block places;
  };

  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const Cells& keys = *in[0];
    const Cells* otherwise = in.size() > 2 ? in[2] : nullptr;
    auto& state = StateIn<State>(out);
    auto* places = state.places.template Get<int64_t>(keys.size);
    index->Find(keys, state.memory, places);
    T* values = out.Like<T>(keys);
    uint8_t* present = out.Present();
    for (size_t row = 0; row < keys.rows; ++row) {
      for (size_t i = keys.Begin(row); i < keys.End(row); ++i) {
        if (places[i] >= 0) {
          values[i] = ValueAt<T>(table->back(), places[i]);
          present[i] = keys.Has(i) && !table->back().IsNull(places[i]);
        } else if (refuses_unseen && keys.Has(i)) {
          return absl::InvalidArgumentError(
              absl::StrCat("the table has no key ",
                           QuoteKey(keys, table->front().type().kind, i)));
        } else {
          values[i] = otherwise ? ValueAt<T>(*otherwise, row) : T{};
          present[i] = otherwise && otherwise->Has(row) && keys.Has(i);
        }
      }
    }
    return absl::OkStatus();
  }

  const Frame* table;
  bool refuses_unseen;
  std::shared_ptr<const TableIndex> index =
      std::make_shared<const TableIndex>(table->front());
};

absl::StatusOr<Kernel> Lookup(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto refuses_unseen = parameters.Get<bool>();
  const size_t count = call.operands.size();
  if (!parameters.Done() || count < 2 || count > 3) return BadCall();
  const Operand& keys = call.operands[0];
  const Frame* table = KeyedTableOf(call.operands[1], keys);
  if (!table) return BadCall();
  const Type value = table->back().type();
  if (call.type != Type{value.kind, keys.type->list} ||
      (count == 3 && call.operands[2].type != value))
    return BadCall();

  const Shape shape = {keys.shape.width};
  switch (value.kind) {
    case Kind::kNumber:
      return Kernel{KeyLookup<double>{table, refuses_unseen}, shape};
    case Kind::kInteger:
    case Kind::kTime:
      return Kernel{KeyLookup<int64_t>{table, refuses_unseen}, shape};
    case Kind::kBoolean:
      return Kernel{KeyLookup<uint8_t>{table, refuses_unseen}, shape};
    case Kind::kText:
      break;
  }
  return Kernel{KeyLookup<std::string_view>{table, refuses_unseen}, shape};
}

}  // namespace

void AddKeyKernels(KernelRegistry& kernels) {
  kernels["ApplyVocabulary"] = ApplyVocabulary;
  kernels["Lookup"] = Lookup;
}

}  // namespace penstock::analysis::internal
