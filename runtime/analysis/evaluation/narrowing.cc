#include "penstock/runtime/analysis/evaluation/narrowing.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/runtime/analysis/floats.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

constexpr float kMissingFloat = std::numeric_limits<float>::quiet_NaN();

absl::Status NoFloat(const Field& output, std::string_view why) {
  return absl::InvalidArgumentError(
      absl::StrCat("output ", Quoted(output.name), ": ", why));
}

// Whether `narrow`, the float that is nearest to a value, may stand for it.
bool StandsFor(float narrow, double /*number*/) { return !std::isinf(narrow); }
bool StandsFor(float /*narrow*/, uint8_t /*boolean*/) { return true; }
bool StandsFor(float narrow, int64_t integer) {
  return narrow < 0x1p63F && static_cast<int64_t>(narrow) == integer;
}

template <typename T>
absl::Status NarrowAll(const Field& output, const Cells& cells, float* floats,
                       size_t stride) {
  const size_t width = FloatsIn(output);
  const T* values = cells.values<T>();
  for (size_t row = 0; row < cells.rows; ++row) {
    float* next = floats + row * stride;
    if (!cells.HasRow(row)) {
      std::fill_n(next, width, kMissingFloat);
      continue;
    }
    if (cells.End(row) - cells.Begin(row) != width)
      return NoFloat(output, absl::StrCat("a list is not ", width, " long"));
    for (size_t i = cells.Begin(row); i < cells.End(row); ++i, ++next) {
      *next = cells.Has(i) ? static_cast<float>(values[i]) : kMissingFloat;
      if (!cells.Has(i) || StandsFor(*next, values[i])) continue;
      return NoFloat(
          output,
          absl::StrCat(
              "float32 cannot hold ", +values[i],
              output.type.kind == Kind::kNumber
                  ? " as a finite number; limit it with Clip(), or make it null"
                  : " exactly; round it with ToNumber(), or leave the output "
                    "out and pass an id through"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFlat(const Field& output) {
  const Kind kind = output.type.kind;
  if (kind != Kind::kNumber && kind != Kind::kInteger &&
      kind != Kind::kBoolean) {
    return NoFloat(output,
                   absl::StrCat("its type, ", ToString(output.type),
                                ", has no float32 form; encode it as numbers, "
                                "or leave it out"));
  }
  if (output.type.list && !output.shape.width) {
    return NoFloat(output,
                   "its lists have no fixed width, so they make no columns; "
                   "use Pad() or MultiHot(), or leave it out");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Narrow(const Field& output, const Cells& cells, float* floats,
                    size_t stride) {
  if (output.type.kind == Kind::kNumber)
    return NarrowAll<double>(output, cells, floats, stride);
  if (output.type.kind == Kind::kInteger)
    return NarrowAll<int64_t>(output, cells, floats, stride);
  return NarrowAll<uint8_t>(output, cells, floats, stride);
}

}  // namespace internal

absl::StatusOr<FloatColumns> FloatColumns::Of(FittedTransform fitted) {
  std::vector<std::string> names;
  // By its name, the output that each column comes from.
  absl::flat_hash_map<std::string, std::string_view> owners;
  for (const Field& output : fitted.outputs()) {
    PENSTOCK_RETURN_IF_ERROR(internal::CheckFlat(output));
    const std::string stem =
        absl::StrReplaceAll(output.name, {{"[", "_"}, {"]", "_"}, {"<", "_"}});
    for (size_t i = 0; i < internal::FloatsIn(output); ++i) {
      names.push_back(output.type.list ? absl::StrCat(stem, "_", i) : stem);
      const auto [owner, is_new] = owners.emplace(names.back(), output.name);
      if (is_new) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          "the outputs ", Quoted(owner->second), " and ", Quoted(output.name),
          " both give the column ", Quoted(names.back()), "; rename one"));
    }
  }
  if (names.empty())
    return absl::InvalidArgumentError("the transform gives no float columns");
  return FloatColumns(std::move(fitted), std::move(names));
}

}  // namespace penstock::analysis
