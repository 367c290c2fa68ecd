#include "penstock/runtime/component/crash/throws.h"

#include <unwind.h>

#include "penstock/runtime/component/crash/stack.h"

namespace penstock::internal {

#ifdef __x86_64__

// A throw first searches for a handler, while the stack is still whole, by
// asking the "personality routine" of each frame. This is the routine of
// PenstockCallWatched, so it hears of exactly the exceptions that get that far.
extern "C" [[gnu::used, gnu::visibility("hidden")]] _Unwind_Reason_Code
PenstockOnThrow(int /*version*/, _Unwind_Action actions,
                _Unwind_Exception_Class, _Unwind_Exception*, _Unwind_Context*) {
  if ((actions & _UA_SEARCH_PHASE) != 0) PrintStack("threw an exception");
  return _URC_CONTINUE_UNWIND;
}

// Calls `function` with `argument`. Only assembly can choose a frame's routine.
extern "C" void PenstockCallWatched(const void* argument,
                                    void (*function)(const void*));
asm(R"(
  .pushsection .text.PenstockCallWatched, "ax", @progbits
  .globl PenstockCallWatched
  .hidden PenstockCallWatched
  .type PenstockCallWatched, @function
PenstockCallWatched:
  .cfi_startproc
  .cfi_personality 0x1b, PenstockOnThrow  # A 32-bit relative address.
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  call *%rsi
  pop %rbp
  .cfi_def_cfa_offset 8
  ret
  .cfi_endproc
  .size PenstockCallWatched, . - PenstockCallWatched
  .popsection
)");

void CallAndTraceThrow(const std::function<void()>& body) {
  PenstockCallWatched(&body, [](const void* function) {
    (*static_cast<const std::function<void()>*>(function))();
  });
}

#else

void CallAndTraceThrow(const std::function<void()>& body) { body(); }

#endif

}  // namespace penstock::internal
