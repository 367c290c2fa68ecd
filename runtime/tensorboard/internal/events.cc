#include "penstock/runtime/tensorboard/internal/events.h"

#include <time.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "penstock/runtime/tensorboard/content.h"
#include "penstock/runtime/tensorboard/distribution.h"
#include "penstock/runtime/tensorboard/hyperparameter.h"
#include "penstock/runtime/tensorboard/internal/wire.h"
#include "penstock/runtime/tensorboard/records/record.h"

namespace penstock::tensorboard::internal {
namespace {

// The field numbers of TensorBoard's messages. A number that is used only once
// is written where it is used.
enum EventField {
  kWallTime = 1,
  kStep = 2,
  kFileVersion = 3,
  kSummary = 5,
  kSessionLog = 7
};
enum SummaryField { kValue = 1 };
enum ValueField {
  kTag = 1,
  kSimpleValue = 2,
  kImage = 4,
  kTensor = 8,
  kMetadata = 9
};
enum TensorField { kType = 1, kShape = 2, kContent = 4, kStrings = 8 };
enum DataType { kFloat = 1, kDouble = 2, kString = 7 };

template <typename Fill>
void AppendEvent(std::string& records, double wall_time, Fill fill) {
  const size_t start = BeginRecord(records);
  WireEncoder wire(records);
  wire.Double(kWallTime, wall_time);
  fill(wire);
  EndRecord(records, start);
}

// `fill` writes the fields of a Summary.Value that follow its tag.
template <typename Fill>
void AppendSummary(std::string& records, const Heading& heading, Fill fill) {
  AppendEvent(records, heading.wall_time, [&](WireEncoder& wire) {
    wire.Integer(kStep, heading.step);
    wire.Message(kSummary, [&] {
      wire.Message(kValue, [&] {
        wire.Bytes(kTag, heading.tag);
        fill(wire);
      });
    });
  });
}

// `fill` writes the fields of the plugin's own message.
template <typename Fill>
void Plugin(WireEncoder& wire, std::string_view name, Fill fill) {
  enum { kPluginData = 1, kPluginName = 1, kPluginContent = 2 };
  wire.Message(kMetadata, [&] {
    wire.Message(kPluginData, [&] {
      wire.Bytes(kPluginName, name);
      wire.Message(kPluginContent, fill);
    });
  });
}

// `parts` are the elements of a tensor of strings, or the memory of any other.
void Tensor(WireEncoder& wire, DataType type,
            std::initializer_list<size_t> shape,
            std::initializer_list<std::string_view> parts) {
  enum { kDimension = 2, kSize = 1 };
  wire.Message(kTensor, [&] {
    wire.Integer(kType, type);
    wire.Message(kShape, [&] {
      for (const size_t size : shape) {
        wire.Message(kDimension, [&] { wire.Integer(kSize, size); });
      }
    });
    for (const std::string_view part : parts) {
      wire.Bytes(type == kString ? kStrings : kContent, part);
    }
  });
}

template <typename T>
std::string_view Memory(const std::vector<T>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()),
          numbers.size() * sizeof(T)};
}

void ChartFields(WireEncoder& wire, const Chart& chart) {
  enum { kTitle = 1, kMultiline = 2, kMargin = 3, kItem = 1 };
  enum { kMiddle = 1, kLower = 2, kUpper = 3 };
  wire.Bytes(kTitle, chart.title);
  wire.Message(chart.bands.empty() ? kMultiline : kMargin, [&] {
    for (const std::string& line : chart.lines) wire.Bytes(kItem, line);
    for (const Band& band : chart.bands) {
      wire.Message(kItem, [&] {
        wire.Bytes(kMiddle, band.value);
        wire.Bytes(kLower, band.lower);
        wire.Bytes(kUpper, band.upper);
      });
    }
  });
}

// An entry of a map from strings to google.protobuf.Value.
void EntryFields(WireEncoder& wire, std::string_view name,
                 const Hyperparameter::Value& value) {
  enum { kKey = 1, kMapped = 2 };
  enum { kNumber = 2, kText = 3, kBool = 4 };
  wire.Bytes(kKey, name);
  wire.Message(kMapped, [&] {
    if (const auto* number = std::get_if<double>(&value)) {
      wire.Double(kNumber, *number);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      wire.Bytes(kText, *text);
    } else {
      wire.Integer(kBool, std::get<bool>(value));
    }
  });
}

}  // namespace

double WallTime() {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return static_cast<double>(now.tv_sec) +
         static_cast<double>(now.tv_nsec) * 1e-9;
}

void AppendFileVersion(std::string& records, double wall_time) {
  AppendEvent(records, wall_time, [](WireEncoder& wire) {
    wire.Bytes(kFileVersion, "brain.Event:2");
  });
}

void AppendScalar(std::string& records, double wall_time, std::string_view tag,
                  int64_t step, float value) {
  AppendSummary(records, {wall_time, tag, step},
                [&](WireEncoder& wire) { wire.Float(kSimpleValue, value); });
}

void AppendRestart(std::string& records, double wall_time, int64_t step) {
  enum { kStatus = 1, kStart = 1 };
  // The event is written twice, since TensorBoard's reader ignores the first
  // start of a run, and this may be the first.
  for (int i = 0; i < 2; ++i) {
    AppendEvent(records, wall_time, [&](WireEncoder& wire) {
      wire.Integer(kStep, step);
      wire.Message(kSessionLog, [&] { wire.Integer(kStatus, kStart); });
    });
  }
}

// The histogram is written as a tensor, since readers round a HistogramProto to
// single precision.
void AppendHistogram(std::string& records, const Heading& heading,
                     std::span<const Distribution::Bucket> buckets) {
  std::vector<double> rows;
  for (const auto& [left, right, count] : buckets) {
    rows.insert(rows.end(), {left, right, static_cast<double>(count)});
  }
  AppendSummary(records, heading, [&](WireEncoder& wire) {
    Plugin(wire, "histograms", [] {});
    Tensor(wire, kDouble, {buckets.size(), 3}, {Memory(rows)});
  });
}

void AppendImage(std::string& records, const Heading& heading,
                 std::string_view file, int width, int height) {
  enum { kHeight = 1, kWidth = 2, kEncoded = 4 };
  AppendSummary(records, heading, [&](WireEncoder& wire) {
    wire.Message(kImage, [&] {
      wire.Integer(kHeight, height);
      wire.Integer(kWidth, width);
      wire.Bytes(kEncoded, file);
    });
  });
}

// The sound is written as a tensor, since TensorBoard's Rust reader serves
// Summary.Audio without its media type.
void AppendAudio(std::string& records, const Heading& heading,
                 std::string_view wav) {
  enum { kEncoding = 2, kWav = 11 };
  AppendSummary(records, heading, [&](WireEncoder& wire) {
    Plugin(wire, "audio", [&] { wire.Integer(kEncoding, kWav); });
    Tensor(wire, kString, {1, 2}, {wav, /*label*/ ""});
  });
}

void AppendMarkdown(std::string& records, const Heading& heading,
                    std::string_view text) {
  AppendSummary(records, heading, [&](WireEncoder& wire) {
    Plugin(wire, "text", [] {});
    Tensor(wire, kString, {}, {text});
  });
}

void AppendPrCurve(std::string& records, const Heading& heading,
                   std::span<const uint64_t> negatives,
                   std::span<const uint64_t> positives) {
  enum { kThresholdCount = 2 };
  constexpr size_t kRows = 6;
  const size_t columns = positives.size();
  std::vector<float> table(kRows * columns);
  // These count true and false positives and negatives, starting at the
  // threshold 0.
  double tp = std::accumulate(positives.begin(), positives.end(), 0.0);
  double fp = std::accumulate(negatives.begin(), negatives.end(), 0.0);
  double tn = 0;
  double fn = 0;
  for (size_t i = 0; i < columns; ++i) {
    const double precision = tp > 0 ? tp / (tp + fp) : 0;
    const double recall = tp > 0 ? tp / (tp + fn) : 0;
    const double column[kRows] = {tp, fp, tn, fn, precision, recall};
    for (size_t row = 0; row < kRows; ++row) {
      table[row * columns + i] = static_cast<float>(column[row]);
    }
    tp -= positives[i];
    fn += positives[i];
    fp -= negatives[i];
    tn += negatives[i];
  }
  AppendSummary(records, heading, [&](WireEncoder& wire) {
    Plugin(wire, "pr_curves", [&] { wire.Integer(kThresholdCount, columns); });
    Tensor(wire, kFloat, {kRows, columns}, {Memory(table)});
  });
}

void AppendLayout(std::string& records, double wall_time,
                  std::span<const ChartGroup> groups) {
  enum { kCategory = 2 };
  enum { kTitle = 1, kChart = 2, kClosed = 3 };
  std::string bytes;
  WireEncoder layout(bytes);
  for (const ChartGroup& group : groups) {
    layout.Message(kCategory, [&] {
      layout.Bytes(kTitle, group.title);
      for (const Chart& chart : group.charts) {
        layout.Message(kChart, [&] { ChartFields(layout, chart); });
      }
      layout.Integer(kClosed, group.collapsed);
    });
  }
  AppendSummary(records, {wall_time, "custom_scalars__config__", 0},
                [&](WireEncoder& wire) {
                  Plugin(wire, "custom_scalars", [] {});
                  Tensor(wire, kString, {}, {bytes});
                });
}

void AppendSessionStart(std::string& records, double wall_time,
                        const std::map<std::string, Hyperparameter>& values,
                        std::string_view group) {
  enum { kStartInfo = 3 };
  enum { kEntry = 1, kGroupName = 4, kStartTime = 5 };
  const Heading heading = {wall_time, "_hparams_/session_start_info", 0};
  AppendSummary(records, heading, [&](WireEncoder& wire) {
    Plugin(wire, "hparams", [&] {
      wire.Message(kStartInfo, [&] {
        for (const auto& entry : values) {
          wire.Message(kEntry, [&] {
            EntryFields(wire, entry.first, entry.second.value());
          });
        }
        wire.Bytes(kGroupName, group);
        wire.Double(kStartTime, wall_time);
      });
    });
  });
}

void AppendSessionEnd(std::string& records, double wall_time, bool succeeded) {
  enum { kEndInfo = 4 };
  enum { kStatus = 1, kEndTime = 2 };
  enum { kSuccess = 1, kFailure = 2 };
  const Heading heading = {wall_time, "_hparams_/session_end_info", 0};
  AppendSummary(records, heading, [&](WireEncoder& wire) {
    Plugin(wire, "hparams", [&] {
      wire.Message(kEndInfo, [&] {
        wire.Integer(kStatus, succeeded ? kSuccess : kFailure);
        wire.Double(kEndTime, wall_time);
      });
    });
  });
}

}  // namespace penstock::tensorboard::internal
