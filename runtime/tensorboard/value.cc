#include "penstock/runtime/tensorboard/value.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/fields.h"
#include "penstock/runtime/tensorboard/internal/parse.h"

namespace penstock::tensorboard {
namespace {

using internal::BytesKey;
using internal::DoubleKey;
using internal::Field;
using internal::ForEachField;
using internal::Load;
using internal::Stored;
using internal::VarintKey;

absl::Status HoldsNo(const Value& value, std::string_view what) {
  return absl::InvalidArgumentError(
      absl::StrCat("tag '", value.tag, "' of run '", value.run, "' at step ",
                   value.step, " holds no well-formed ", what));
}

internal::ParsedValue Parsed(const Value& value) {
  internal::ParsedValue parsed;
  if (!internal::ParseValue(value.encoded, parsed)) return {};
  return parsed;
}

// A HistogramProto stores the right edge of each bucket. Its least and greatest
// values serve as the two outer edges.
bool ParseHistogram(std::string_view message,
                    std::vector<HistogramBucket>& buckets) {
  double min = 0;
  double max = 0;
  std::string edges;
  std::string counts;
  const bool ok = ForEachField(message, [&](const Field& field) {
    const auto is_list = [&](int number) {
      return field.key == DoubleKey(number) || field.key == BytesKey(number);
    };
    if (field.key == DoubleKey(1)) min = Load<double>(field.bytes.data());
    if (field.key == DoubleKey(2)) max = Load<double>(field.bytes.data());
    if (is_list(6)) edges += field.bytes;
    if (is_list(7)) counts += field.bytes;
  });
  if (!ok || edges.size() != counts.size() ||
      edges.size() % sizeof(double) != 0) {
    return false;
  }
  double left = min;
  for (size_t at = 0; at < edges.size(); at += sizeof(double)) {
    const double right = std::max(min, std::min(Load<double>(&edges[at]), max));
    buckets.push_back({left, right, Load<double>(&counts[at])});
    left = right;
  }
  return true;
}

// An entry of a map from strings to google.protobuf.Value.
bool ParseHyperparameter(std::string_view entry, DecodedHyperparameters& all) {
  std::string name;
  std::string_view setting;
  const bool ok = ForEachField(entry, [&](const Field& field) {
    if (field.key == BytesKey(1)) name = field.bytes;
    if (field.key == BytesKey(2)) setting = field.bytes;
  });
  return ok && ForEachField(setting, [&](const Field& field) {
           if (field.key == DoubleKey(2)) {
             all[name] = Load<double>(field.bytes.data());
           } else if (field.key == BytesKey(3)) {
             all[name] = std::string(field.bytes);
           } else if (field.key == VarintKey(4)) {
             all[name] = field.integer != 0;
           }
         });
}

}  // namespace

absl::StatusOr<DecodedTensor> DecodeTensor(const Value& value) {
  const internal::ParsedValue parsed = Parsed(value);
  DecodedTensor tensor;
  if (parsed.stored != Stored::kTensor ||
      !internal::ParseTensor(parsed.body, tensor)) {
    return HoldsNo(value, "tensor of real numbers or strings");
  }
  return tensor;
}

absl::StatusOr<std::vector<HistogramBucket>> DecodeHistogram(
    const Value& value) {
  if (value.kind != ValueKind::kHistogram) return HoldsNo(value, "histogram");
  const internal::ParsedValue parsed = Parsed(value);
  std::vector<HistogramBucket> buckets;
  if (parsed.stored == Stored::kHistogram) {
    if (!ParseHistogram(parsed.body, buckets)) {
      return HoldsNo(value, "histogram");
    }
  } else {
    const absl::StatusOr<DecodedTensor> tensor = DecodeTensor(value);
    if (!tensor.ok() || tensor->shape.size() != 2 || tensor->shape[1] != 3 ||
        !tensor->strings.empty()) {
      return HoldsNo(value, "histogram");
    }
    const std::vector<double>& rows = tensor->numbers;
    for (size_t i = 0; i < rows.size(); i += 3) {
      buckets.push_back({rows[i], rows[i + 1], rows[i + 2]});
    }
  }
  while (!buckets.empty() && buckets.back().count == 0) buckets.pop_back();
  buckets.erase(buckets.begin(),
                std::ranges::find_if(buckets, &HistogramBucket::count));
  return buckets;
}

absl::StatusOr<std::vector<std::string>> DecodeContents(const Value& value) {
  constexpr std::string_view kWhat = "image, sound or text";
  const internal::ParsedValue parsed = Parsed(value);
  if (parsed.stored == Stored::kImage || parsed.stored == Stored::kAudio) {
    std::vector<std::string> files(1);
    const bool ok = ForEachField(parsed.body, [&](const Field& field) {
      if (field.key == BytesKey(4)) files[0] = field.bytes;
    });
    if (!ok) return HoldsNo(value, kWhat);
    return files;
  }
  absl::StatusOr<DecodedTensor> tensor = DecodeTensor(value);
  if (!tensor.ok() || !tensor->numbers.empty()) return HoldsNo(value, kWhat);
  std::vector<std::string> strings = std::move(tensor->strings);
  if (value.kind == ValueKind::kText) return strings;
  if (value.kind == ValueKind::kImage && strings.size() >= 2) {
    // An image's tensor starts with the width and the height, which are not
    // files.
    strings.erase(strings.begin(), strings.begin() + 2);
    return strings;
  }
  if (value.kind != ValueKind::kAudio) return HoldsNo(value, kWhat);
  // In a sound's tensor, each file is followed by its label.
  std::vector<std::string> files;
  for (size_t i = 0; i < strings.size(); i += 2) {
    files.push_back(std::move(strings[i]));
  }
  return files;
}

absl::StatusOr<DecodedHyperparameters> DecodeHyperparameters(
    const Value& value) {
  bool found = false;
  std::string_view session_start;
  bool ok = ForEachField(value.plugin_content, [&](const Field& field) {
    if (field.key != BytesKey(3)) return;
    found = true;
    session_start = field.bytes;
  });
  DecodedHyperparameters all;
  const bool whole = ForEachField(session_start, [&](const Field& field) {
    if (field.key == BytesKey(1)) ok &= ParseHyperparameter(field.bytes, all);
  });
  if (value.plugin != "hparams" || !found || !ok || !whole) {
    return HoldsNo(value, "hyperparameters");
  }
  return all;
}

}  // namespace penstock::tensorboard
