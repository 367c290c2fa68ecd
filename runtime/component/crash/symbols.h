// Finds the functions and lines that an address of this process lies in. It
// reads the files' own tables, which unlike dladdr() know local functions too.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_SYMBOLS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_SYMBOLS_H_

#include <cstddef>
#include <cstdint>

#include "penstock/runtime/component/crash/text.h"

namespace penstock::internal {

enum class Detail {
  kFull,  // Demangling may use the heap, if libstdc++ is a shared library.
  kMangledSymbol,
};

struct CodeFunction {
  // Each is empty if the file does not tell. `source` is such as "fit.cc:12".
  FixedText name;
  FixedText source;
  bool is_in_library_header = false;
};

struct CodePlace {
  // The first has the code, and each further one is inlined in the one before.
  static constexpr size_t kMaxFunctions = 12;
  CodeFunction functions[kMaxFunctions];
  size_t function_count = 1;
  // The program or library, without its folder, and the address in that file.
  FixedText file;
  uintptr_t offset = 0;
  bool is_in_program = false;
};

CodePlace FindCodePlace(uintptr_t address, Detail detail);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_SYMBOLS_H_
