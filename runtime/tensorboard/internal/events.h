// Encodes each kind of event, and appends it to `records` as one whole record.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENTS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENTS_H_

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "penstock/runtime/tensorboard/content.h"
#include "penstock/runtime/tensorboard/distribution.h"
#include "penstock/runtime/tensorboard/hyperparameter.h"

namespace penstock::tensorboard::internal {

// Returns the current time, in seconds since 1970.
double WallTime();

// Appends the event that every file starts with.
void AppendFileVersion(std::string& records, double wall_time);

void AppendScalar(std::string& records, double wall_time, std::string_view tag,
                  int64_t step, float value);

// Makes TensorBoard's Python reader forget every point from `step` on.
void AppendRestart(std::string& records, double wall_time, int64_t step);

// The tag, step and time that every summary has.
struct Heading {
  double wall_time;
  std::string_view tag;
  int64_t step;
};

void AppendHistogram(std::string& records, const Heading& heading,
                     std::span<const Distribution::Bucket> buckets);
// Appends an encoded image. Pass a size of 0 by 0 if it is not known.
void AppendImage(std::string& records, const Heading& heading,
                 std::string_view file, int width, int height);
void AppendAudio(std::string& records, const Heading& heading,
                 std::string_view wav);
void AppendMarkdown(std::string& records, const Heading& heading,
                    std::string_view text);
// Appends a precision-recall curve. Element i of each list counts the examples
// whose score reaches threshold i and no higher one.
void AppendPrCurve(std::string& records, const Heading& heading,
                   std::span<const uint64_t> negatives,
                   std::span<const uint64_t> positives);
void AppendLayout(std::string& records, double wall_time,
                  std::span<const ChartGroup> groups);

void AppendSessionStart(std::string& records, double wall_time,
                        const std::map<std::string, Hyperparameter>& values,
                        std::string_view group);
void AppendSessionEnd(std::string& records, double wall_time, bool succeeded);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENTS_H_
