// Gives each thread a second stack, on which a signal handler can still run
// when the first has overflowed.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_SIGNAL_STACKS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_SIGNAL_STACKS_H_

namespace penstock::internal {

// Covers the calling thread, and each that pthread_create() starts from now on.
void GiveThreadsSignalStacks();

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_SIGNAL_STACKS_H_
