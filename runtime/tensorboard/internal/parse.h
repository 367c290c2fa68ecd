// Takes TensorBoard's messages apart, into views of their bytes. Each function
// returns false for a malformed message.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PARSE_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PARSE_H_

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

// Returns false for most events that cannot resume a run, without parsing them.
// It looks for the byte with which a SessionLog field begins.
inline bool MayResume(std::string_view message) {
  return message.find(static_cast<char>(BytesKey(7))) != message.npos;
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
