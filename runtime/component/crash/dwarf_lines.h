// Reads the table that leads from the addresses of one unit to its lines.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_LINES_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_LINES_H_

#include <cstdint>
#include <string_view>

#include "penstock/runtime/component/crash/dwarf_data.h"

namespace penstock::internal {

struct SourceLine {
  // They are empty, or 0, if they are unknown. `file` may have folders too.
  std::string_view folder;
  std::string_view file;
  uint64_t line = 0;
};

class LineTable {
 public:
  // `sections` must outlive it. A table that is not of DWARF 5 knows nothing.
  LineTable(const DwarfSections& sections, uint64_t offset);

  SourceLine At(uint64_t address) const;
  // `file` is a number in this table's list of files.
  SourceLine InFile(uint64_t file, uint64_t line) const;

 private:
  struct Path {
    std::string_view name;
    uint64_t folder = 0;
  };

  // Passes over a whole list of folders or files, and returns one of them.
  Path ReadPaths(DwarfReader& reader, uint64_t wanted) const;

  const DwarfSections& sections_;
  DwarfReader paths_{""};
  DwarfReader program_{""};
  // These define the program's opcodes.
  int64_t line_base_ = 0;
  uint64_t line_range_ = 0;
  uint64_t first_special_ = 0;
  std::string_view argument_counts_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_LINES_H_
