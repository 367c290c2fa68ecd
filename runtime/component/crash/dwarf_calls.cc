#include "penstock/runtime/component/crash/dwarf_calls.h"

#include <iterator>

namespace penstock::internal {
namespace {

// What matters here of an entry, which describes a unit, a function or so on.
struct DwarfEntry {
  // Returns where the attribute of this number goes, or null.
  DwarfValue* Attribute(uint64_t number) {
    switch (number) {
      case 0x03:
        return &name;
      case 0x10:
        return &line_table;
      case 0x11:
        return &low_address;
      case 0x12:
        return &high_address;
      case 0x31:  // The function that it is a copy of.
      case 0x47:  // The declaration that it defines.
        return &origin;
      case 0x55:
        return &ranges;
      case 0x58:
        return &call_file;
      case 0x59:
        return &call_line;
      case 0x6e:
        return &mangled_name;
      case 0x72:
        return &texts_base;
      case 0x73:
        return &addresses_base;
      case 0x74:
        return &ranges_base;
      default:
        return nullptr;
    }
  }

  bool is_inlined_call = false;
  DwarfValue name, mangled_name, origin, low_address, high_address, ranges,
      call_file, call_line, line_table, texts_base, addresses_base, ranges_base;
};

// The entries of one source file.
class DwarfUnit {
 public:
  // `bytes` start after the unit's length.
  DwarfUnit(const DwarfSections& sections, std::string_view bytes)
      : sections_(sections), bytes_(bytes) {
    constexpr uint64_t kCompiledUnit = 1;
    DwarfReader reader(bytes);
    const bool is_readable = reader.Fixed(2) == 5 &&
                             reader.Fixed(1) == kCompiledUnit &&
                             reader.Fixed(1) == sizeof(uint64_t);
    if (!is_readable) return;
    IndexLayouts(reader.Fixed(4));
    root_ = ReadEntry(reader);
    entries_ = reader;
  }

  bool Holds(uint64_t address) const { return Covers(root_, address); }

  size_t FindCalls(uint64_t address, std::span<SourceCall> calls) const {
    const LineTable lines(sections_, root_.line_table.number);
    size_t count = 1;
    // An entry comes before those that it holds.
    for (DwarfReader reader = entries_; !reader.at_end();) {
      const DwarfEntry entry = ReadEntry(reader);
      if (!entry.is_inlined_call || !Covers(entry, address)) continue;
      calls[count - 1].source =
          lines.InFile(entry.call_file.number, entry.call_line.number);
      if (count == calls.size()) return count;
      calls[count++].function = NameOf(entry);
    }
    calls[count - 1].source = lines.At(address);
    return count;
  }

 private:
  static constexpr uint64_t kImplicitConstant = 0x21;

  // An entry starts with the number of a layout, which lists its attributes.
  void IndexLayouts(uint64_t offset) {
    DwarfReader reader(sections_.abbrev, offset);
    while (const uint64_t number = reader.Unsigned()) {
      if (number < std::size(layouts_)) {
        layouts_[number] = reader.position() - sections_.abbrev.data();
      }
      reader.Unsigned();
      reader.Take(1);
      while (true) {
        reader.Unsigned();
        const uint64_t form = reader.Unsigned();
        if (form == 0) break;
        if (form == kImplicitConstant) reader.Signed();
      }
    }
  }

  DwarfEntry ReadEntry(DwarfReader& reader) const {
    constexpr uint64_t kInlinedCall = 0x1d;
    DwarfEntry entry;
    const uint64_t number = reader.Unsigned();
    if (number == 0) return entry;  // This ends a list of entries.
    if (number >= std::size(layouts_) || layouts_[number] == 0) {
      reader = DwarfReader("");
      return entry;
    }
    DwarfReader layout(sections_.abbrev, layouts_[number]);
    entry.is_inlined_call = layout.Unsigned() == kInlinedCall;
    layout.Take(1);  // Whether it holds other entries.
    while (const uint64_t attribute = layout.Unsigned()) {
      const uint64_t form = layout.Unsigned();
      const DwarfValue value =
          form == kImplicitConstant
              ? DwarfValue{DwarfValue::kNumber,
                           static_cast<uint64_t>(layout.Signed())}
              : reader.Value(form, sections_);
      if (DwarfValue* kept = entry.Attribute(attribute)) *kept = value;
    }
    return entry;
  }

  std::string_view NameOf(DwarfEntry entry) const {
    // A call leads to a definition, and that perhaps to a declaration.
    constexpr int kMaxSteps = 4;
    constexpr uint64_t kLengthBytes = 4;
    DwarfValue name;
    for (int i = 0;
         i < kMaxSteps && entry.origin.kind == DwarfValue::kReference; ++i) {
      DwarfReader reader(bytes_, entry.origin.number - kLengthBytes);
      entry = ReadEntry(reader);
      if (entry.mangled_name.kind != DwarfValue::kAbsent) {
        return TextOf(entry.mangled_name);
      }
      if (entry.name.kind != DwarfValue::kAbsent) name = entry.name;
    }
    return TextOf(name);
  }

  std::string_view TextOf(const DwarfValue& value) const {
    if (value.kind == DwarfValue::kText) return value.text;
    if (value.kind != DwarfValue::kTextIndex) return "";
    DwarfReader offset(sections_.str_offsets,
                       root_.texts_base.number + 4 * value.number);
    return DwarfReader(sections_.str, offset.Fixed(4)).Text();
  }

  uint64_t IndexedAddress(uint64_t index) const {
    return DwarfReader(sections_.addr, root_.addresses_base.number + 8 * index)
        .Fixed(8);
  }

  uint64_t AddressOf(const DwarfValue& value) const {
    return value.kind == DwarfValue::kAddressIndex
               ? IndexedAddress(value.number)
               : value.number;
  }

  // The linker leaves a function that it drops at address 0.
  bool Covers(const DwarfEntry& entry, uint64_t address) const {
    if (entry.ranges.kind != DwarfValue::kAbsent) {
      return RangesCover(entry.ranges, address);
    }
    const uint64_t low = AddressOf(entry.low_address);
    const uint64_t size = entry.high_address.kind == DwarfValue::kNumber
                              ? entry.high_address.number
                              : AddressOf(entry.high_address) - low;
    return low != 0 && entry.high_address.kind != DwarfValue::kAbsent &&
           address - low < size;
  }

  bool RangesCover(const DwarfValue& ranges, uint64_t address) const {
    enum : uint64_t {
      kIndexedBase = 1,
      kIndexedBounds,
      kIndexedStart,
      kOffsets,
      kBase,
      kBounds,
      kStart,
    };
    uint64_t offset = ranges.number;
    if (ranges.kind == DwarfValue::kRangesIndex) {
      const uint64_t table = root_.ranges_base.number;
      offset =
          table + DwarfReader(sections_.rnglists, table + 4 * offset).Fixed(4);
    }
    DwarfReader list(sections_.rnglists, offset);
    const auto next = [&](bool is_indexed) {
      return is_indexed ? IndexedAddress(list.Unsigned()) : list.Fixed(8);
    };
    uint64_t base = AddressOf(root_.low_address);
    while (const uint64_t kind = list.Fixed(1)) {
      const bool is_indexed = kind < kOffsets;
      if (kind == kBase || kind == kIndexedBase) {
        base = next(is_indexed);
      } else if (kind == kOffsets) {
        const uint64_t low = base + list.Unsigned();
        const uint64_t high = base + list.Unsigned();
        if (base != 0 && low <= address && address < high) return true;
      } else {
        const uint64_t low = next(is_indexed);
        const uint64_t high = kind == kBounds || kind == kIndexedBounds
                                  ? next(is_indexed)
                                  : low + list.Unsigned();
        if (low != 0 && low <= address && address < high) return true;
      }
    }
    return false;
  }

  const DwarfSections& sections_;
  std::string_view bytes_;
  // Where each layout is in its section, or 0.
  uint32_t layouts_[2048] = {};
  DwarfEntry root_;
  DwarfReader entries_{""};
};

}  // namespace

size_t FindSourceCalls(const DwarfSections& sections, uint64_t address,
                       std::span<SourceCall> calls) {
  for (DwarfReader units(sections.info); !units.at_end();) {
    const DwarfUnit unit(sections, units.Take(units.Fixed(4)));
    if (unit.Holds(address)) return unit.FindCalls(address, calls);
  }
  return 1;
}

}  // namespace penstock::internal
