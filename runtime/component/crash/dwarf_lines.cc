#include "penstock/runtime/component/crash/dwarf_lines.h"

#include <optional>

namespace penstock::internal {

LineTable::LineTable(const DwarfSections& sections, uint64_t offset)
    : sections_(sections) {
  DwarfReader all(sections.line, offset);
  DwarfReader table(all.Take(all.Fixed(4)));
  if (table.Fixed(2) != 5) return;
  table.Take(2);  // The sizes of an address and of a segment.
  DwarfReader header(table.Take(table.Fixed(4)));
  header.Take(3);  // What only processors with fixed instructions need.
  const auto base = static_cast<int64_t>(header.Fixed(1));
  line_base_ = base < 0x80 ? base : base - 0x100;
  line_range_ = header.Fixed(1);
  first_special_ = header.Fixed(1);
  argument_counts_ = header.Take(first_special_ - 1);
  paths_ = header;
  if (line_range_ > 0) program_ = table;
}

// The table is a program, which steps through rows in the order of addresses.
// A row holds up to the next one.
SourceLine LineTable::At(uint64_t address) const {
  enum : uint64_t {
    kExtended = 0,
    kCopy = 1,
    kAdvanceAddress = 2,
    kAdvanceLine = 3,
    kSetFile = 4,
    kAdvanceByMost = 8,
    kAdvanceByFixed = 9,
  };
  enum : uint64_t { kEndSequence = 1, kSetAddress = 2 };
  struct Row {
    uint64_t address = 0;
    uint64_t file = 1;
    uint64_t line = 1;
    // The linker leaves the rows of a function that it drops at address 0.
    bool is_linked = false;
  };
  Row row;
  std::optional<Row> previous;
  for (DwarfReader program = program_; !program.at_end();) {
    const uint64_t opcode = program.Fixed(1);
    bool ends_sequence = false;
    if (opcode >= first_special_) {
      const uint64_t steps = opcode - first_special_;
      row.address += steps / line_range_;
      row.line += line_base_ + steps % line_range_;
    } else if (opcode == kExtended) {
      DwarfReader extended(program.Take(program.Unsigned()));
      const uint64_t kind = extended.Fixed(1);
      ends_sequence = kind == kEndSequence;
      if (kind == kSetAddress) {
        row.address = extended.Fixed(8);
        row.is_linked = row.address != 0;
      }
    } else if (opcode == kAdvanceAddress) {
      row.address += program.Unsigned();
    } else if (opcode == kAdvanceLine) {
      row.line += program.Signed();
    } else if (opcode == kSetFile) {
      row.file = program.Unsigned();
    } else if (opcode == kAdvanceByMost) {
      row.address += (0xff - first_special_) / line_range_;
    } else if (opcode == kAdvanceByFixed) {
      row.address += program.Fixed(2);
    } else {
      uint64_t count = DwarfReader(argument_counts_, opcode - 1).Fixed(1);
      for (; count > 0; --count) program.Unsigned();
    }
    const bool adds_row =
        opcode >= first_special_ || opcode == kCopy || ends_sequence;
    if (!adds_row) continue;
    if (previous && previous->address <= address && address < row.address) {
      return InFile(previous->file, previous->line);
    }
    if (ends_sequence) row = {};
    previous = row.is_linked ? std::optional(row) : std::nullopt;
  }
  return {};
}

SourceLine LineTable::InFile(uint64_t file, uint64_t line) const {
  DwarfReader files = paths_;
  ReadPaths(files, 0);
  const Path path = ReadPaths(files, file);
  DwarfReader folders = paths_;
  return {ReadPaths(folders, path.folder).name, path.name, line};
}

LineTable::Path LineTable::ReadPaths(DwarfReader& reader,
                                     uint64_t wanted) const {
  enum : uint64_t { kName = 1, kFolder = 2 };
  // Each entry has the same fields, whose meanings and forms come first.
  const uint64_t field_count = reader.Fixed(1);
  const DwarfReader fields = reader;
  for (uint64_t i = 0; i < 2 * field_count; ++i) reader.Unsigned();
  const uint64_t count = reader.Unsigned();
  Path path;
  for (uint64_t i = 0; i < count && field_count > 0 && !reader.at_end(); ++i) {
    DwarfReader field = fields;
    for (uint64_t j = 0; j < field_count; ++j) {
      const uint64_t meaning = field.Unsigned();
      const DwarfValue value = reader.Value(field.Unsigned(), sections_);
      if (i == wanted && meaning == kName) path.name = value.text;
      if (i == wanted && meaning == kFolder) path.folder = value.number;
    }
  }
  return path;
}

}  // namespace penstock::internal
