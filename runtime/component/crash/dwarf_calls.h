// Finds the calls that the compiler inlined at an address, and their lines. A
// small function of an unnamed namespace is seldom anywhere else.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_CALLS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_CALLS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "penstock/runtime/component/crash/dwarf_data.h"
#include "penstock/runtime/component/crash/dwarf_lines.h"

namespace penstock::internal {

struct SourceCall {
  // The name of an inlined function. It may be mangled, and a zero follows it.
  std::string_view function = "";
  // The line that this function has reached.
  SourceLine source;
};

// Fills the start of `calls`, and returns how many there are. The first is the
// function that has the code, and has no name here. Each further one is inlined
// in the one before. Without debugging information, there is only the first.
size_t FindSourceCalls(const DwarfSections& sections, uint64_t address,
                       std::span<SourceCall> calls);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_CALLS_H_
