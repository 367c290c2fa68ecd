#include "penstock/runtime/analysis/profiling/profiler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/profiling/extent.h"
#include "penstock/runtime/analysis/profiling/profile.h"

namespace penstock::analysis::internal {
namespace {

constexpr int kLengthBits = 32;
constexpr int kMaxSkipped = 24;

uint64_t TextEntry(std::string_view text) {
  return uint64_t{TokenHash(text)} << kLengthBits |
         static_cast<uint32_t>(text.size());
}

}  // namespace

// This is SplitMix64.
uint64_t Profiler::Random() {
  uint64_t bits = seed_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

void Profiler::Halve() {
  size_t kept = 0;
  uint64_t coins = 0;
  for (size_t i = 0; i < sample_.size(); ++i, coins >>= 1) {
    if (i % 64 == 0) coins = Random();
    sample_[kept] = sample_[i];
    kept += coins & 1;
  }
  sample_.resize(kept);
  ++level_;
}

// If chunks are of one size, the nth gives only an nth of the merged sample, so
// it need not collect more. The floor is for a large chunk after many small.
void Profiler::BeginChunk(size_t index, std::optional<int64_t> rows) {
  constexpr size_t kFloor = 256;
  capacity_ = std::max(kMaxSample / (index + 1), kFloor);
  dataset_rows_ = rows;
  seed_ = index;
}

// Goes straight to a level just short of the one that the whole dataset will
// need, if it is as full of values as the first batch.
void Profiler::SkipLevels(int64_t dataset_rows) {
  const double values = static_cast<double>(dataset_rows) *
                        static_cast<double>(extent_.values) /
                        static_cast<double>(extent_.rows);
  while (level_ < kMaxSkipped && values > std::ldexp(2.0 * kMaxSample, level_))
    ++level_;
  skip_ = Random() % (size_t{1} << level_);
}

absl::Status Profiler::Add(std::span<const Cells* const> columns) {
  const Cells& cells = *columns[0];
  extent_.Add(cells, kind_);
  if (const auto rows = std::exchange(dataset_rows_, std::nullopt))
    SkipLevels(*rows);
  size_t i = skip_;
  while (i < cells.size) {
    if (const double x = MeasureOf(cells, kind_, i); !std::isnan(x)) {
      sample_.push_back(kind_ == Kind::kText ? TextEntry(cells.Text(i))
                                             : std::bit_cast<uint64_t>(x));
      if (sample_.size() > capacity_) Halve();
    }
    // Steps have a mean of 2^level. Fixed ones would miss a pattern in the
    // rows.
    const uint64_t longest = (uint64_t{2} << level_) - 1;
    i += 1 + ((Random() >> 32) * longest >> 32);
  }
  skip_ = i - cells.size;
  return absl::OkStatus();
}

absl::Status Profiler::Merge(Accumulator& later) {
  auto& other = static_cast<Profiler&>(later);
  extent_.Merge(other.extent_);
  seed_ = ~static_cast<uint64_t>(extent_.values);
  other.seed_ = Random();
  while (level_ < other.level_) Halve();
  while (other.level_ < level_) other.Halve();
  sample_.insert(sample_.end(), other.sample_.begin(), other.sample_.end());
  while (sample_.size() > kMaxSample) Halve();
  return absl::OkStatus();
}

void Profiler::Save(Encoder& out) {
  for (const int64_t count : {extent_.rows, extent_.null_rows, extent_.values})
    out.Put(count);
  out.Put(extent_.min);
  out.Put(extent_.max);
  out.Put(level_);
  out.Put(sample_);
}

void Profiler::Load(Decoder& in) {
  extent_ = {in.Get<int64_t>(), in.Get<int64_t>(), in.Get<int64_t>(),
             in.Get<double>(), in.Get<double>()};
  level_ = in.Get<uint8_t>();
  sample_ = in.GetVector<uint64_t>();
  const auto is_nan = [](double x) { return std::isnan(x); };
  if (level_ >= 64 || std::ranges::any_of(Measures(), is_nan)) in.Fail();
}

std::vector<double> Profiler::Measures() const {
  std::vector<double> measures;
  measures.reserve(sample_.size());
  for (const uint64_t entry : sample_) {
    measures.push_back(kind_ == Kind::kText
                           ? static_cast<uint32_t>(entry)
                           : std::bit_cast<double>(entry) + 0.0);
  }
  return measures;
}

std::vector<uint32_t> Profiler::Hashes() const {
  std::vector<uint32_t> hashes;
  if (kind_ != Kind::kText) return hashes;
  hashes.reserve(sample_.size());
  for (const uint64_t entry : sample_)
    hashes.push_back(static_cast<uint32_t>(entry >> kLengthBits));
  return hashes;
}

}  // namespace penstock::analysis::internal
