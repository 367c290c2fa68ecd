// Reads the encodings of DWARF 5, the format of debugging information. Nothing
// here uses the heap, or reads outside the bytes that it is given.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_DATA_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_DATA_H_

#include <cstdint>
#include <string_view>

namespace penstock::internal {

// Each is the content of the section ".debug_" and its name, or else empty.
struct DwarfSections {
  std::string_view info, abbrev, str, str_offsets, addr, rnglists, line,
      line_str;
};

// The value of an attribute. Its form says how to take the number.
struct DwarfValue {
  enum Kind {
    kAbsent,
    kNumber,
    kText,
    kTextIndex,
    kAddress,
    kAddressIndex,
    kRangesIndex,
    kReference,  // An offset from the start of the unit.
  };
  Kind kind = kAbsent;
  uint64_t number = 0;
  std::string_view text;
};

// Past the end of its bytes it gives zeros and empty texts.
class DwarfReader {
 public:
  explicit DwarfReader(std::string_view bytes, uint64_t offset = 0)
      : rest_(bytes) {
    Take(offset);
  }

  bool at_end() const { return rest_.empty(); }
  const char* position() const { return rest_.data(); }

  std::string_view Take(uint64_t size);
  uint64_t Fixed(int size);
  uint64_t Unsigned();
  int64_t Signed();
  // The result is followed by a zero byte.
  std::string_view Text();
  // A form that is unknown has no known size, and so ends the reading.
  DwarfValue Value(uint64_t form, const DwarfSections& sections);

 private:
  std::string_view rest_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_DWARF_DATA_H_
