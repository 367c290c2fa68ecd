#include "penstock/runtime/runner/observing/signal_watch.h"

#include <csignal>

namespace penstock::runner::internal {

void SignalWatch::Count(const HeldCall& call) {
  // The kernel numbers calls in order, and takes back those that are
  // interrupted.
  has_lost_call_ |= next_id_ && *next_id_ != call.id();
  next_id_ = call.id() + 1;
}

void SignalWatch::SeeHandler(HeldCall& call) {
  // This is how the kernel's struct sigaction starts. 0 and 1 are no handlers.
  struct {
    uint64_t handler;
    uint64_t flags;
  } action = {};
  const uint64_t address = call.argument(1);
  if (!call.Read(address, &action, sizeof action) || action.handler <= 1 ||
      (action.flags & SA_RESTART) != 0) {
    return;
  }
  action.flags |= SA_RESTART;
  if (call.argument(0) != SIGCHLD ||
      !call.Write(address, &action, sizeof action)) {
    has_interrupting_handler_ = true;
  }
}

}  // namespace penstock::runner::internal
