// Kernels that weigh the items of a list: tf-idf and projection.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/kernels/lookups.h"
#include "penstock/runtime/analysis/kernels/table_index.h"
#include "penstock/runtime/analysis/kernels/table_operands.h"

namespace penstock::analysis::internal {
namespace {

constexpr Type kIntegers = {Kind::kInteger, true};
constexpr Type kNumbers = {Kind::kNumber, true};

// Fills `ids` with each row's distinct ids from 0 up, and `shares`, if given,
// with the part of its row that each makes up. Both have room for all of
// `lists`. Returns the form of the new lists.
Cells CountIds(const Cells& lists, Block& offset_block, int64_t* ids,
               double* shares) {
  auto* offsets = offset_block.Get<uint32_t>(lists.rows + 1);
  uint32_t size = offsets[0] = 0;
  for (size_t row = 0; row < lists.rows; ++row) {
    int64_t* const begin = ids + size;
    int64_t* end = begin;
    for (size_t i = lists.Begin(row); i < lists.End(row); ++i) {
      if (lists.Has(i)) *end++ = lists.values<int64_t>()[i];
    }
    std::sort(begin, end);
    for (int64_t* run = std::lower_bound(begin, end, 0); run != end; ++size) {
      int64_t* next = run + 1;
      while (next != end && *next == *run) ++next;
      ids[size] = *run;
      if (shares)
        shares[size] =
            static_cast<double>(next - run) / static_cast<double>(end - begin);
      run = next;
    }
    offsets[row + 1] = size;
  }
  return {.rows = lists.rows,
          .size = size,
          .data = ids,
          .offsets = offsets,
          .list_present = lists.list_present};
}

absl::StatusOr<Kernel> TfIdfIds(const KernelCall& call) {
  if (call.operands.size() != 1 || call.operands[0].type != kIntegers ||
      call.type != kIntegers || !call.parameters.empty())
    return BadCall();
  return Kernel{[](std::span<const Cells* const> in, Buffer& out) {
                  out.cells =
                      CountIds(*in[0], out.offsets,
                               out.data.Get<int64_t>(in[0]->size), nullptr);
                  return absl::OkStatus();
                },
                {.min_id = 0, .max_id = call.operands[0].shape.max_id}};
}

struct TfIdf {
  struct State {
    TableIndex::Memory memory;
    Block ids;
    Block places;
  };

  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    auto& state = StateIn<State>(out);
    auto* weights = out.data.Get<double>(in[0]->size);
    out.cells = CountIds(*in[0], out.offsets,
                         state.ids.Get<int64_t>(in[0]->size), weights);
    auto* places = state.places.Get<int64_t>(out.cells.size);
    index->Find(out.cells, state.memory, places);
    out.cells.data = weights;
    uint8_t* present = out.Present();
    for (size_t i = 0; i < out.cells.size; ++i) {
      weights[i] *= idf[places[i]];
      present[i] = std::isfinite(weights[i]);
    }
    return absl::OkStatus();
  }

  std::shared_ptr<const TableIndex> index;
  // There is a weight for each row of the table, and a last one for other ids.
  std::vector<double> idf;
};

absl::StatusOr<Kernel> TfIdfWeights(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const double extra = parameters.Get<bool>() ? 1 : 0;
  if (!parameters.Done() || call.operands.size() != 3 ||
      call.operands[0].type != kIntegers || call.type != kNumbers)
    return BadCall();
  const Frame* table = KeyedTableOf(call.operands[1], call.operands[0]);
  const Operand& count = call.operands[2];
  if (!table || table->back().type().kind != Kind::kNumber ||
      count.type != Type{Kind::kInteger} || !count.constant)
    return BadCall();
  const double rows = NumberAt(count.constant->front(), 0);
  if (rows < 0 || count.constant->front().IsNull(0))
    return absl::InvalidArgumentError("the number of rows is null or negative");

  std::vector<double> idf;
  const auto add = [&](double frequency) {
    idf.push_back(1 + std::log((rows + extra) / (frequency + extra)));
  };
  for (double frequency : table->back().numbers()) {
    if (!(frequency >= 0 && frequency <= rows)) {
      return absl::InvalidArgumentError(
          absl::StrCat("id ", QuoteKey(table->front(), idf.size()),
                       " cannot be in ", frequency, " of ", rows, " rows"));
    }
    add(frequency);
  }
  add(0);
  auto index =
      std::make_shared<const TableIndex>(table->front(), table->front().size());
  return Kernel{TfIdf{std::move(index), std::move(idf)}};
}

struct Projection {
  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const Cells& x = *in[0];
    if (absl::Status status = CheckLengths(x, height); !status.ok())
      return status;
    if (x.rows * width > std::numeric_limits<uint32_t>::max())
      return absl::OutOfRangeError("a batch would have 2^32 items or more");
    auto* values = out.data.Get<double>(x.rows * width);
    auto* offsets = out.offsets.Get<uint32_t>(x.rows + 1);
    auto* present = out.list_present.Get<uint8_t>(x.rows);
    offsets[0] = 0;
    for (size_t row = 0; row < x.rows; ++row) {
      const uint8_t* flags = x.present ? x.present + x.Begin(row) : nullptr;
      present[row] = x.HasRow(row) &&
                     (!flags || std::count(flags, flags + height, 0) == 0);
      if (present[row])
        Multiply(x.values<double>() + x.Begin(row), values + offsets[row]);
      offsets[row + 1] = offsets[row] + present[row] * width;
    }
    out.cells = {x.rows, offsets[x.rows], values, nullptr, offsets, present};
    return absl::OkStatus();
  }

  void Multiply(const double* x, double* __restrict sums) const {
    std::fill_n(sums, width, 0.0);
    for (size_t i = 0; i < height; ++i) {
      for (size_t j = 0; j < width; ++j)
        sums[j] += x[i] * matrix[i * width + j];
    }
  }

  const double* matrix;
  size_t height;
  size_t width;
};

absl::StatusOr<Kernel> Project(const KernelCall& call) {
  if (call.operands.size() != 2 || call.operands[0].type != kNumbers ||
      call.type != kNumbers || !call.parameters.empty())
    return BadCall();
  const Frame* table = TableOf(call.operands[1], 1);
  if (!table || table->front().type() != kNumbers) return BadCall();
  const Array& matrix = table->front();
  if (matrix.size() == 0)
    return absl::InvalidArgumentError("the matrix is empty");
  const size_t width = matrix.End(0);
  for (size_t row = 0; row < matrix.rows(); ++row) {
    if (matrix.End(row) - matrix.Begin(row) != width) return BadCall();
  }
  return Kernel{Projection{matrix.numbers().data(), matrix.rows(), width},
                {.width = width}};
}

}  // namespace

void AddWeightKernels(KernelRegistry& kernels) {
  kernels["TfIdfIds"] = TfIdfIds;
  kernels["TfIdfWeights"] = TfIdfWeights;
  kernels["Project"] = Project;
}

}  // namespace penstock::analysis::internal
