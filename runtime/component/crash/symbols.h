// Finds the function that an address of this process lies in. It reads the
// files' own symbol tables, which unlike dladdr() know local functions too.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_SYMBOLS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_SYMBOLS_H_

#include <cstdint>

#include "penstock/runtime/component/crash/text.h"

namespace penstock::internal {

enum class Spelling {
  kDemangled,  // This may use the heap, if libstdc++ is a shared library.
  kMangled,
};

struct CodePlace {
  // It is empty if the file does not name the function.
  FixedText function;
  // The program or library, without its folder, and the address in that file.
  FixedText file;
  uintptr_t offset = 0;
  bool is_in_program = false;
};

CodePlace FindCodePlace(uintptr_t address, Spelling spelling);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_SYMBOLS_H_
