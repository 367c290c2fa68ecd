#include "penstock/runtime/analysis/kernels/target_encoding.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/kernels/table_index.h"
#include "penstock/runtime/analysis/kernels/table_operands.h"

namespace penstock::analysis::internal {
namespace {

struct TargetEncoding {
  struct State {
    TableIndex::Memory memory;
    Block places;
  };

  // `place` is the key's row in the table, or -1. A fold that the lists lack
  // gave the fit no label, so its rows take the encoding from all the data.
  double Choose(bool has_key, int64_t place, int64_t fold) const {
    const double* encodings = !has_key    ? of_null
                              : place < 0 ? of_unseen
                                          : of_keys + place * width;
    return encodings[fold >= 0 && fold < width - 1 ? fold + 1 : 0];
  }

  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const Cells& keys = *in[0];
    const Cells* folds = in.size() > kFoldOperand ? in[kFoldOperand] : nullptr;
    auto& state = StateIn<State>(out);
    auto* places = state.places.Get<int64_t>(keys.size);
    index->Find(keys, state.memory, places);
    auto* values = out.Values<double>(keys.rows);
    for (size_t row = 0; row < keys.rows; ++row) {
      const int64_t fold =
          folds && folds->Has(row) ? folds->values<int64_t>()[row] : -1;
      values[row] = Choose(keys.Has(row), places[row], fold);
    }
    return absl::OkStatus();
  }

  std::shared_ptr<const TableIndex> index;
  // The length of each list of encodings.
  int64_t width;
  const double* of_keys;
  const double* of_null;
  const double* of_unseen;
};

bool HoldsEncodings(const Array& lists, size_t width) {
  if (lists.type() != Type{Kind::kNumber, true}) return false;
  for (size_t row = 0; row < lists.rows(); ++row) {
    if (lists.End(row) - lists.Begin(row) != width) return false;
  }
  return true;
}

absl::StatusOr<Kernel> EncodeTargets(const KernelCall& call) {
  const auto& operands = call.operands;
  const bool has_fold = operands.size() == kFoldOperand + 1 &&
                        operands[kFoldOperand].type == Type{Kind::kInteger};
  if ((operands.size() != kFoldOperand && !has_fold) ||
      !call.parameters.empty() || call.type != Type{Kind::kNumber})
    return BadCall();
  const Frame* table = TableOf(operands[1], 2);
  const Frame* matrix = TableOf(operands[2], 1);
  if (!table || !TableIndex::CanIndex(table->front()) ||
      operands[0].type != table->front().type() || !matrix ||
      matrix->front().rows() != 2)
    return BadCall();
  const Array& others = matrix->front();
  const size_t width = others.End(0);
  if (width == 0 || !HoldsEncodings(others, width) ||
      !HoldsEncodings(table->back(), width))
    return BadCall();
  const auto encoding = TargetEncoding{
      .index = std::make_shared<const TableIndex>(table->front()),
      .width = static_cast<int64_t>(width),
      .of_keys = table->back().numbers().data(),
      .of_null = others.numbers().data(),
      .of_unseen = others.numbers().data() + width};
  const auto run_one = [encoding, has_fold](const Register* const* in,
                                            Register& out) {
    const Register* fold = has_fold ? in[kFoldOperand] : nullptr;
    out.Put(encoding.Choose(in[0]->present, encoding.index->Find(*in[0]),
                            fold && fold->present ? fold->Get<int64_t>() : -1));
    return true;
  };
  return Kernel{encoding, {}, run_one};
}

}  // namespace

void AddTargetEncodingKernel(KernelRegistry& kernels) {
  kernels[kTargetEncode] = EncodeTargets;
}

}  // namespace penstock::analysis::internal
