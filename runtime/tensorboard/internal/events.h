// Encodes each kind of event, and appends it to `records` as one whole record.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENTS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENTS_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "penstock/runtime/tensorboard/hyperparameter.h"

namespace penstock::tensorboard::internal {

// Now, in seconds since 1970.
double WallTime();

// The first event of a file.
void AppendFileVersion(std::string& records, double wall_time);

void AppendScalar(std::string& records, double wall_time, std::string_view tag,
                  int64_t step, float value);

void AppendSessionStart(std::string& records, double wall_time,
                        const std::map<std::string, Hyperparameter>& values,
                        std::string_view group);
void AppendSessionEnd(std::string& records, double wall_time, bool succeeded);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_EVENTS_H_
