#include "penstock/runtime/analysis/custom.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/node.h"

namespace penstock::analysis::internal::analyzers {
namespace {

bool IsWhole(const Array& array, size_t row) {
  if (array.IsNullRow(row)) return false;
  const bool numbers = array.type().kind == Kind::kNumber;
  for (size_t i = array.Begin(row); i < array.End(row); ++i) {
    if (array.IsNull(i) || (numbers && std::isnan(array.numbers()[i])))
      return false;
  }
  return true;
}

class CustomAccumulator final : public Accumulator {
 public:
  CustomAccumulator(std::unique_ptr<Custom> custom, Frame no_rows)
      : custom_(std::move(custom)), no_rows_(std::move(no_rows)) {}

  const Custom& custom() const { return *custom_; }

  absl::Status Add(std::span<const Cells* const> columns) override {
    // Assigning keeps the memory of the last batch.
    batch_ = no_rows_;
    for (size_t i = 0; i < columns.size(); ++i) Append(*columns[i], batch_[i]);
    for (size_t row = 0; row < columns[0]->rows; ++row) {
      if (std::ranges::all_of(
              batch_, [&](const Array& array) { return IsWhole(array, row); }))
        custom_->Add(batch_, row);
    }
    return absl::OkStatus();
  }

  absl::Status Merge(Accumulator& later) override {
    custom_->Merge(static_cast<CustomAccumulator&>(later).custom());
    return absl::OkStatus();
  }

  void Save(Encoder& out) override { out.Put(custom_->Save()); }

  void Load(Decoder& in) override {
    const std::string_view bytes = in.GetText();
    if (in.ok() && !custom_->Load(bytes)) in.Fail();
  }

 private:
  std::unique_ptr<Custom> custom_;
  Frame no_rows_;
  Frame batch_;
};

}  // namespace

NodePtr MakeCustom(ClassIdentity identity, const std::string& name,
                   const std::string& parameters, Type type,
                   std::vector<NodePtr> inputs,
                   std::shared_ptr<const Custom> empty) {
  if (name.empty())
    return MakeMistake("Analyze", type, std::move(inputs),
                       "the analyzer's name is empty");
  Frame no_rows;
  for (const NodePtr& input : inputs) no_rows.emplace_back("", *input->type);
  return MakeAnalyzer(
      name, type, std::move(inputs),
      // The prefix keeps it apart from Penstock's own of the same name.
      {"Custom " + name, Encode(type, parameters, identity.name),
       [empty = std::move(empty), no_rows] {
         return std::make_unique<CustomAccumulator>(empty->Clone(), no_rows);
       },
       identity.address},
      [type](Accumulator& total, std::vector<std::string>& warnings) {
        Frame frame = {Array("value", type)};
        static_cast<CustomAccumulator&>(total).custom().Result(frame[0]);
        if (frame[0].rows() == 0) {
          warnings.emplace_back("it has no result");
          type.list ? frame[0].AddNullList() : frame[0].AddNull();
        }
        return frame;
      });
}

}  // namespace penstock::analysis::internal::analyzers
