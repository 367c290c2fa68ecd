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

}  // namespace penstock::tensorboard::internal
