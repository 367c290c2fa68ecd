// Says what is wrong with JSON that a task wrote, and where.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_JSON_FAULT_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_JSON_FAULT_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace penstock::runner::internal {

// A NaN or an infinity, which Python writes into JSON though JSON has neither.
struct NonFiniteNumber {
  // The keys of the objects around it, outermost first.
  std::vector<std::string> keys;
  // "NaN", "Infinity" or "-Infinity".
  std::string spelling;
};

struct JsonFault {
  // The offset at which the text stops being JSON.
  size_t offset = 0;
  // It is set if that is the cause.
  std::optional<NonFiniteNumber> number;
};

// Returns the first fault of `text`, or nothing if it is JSON.
std::optional<JsonFault> FindJsonFault(std::string_view text);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_JSON_FAULT_H_
