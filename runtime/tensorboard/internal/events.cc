#include "penstock/runtime/tensorboard/internal/events.h"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "penstock/runtime/tensorboard/internal/record.h"
#include "penstock/runtime/tensorboard/internal/wire.h"

namespace penstock::tensorboard::internal {
namespace {

// The field numbers of TensorBoard's messages.
enum EventField { kWallTime = 1, kStep = 2, kFileVersion = 3, kSummary = 5 };
enum SummaryField { kValue = 1 };
enum ValueField { kTag = 1, kSimpleValue = 2 };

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
void AppendSummary(std::string& records, double wall_time, std::string_view tag,
                   int64_t step, Fill fill) {
  AppendEvent(records, wall_time, [&](WireEncoder& wire) {
    wire.Integer(kStep, step);
    wire.Message(kSummary, [&] {
      wire.Message(kValue, [&] {
        wire.Bytes(kTag, tag);
        fill(wire);
      });
    });
  });
}

template <typename Fill>
void AppendSessionInfo(std::string& records, double wall_time,
                       std::string_view tag, int field, Fill fill) {
  enum { kMetadata = 9, kPluginData = 1, kPluginName = 1, kContent = 2 };
  AppendSummary(records, wall_time, tag, 0, [&](WireEncoder& wire) {
    wire.Message(kMetadata, [&] {
      wire.Message(kPluginData, [&] {
        wire.Bytes(kPluginName, "hparams");
        wire.Message(kContent,
                     [&] { wire.Message(field, [&] { fill(wire); }); });
      });
    });
  });
}

}  // namespace

double WallTime() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration<double>(now).count();
}

void AppendFileVersion(std::string& records, double wall_time) {
  AppendEvent(records, wall_time, [](WireEncoder& wire) {
    wire.Bytes(kFileVersion, "brain.Event:2");
  });
}

void AppendScalar(std::string& records, double wall_time, std::string_view tag,
                  int64_t step, float value) {
  AppendSummary(records, wall_time, tag, step,
                [&](WireEncoder& wire) { wire.Float(kSimpleValue, value); });
}

void AppendSessionStart(std::string& records, double wall_time,
                        const std::map<std::string, Hyperparameter>& values,
                        std::string_view group) {
  AppendSessionInfo(
      records, wall_time, "_hparams_/session_start_info", 3,
      [&](WireEncoder& wire) {
        for (const auto& entry : values) {
          wire.Message(1, [&] {
            wire.Bytes(1, entry.first);
            wire.Message(2, [&] {
              const auto& value = entry.second.value();
              if (const auto* number = std::get_if<double>(&value)) {
                wire.Double(2, *number);
              } else if (const auto* text = std::get_if<std::string>(&value)) {
                wire.Bytes(3, *text);
              } else {
                wire.Integer(4, std::get<bool>(value));
              }
            });
          });
        }
        wire.Bytes(4, group);
        wire.Double(5, wall_time);
      });
}

void AppendSessionEnd(std::string& records, double wall_time, bool succeeded) {
  AppendSessionInfo(records, wall_time, "_hparams_/session_end_info", 4,
                    [&](WireEncoder& wire) {
                      wire.Integer(1, succeeded ? 1 : 2);
                      wire.Double(2, wall_time);
                    });
}

}  // namespace penstock::tensorboard::internal
