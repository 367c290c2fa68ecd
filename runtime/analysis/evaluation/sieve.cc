#include "penstock/runtime/analysis/evaluation/sieve.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Copies those of `values` that belong to `rows` of `cells`, which are `count`
// in all. It gives null for null.
template <typename T>
const T* TakeValues(const T* values, const Cells& cells,
                    std::span<const uint32_t> rows, size_t count, Block& room) {
  if (!values) return nullptr;
  T* const taken = room.Get<T>(count);
  T* next = taken;
  if (!cells.offsets) {
    for (const uint32_t row : rows) *next++ = values[row];
    return taken;
  }
  for (const uint32_t row : rows)
    next = std::copy(values + cells.Begin(row), values + cells.End(row), next);
  return taken;
}

class SiftedChunk : public Chunk {
 public:
  SiftedChunk(std::unique_ptr<Chunk> all, std::shared_ptr<const Sieve> sieve)
      : all_(std::move(all)), sieve_(std::move(sieve)) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    Sifter sifter(sieve_);
    return all_->Read([&](const Batch& batch) {
      PENSTOCK_ASSIGN_OR_RETURN(const Batch left, sifter.Run(batch));
      return left.rows == 0 ? absl::OkStatus() : consume(left);
    });
  }

 private:
  std::unique_ptr<Chunk> all_;
  std::shared_ptr<const Sieve> sieve_;
};

class SiftedScan : public Scan {
 public:
  SiftedScan(std::unique_ptr<Scan> all, std::shared_ptr<const Sieve> sieve)
      : sieve_(std::move(sieve)), all_(std::move(all)) {}

  absl::StatusOr<std::unique_ptr<Chunk>> Next() override {
    PENSTOCK_ASSIGN_OR_RETURN(std::unique_ptr<Chunk> chunk, all_->Next());
    if (!chunk) return nullptr;
    return std::make_unique<SiftedChunk>(std::move(chunk), sieve_);
  }

 private:
  std::shared_ptr<const Sieve> sieve_;
  std::unique_ptr<Scan> all_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Sieve>> Sieve::Compile(
    std::span<const NodePtr> conditions, std::span<const Field> wanted,
    const Conventions& conventions) {
  auto sieve = std::make_shared<Sieve>();
  std::vector<Field>& inputs = sieve->inputs_;
  inputs.assign(wanted.begin(), wanted.end());
  sieve->wanted_ = wanted.size();
  for (const NodePtr& condition : conditions) {
    Stage& stage = sieve->stages_.emplace_back();
    PENSTOCK_ASSIGN_OR_RETURN(stage.condition,
                              Program::Compile({&condition, 1}, conventions));
    for (const Field& input : stage.condition->inputs()) {
      const auto known = std::ranges::find_if(inputs, [&](const Field& other) {
        return other == input &&
               other.internal_options == input.internal_options;
      });
      stage.places.push_back(known - inputs.begin());
      if (stage.places.back() == inputs.size()) inputs.push_back(input);
    }
  }
  return sieve;
}

Sifter::Sifter(std::shared_ptr<const Sieve> sieve)
    : sieve_(std::move(sieve)), buffers_(sieve_->inputs_.size()) {
  for (const Sieve::Stage& stage : sieve_->stages_)
    workspaces_.emplace_back(stage.condition);
}

absl::StatusOr<Batch> Sifter::Run(const Batch& batch) {
  kept_.resize(batch.rows);
  std::iota(kept_.begin(), kept_.end(), 0);
  columns_.assign(batch.columns.begin(), batch.columns.end());
  Batch left = batch;
  for (size_t stage = 0; stage < workspaces_.size(); ++stage) {
    operands_.clear();
    for (const size_t place : sieve_->stages_[stage].places)
      operands_.push_back(columns_[place]);
    left.columns = operands_;
    PENSTOCK_RETURN_IF_ERROR(workspaces_[stage].Run(left));

    const Cells& drops = *workspaces_[stage].results()[0];
    size_t count = 0;
    for (size_t i = 0; i < left.rows; ++i) {
      kept_[count] = kept_[i];
      count += !(drops.Has(i) && drops.values<uint8_t>()[i]);
    }
    if (count == left.rows) continue;
    kept_.resize(count);
    left.rows = count;
    if (count == 0) break;
    for (size_t i = 0; i < columns_.size(); ++i) {
      TakeRows(batch.columns[i], sieve_->inputs_[i].type.kind, kept_,
               buffers_[i]);
      columns_[i] = buffers_[i].cells;
    }
  }
  left.columns = std::span(columns_).first(sieve_->wanted_);
  return left;
}

void TakeRows(const Cells& cells, Kind kind, std::span<const uint32_t> rows,
              Buffer& out) {
  Cells& taken = out.cells = cells;
  taken.rows = taken.size = rows.size();
  if (cells.offsets) {
    auto* offsets = out.offsets.Get<uint32_t>(rows.size() + 1);
    offsets[0] = 0;
    for (size_t i = 0; i < rows.size(); ++i)
      offsets[i + 1] = offsets[i] + cells.End(rows[i]) - cells.Begin(rows[i]);
    taken.offsets = offsets;
    taken.size = offsets[rows.size()];
    taken.list_present = TakeValues(cells.list_present, Cells(), rows,
                                    rows.size(), out.list_present);
  }
  taken.present =
      TakeValues(cells.present, cells, rows, taken.size, out.present);
  if (cells.codes) {
    taken.codes = TakeValues(cells.codes, cells, rows, taken.size, out.data);
    return;
  }
  WithCellOf(kind, [&]<typename T>(T) {
    taken.data =
        TakeValues(cells.values<T>(), cells, rows, taken.size, out.data);
  });
}

absl::StatusOr<std::unique_ptr<Scan>> OpenWithout(
    std::span<const NodePtr> conditions, const DataSource& source,
    std::span<const Field> columns, const Conventions& conventions) {
  if (conditions.empty()) return source.Open(columns);
  PENSTOCK_ASSIGN_OR_RETURN(std::shared_ptr<const Sieve> sieve,
                            Sieve::Compile(conditions, columns, conventions));
  PENSTOCK_ASSIGN_OR_RETURN(std::unique_ptr<Scan> all,
                            source.Open(sieve->inputs()));
  return std::make_unique<SiftedScan>(std::move(all), std::move(sieve));
}

}  // namespace penstock::analysis::internal
