#include "penstock/runtime/runner/records.h"

namespace penstock::runner {

std::string_view StateName(State state) {
  switch (state) {
    case State::kRunning:
      return "RUNNING";
    case State::kRetrying:
      return "RETRYING";
    case State::kSucceeded:
      return "SUCCEEDED";
    case State::kCached:
      return "CACHED";
    case State::kDamaged:
      return "DAMAGED";
    case State::kInterrupted:
      return "INTERRUPTED";
    case State::kFailed:
      return "FAILED";
    case State::kCanceled:
      return "CANCELED";
    case State::kStopped:
      return "STOPPED";
    case State::kSkipped:
      return "SKIPPED";
    case State::kPlanned:
      return "PLANNED";
  }
  return "UNKNOWN";
}

}  // namespace penstock::runner
