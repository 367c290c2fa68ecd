// Makes sure that a component's log is of use however its process ends.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_PROCESS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_PROCESS_H_

namespace penstock::internal {

// Turns off the buffers of the standard streams, and has a fatal signal print
// the stack before it ends the process. A signal that already has a handler,
// such as a sanitizer's, is left alone. Call it once, before any thread starts.
void PrepareProcess();

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_PROCESS_H_
