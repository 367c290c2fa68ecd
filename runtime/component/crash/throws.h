// Shows where an exception came from, which a `catch` can no longer tell.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_THROWS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_THROWS_H_

#include <functional>

namespace penstock::internal {

// Calls `body`. If an exception is about to leave it, this prints the stack of
// the throw, and lets the exception pass. Those that `body` catches cost
// nothing more.
void CallAndTraceThrow(const std::function<void()>& body);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_THROWS_H_
