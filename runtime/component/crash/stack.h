// Prints the calling thread's stack, even from a process that is damaged.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_STACK_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_STACK_H_

#include <csignal>
#include <cstdint>
#include <string_view>

#include "penstock/runtime/component/crash/text.h"

namespace penstock::internal {

struct FatalSignal {
  int number;
  std::string_view name;
};
inline constexpr FatalSignal kFatalSignals[] = {{SIGSEGV, "SIGSEGV"},
                                                {SIGBUS, "SIGBUS"},
                                                {SIGILL, "SIGILL"},
                                                {SIGFPE, "SIGFPE"},
                                                {SIGABRT, "SIGABRT"}};

// Where the kernel saved two registers of a thread that a signal interrupted.
struct Registers {
  uintptr_t* instruction = nullptr;
  uintptr_t* stack = nullptr;
};

// Prints "penstock: the component EVENT:" and the stack on standard error. In a
// signal handler the stack starts where the signal came, and elsewhere at the
// latest throw. `bad_call` is set if the signal came from calling an address
// that has no code. Returns the innermost function that seems to be the user's.
FixedText PrintStack(std::string_view event, Registers bad_call = {});

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_STACK_H_
