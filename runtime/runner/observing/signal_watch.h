// Keeps signals from changing what a held call gives.
//
// A signal interrupts a call that is waiting for the observer. Unless its
// handler has SA_RESTART, the call then fails with EINTR, which stat() on a
// local disk never does. So `[ -f x ]` in a shell with background jobs could be
// false for a file that exists.
//
// For SIGCHLD, which is nearly always the signal, this adds SA_RESTART.
// Programs rely on timers and other signals to break their waits, so for those
// it only finds out whether a call was interrupted.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_SIGNAL_WATCH_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_SIGNAL_WATCH_H_

#include <cstdint>
#include <optional>

#include "penstock/runtime/runner/observing/held_call.h"

namespace penstock::runner::internal {

class SignalWatch {
 public:
  // Call this for every call that is received.
  void Count(const HeldCall& call);

  // Call this for a call that could not be answered.
  void NoteUnanswered() { has_lost_call_ = true; }

  // Call this for rt_sigaction(), before it goes on.
  void SeeHandler(HeldCall& call);

  // Whether a call may have failed only because it was held.
  bool may_have_misled() const {
    return has_lost_call_ && has_interrupting_handler_;
  }

 private:
  std::optional<uint64_t> next_id_;
  bool has_lost_call_ = false;
  bool has_interrupting_handler_ = false;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_SIGNAL_WATCH_H_
