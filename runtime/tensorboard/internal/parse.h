// Takes TensorBoard's messages apart, into views of their bytes. Each function
// returns false for a malformed message.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PARSE_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PARSE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "penstock/runtime/tensorboard/internal/fields.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard::internal {

struct ParsedEvent {
  double wall_time = 0;
  int64_t step = 0;
  std::string_view summary;
  // Whether the event says that the run resumes: it is a SessionLog with the
  // status START.
  bool resumes = false;
};

// Nearly every event of every writer is a wall time, a step unless that is 0,
// and a summary. If `message` is one such, with a summary of under 128 bytes,
// this fills `event` in a fraction of the time that ParseEvent takes.
[[gnu::always_inline]] inline bool ParseShortSummaryEvent(
    std::string_view message, ParsedEvent& event) {
  constexpr size_t kTimeBytes = 1 + sizeof(double);
  if (message.size() <= kTimeBytes || message[0] != DoubleKey(1)) return false;
  const auto wall_time = Load<double>(message.data() + 1);
  message.remove_prefix(kTimeBytes);
  uint64_t step = 0;
  if (message[0] == VarintKey(2)) {
    message.remove_prefix(1);
    if (!TakeVarint(message, step)) return false;
  }
  if (!IsOneShortField(message, BytesKey(5))) return false;
  event = {.wall_time = wall_time,
           .step = static_cast<int64_t>(step),
           .summary = {message.data() + 2, message.size() - 2}};
  return true;
}

// Likewise, this takes a summary that is one value with only a tag and a float.
// It sets the value's `encoded`, `tag` and `scalar`.
[[gnu::always_inline]] inline bool ParseShortScalar(std::string_view summary,
                                                    Value& value) {
  constexpr size_t kFloatBytes = 1 + sizeof(float);
  if (summary.size() < 4 + kFloatBytes ||
      !IsOneShortField(summary, BytesKey(1))) {
    return false;
  }
  summary.remove_prefix(2);
  const std::string_view tag = {summary.data(), summary.size() - kFloatBytes};
  const char* const number = summary.data() + tag.size();
  if (!IsOneShortField(tag, BytesKey(1)) || *number != FloatKey(2))
    return false;
  value.encoded = summary;
  value.tag = {tag.data() + 2, tag.size() - 2};
  value.scalar = Load<float>(number + 1);
  return true;
}

inline bool ParseEvent(std::string_view message, ParsedEvent& event) {
  return ForEachField(message, [&](const Field& field) {
    if (field.key == DoubleKey(1)) {
      event.wall_time = Load<double>(field.bytes.data());
    } else if (field.key == VarintKey(2)) {
      event.step = static_cast<int64_t>(field.integer);
    } else if (field.key == BytesKey(5)) {
      event.summary = field.bytes;
    } else if (field.key == BytesKey(7)) {
      ForEachField(field.bytes, [&](const Field& log) {
        if (log.key == VarintKey(1)) event.resumes = log.integer == 1;
      });
    }
  });
}

// The members of Summary.Value's oneof, by their keys.
enum class Stored : uint64_t {
  kNothing = 0,
  kFloat = FloatKey(2),
  kImage = BytesKey(4),
  kHistogram = BytesKey(5),
  kAudio = BytesKey(6),
  kTensor = BytesKey(8),
};

struct ParsedValue {
  std::string_view tag;
  std::string_view plugin;
  std::string_view plugin_content;
  Stored stored = Stored::kNothing;
  std::string_view body;
};

bool ParseValue(std::string_view message, ParsedValue& value);

// Takes any real or string type. If `single_precision` is given, it is set to
// whether the type is a float or narrower floating-point one.
bool ParseTensor(std::string_view message, DecodedTensor& tensor,
                 bool* single_precision = nullptr);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PARSE_H_
