#include "penstock/runtime/analysis/accumulators/elementwise.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

using ::penstock::internal::At;

constexpr size_t kMaxWidth = 65536;

class Positions final : public Accumulator {
 public:
  Positions(Reduction each, Kind kind) : each_(std::move(each)), kind_(kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    PENSTOCK_RETURN_IF_ERROR(width_.Add(*columns[0]));
    MakeParts();
    for (size_t position = 0; position < parts_.size(); ++position) {
      const Cells* column = kind_ == Kind::kNumber
                                ? Slice<double>(*columns[0], position)
                                : Slice<int64_t>(*columns[0], position);
      PENSTOCK_RETURN_IF_ERROR(parts_[position]->Add({&column, 1}));
    }
    return absl::OkStatus();
  }

  void EndChunk() override {
    for (const auto& part : parts_) part->EndChunk();
  }

  absl::Status Merge(Accumulator& other) override {
    auto& later = static_cast<Positions&>(other);
    PENSTOCK_RETURN_IF_ERROR(width_.Merge(later.width_));
    MakeParts();
    for (size_t i = 0; i < later.parts_.size(); ++i)
      PENSTOCK_RETURN_IF_ERROR(parts_[i]->Merge(*later.parts_[i]));
    return absl::OkStatus();
  }

  void Save(Encoder& out) override {
    width_.Save(out);
    for (const auto& part : parts_) part->Save(out);
  }

  void Load(Decoder& in) override {
    width_.Load(in);
    MakeParts();
    for (const auto& part : parts_) part->Load(in);
  }

  absl::StatusOr<Frame> Extract(const Extraction& each, NodeType type,
                                std::vector<std::string>& warnings) const {
    Array result(type ? "value" : "row",
                 {type ? type->kind : Kind::kNumber, true});
    std::vector<size_t> empty;
    // Of the other warnings, one stands for all positions.
    std::vector<std::string> others;
    for (size_t position = 0; position < parts_.size(); ++position) {
      std::vector<std::string> own;
      const absl::StatusOr<Frame> frame = each(*parts_[position], own);
      if (!frame.ok())
        return At(absl::StrCat("position ", position), frame.status());
      for (const std::string& warning : own) {
        if (warning == kNoValues) {
          empty.push_back(position);
        } else {
          others.push_back(
              absl::StrCat("at position ", position, ", ", warning));
        }
      }
      AddAll(frame->front(), result);
      if (!type) result.EndList();
    }
    if (type) width_.get() ? result.EndList() : result.AddNullList();
    if (!width_.get()) warnings.emplace_back(kNoValues);
    if (others.size() > 1)
      absl::StrAppend(&others[0], "; likewise at ", others.size() - 1, " more");
    if (!others.empty()) warnings.push_back(std::move(others[0]));
    if (!empty.empty()) {
      std::string message = absl::StrCat(kNoValues, " at position ", empty[0]);
      if (empty.size() > 1)
        absl::StrAppend(&message, " and ", empty.size() - 1, " more");
      if (!type) return absl::InvalidArgumentError(message);
      warnings.push_back(std::move(message));
    }
    return FrameOf(std::move(result));
  }

 private:
  static void AddAll(const Array& from, Array& to) {
    for (size_t i = 0; i < from.size(); ++i) {
      if (from.IsNull(i)) {
        to.AddNull();
      } else if (from.type().kind == Kind::kNumber) {
        to.AddNumber(from.numbers()[i]);
      } else {
        to.AddInteger(from.integers()[i]);
      }
    }
  }

  void MakeParts() {
    while (parts_.size() < width_.get().value_or(0))
      parts_.push_back(each_.make());
  }

  // Null rows have no items, so the rest form a matrix.
  template <typename T>
  const Cells* Slice(const Cells& lists, size_t position) {
    const size_t width = parts_.size();
    const size_t rows = lists.size / width;
    T* values = slice_.Values<T>(rows);
    for (size_t row = 0; row < rows; ++row)
      values[row] = lists.values<T>()[row * width + position];
    if (lists.present) {
      uint8_t* present = slice_.Present();
      for (size_t row = 0; row < rows; ++row)
        present[row] = lists.present[row * width + position];
    }
    return &slice_.cells;
  }

  Reduction each_;
  Kind kind_;
  Width width_{kMaxWidth};
  std::vector<std::unique_ptr<Accumulator>> parts_;
  Buffer slice_;
};

}  // namespace

NodePtr MakeInScope(Scope scope, std::string name, NodeType type,
                    std::vector<NodePtr> inputs, Reduction reduction,
                    Extraction extraction, std::string parameters) {
  if (scope == Scope::kElementwise) {
    name = "Elementwise" + name;
    reduction = {"Elementwise" + reduction.name, reduction.parameters,
                 [each = reduction, kind = inputs[0]->type->kind] {
                   return std::make_unique<Positions>(each, kind);
                 }};
    extraction = [each = std::move(extraction), type](
                     Accumulator& total, std::vector<std::string>& warnings) {
      return static_cast<Positions&>(total).Extract(each, type, warnings);
    };
    if (type) type->list = true;
  }
  return MakeAnalyzer(std::move(name), type, std::move(inputs),
                      std::move(reduction), std::move(extraction),
                      std::move(parameters));
}

}  // namespace penstock::analysis::internal::analyzers
