#include <cmath>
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
#include "penstock/runtime/analysis/accumulators/eigenvectors.h"
#include "penstock/runtime/analysis/accumulators/states.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

constexpr size_t kMaxCovarianceWidth = 1024;
// So many rows stay in the CPU's cache while the products pass by.
constexpr size_t kBlockRows = 64;

class CoMoments final : public Accumulator {
 public:
  explicit CoMoments(Kind kind) : kind_(kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& x = *columns[0];
    PENSTOCK_RETURN_IF_ERROR(width_.Add(x));
    const size_t width = MakeRoom();
    if (width == 0) return absl::OkStatus();
    double* block = block_.Get<double>(kBlockRows * width);
    size_t rows = 0;
    // Null rows have no items, so the rest form a matrix.
    for (size_t begin = 0; begin < x.size; begin += width) {
      bool whole = true;
      for (size_t i = 0; i < width; ++i) {
        const double value = block[rows * width + i] =
            NumberAt(x, kind_, begin + i);
        whole &= x.Has(begin + i) && std::isfinite(value);
      }
      rows += whole;
      if (rows == kBlockRows) AddBlock(block, std::exchange(rows, 0));
    }
    if (rows > 0) AddBlock(block, rows);
    return absl::OkStatus();
  }

  absl::Status Merge(Accumulator& other) override {
    auto& later = static_cast<CoMoments&>(other);
    PENSTOCK_RETURN_IF_ERROR(width_.Merge(later.width_));
    const size_t width = MakeRoom();
    if (later.count_ == 0) return absl::OkStatus();
    if (count_ == 0) origin_ = later.origin_;
    for (size_t i = 0; i < products_.size(); ++i)
      products_[i] += later.products_[i];
    for (size_t i = 0; i < width; ++i)
      later.mean_[i] += later.origin_[i] - origin_[i];
    Join(later.count_, std::move(later.mean_));
    return absl::OkStatus();
  }

  void Save(Encoder& out) override {
    width_.Save(out);
    out.Put(count_);
    for (const auto* values : {&origin_, &mean_, &products_}) out.Put(*values);
  }

  void Load(Decoder& in) override {
    width_.Load(in);
    MakeRoom();
    count_ = in.Get<double>();
    for (auto* values : {&origin_, &mean_, &products_}) {
      const size_t size = values->size();
      *values = in.GetVector<double>();
      if (values->size() != size) in.Fail();
    }
  }

  // Empty if there are no values.
  absl::StatusOr<Square> Covariance(std::vector<std::string>& warnings) const {
    if (count_ == 0) {
      warnings.emplace_back(kNoValues);
      return Square();
    }
    const size_t width = mean_.size();
    Square matrix(width, std::vector<double>(width));
    for (size_t i = 0; i < width; ++i) {
      for (size_t j = i; j < width; ++j) {
        PENSTOCK_ASSIGN_OR_RETURN(
            matrix[i][j], Moments::Finite(products_[i * width + j] / count_));
        matrix[j][i] = matrix[i][j];
      }
    }
    return matrix;
  }

 private:
  size_t MakeRoom() {
    const size_t width = width_.get().value_or(0);
    origin_.resize(width);
    mean_.resize(width);
    products_.resize(width * width);
    return width;
  }

  // Adds `factor` times the outer product of each row with itself.
  void AddProducts(const double* block, size_t rows, double factor) {
    const size_t width = mean_.size();
    for (size_t i = 0; i < width; ++i) {
      double* products = &products_[i * width];
      for (const double* row = block; row < block + rows * width;
           row += width) {
        const double scale = factor * row[i];
        for (size_t j = i; j < width; ++j) products[j] += scale * row[j];
      }
    }
  }

  void AddBlock(double* block, size_t rows) {
    const size_t width = mean_.size();
    if (count_ == 0) origin_.assign(block, block + width);
    std::vector<double> mean(width);
    for (double* row = block; row < block + rows * width; row += width) {
      for (size_t i = 0; i < width; ++i) mean[i] += row[i] -= origin_[i];
    }
    for (double& item : mean) item /= static_cast<double>(rows);
    for (double* row = block; row < block + rows * width; row += width) {
      for (size_t i = 0; i < width; ++i) row[i] -= mean[i];
    }
    AddProducts(block, rows, 1);
    Join(static_cast<double>(rows), std::move(mean));
  }

  // Takes in `count` rows whose products about their own `mean` are added.
  void Join(double count, std::vector<double> mean) {
    const double share = count / (count_ + count);
    for (size_t i = 0; i < mean.size(); ++i) {
      mean[i] -= mean_[i];
      mean_[i] += share * mean[i];
    }
    AddProducts(mean.data(), 1, share * count_);
    count_ += count;
  }

  Kind kind_;
  Width width_{kMaxCovarianceWidth};
  double count_ = 0;
  // The first row. Measuring the mean from it keeps its low digits.
  std::vector<double> origin_;
  std::vector<double> mean_;
  // Sums of products of distances from the mean: the upper triangle of a
  // square.
  std::vector<double> products_;
  Block block_;
};

Reduction CoMomentsOf(const Node& x) {
  return {"CoMoments", "",
          [kind = x.type->kind] { return std::make_unique<CoMoments>(kind); }};
}

// A Matrix whose columns are `columns`.
Frame Transposed(std::span<const std::vector<double>> columns) {
  Array rows("row", {Kind::kNumber, true});
  for (size_t i = 0; !columns.empty() && i < columns[0].size(); ++i) {
    for (const std::vector<double>& column : columns) rows.AddNumber(column[i]);
    rows.EndList();
  }
  return FrameOf(std::move(rows));
}

}  // namespace

NodePtr MakeCovariance(NodePtr x) {
  return MakeAnalyzer(
      "Covariance", kTable, {x}, CoMomentsOf(*x),
      [](Accumulator& total,
         std::vector<std::string>& warnings) -> absl::StatusOr<Frame> {
        PENSTOCK_ASSIGN_OR_RETURN(
            const Square matrix,
            static_cast<CoMoments&>(total).Covariance(warnings));
        return Transposed(matrix);
      });
}

NodePtr MakePca(NodePtr x, int64_t components) {
  if (components < 1) {
    return MakeMistake(
        "Pca", kTable, {x},
        absl::StrCat("the number of components must be at least 1, but is ",
                     components));
  }
  return MakeAnalyzer(
      "Pca", kTable, {x}, CoMomentsOf(*x),
      [components](Accumulator& total, std::vector<std::string>& warnings)
          -> absl::StatusOr<Frame> {
        PENSTOCK_ASSIGN_OR_RETURN(
            const Square matrix,
            static_cast<CoMoments&>(total).Covariance(warnings));
        if (matrix.empty()) return Transposed({});
        if (std::cmp_greater(components, matrix.size())) {
          return absl::InvalidArgumentError(absl::StrCat(
              components, " components are wanted, but the lists have ",
              matrix.size(), " items"));
        }
        PENSTOCK_ASSIGN_OR_RETURN(const Square vectors, Eigenvectors(matrix));
        return Transposed(std::span(vectors).first(components));
      },
      Encode(components));
}

}  // namespace penstock::analysis::internal::analyzers
