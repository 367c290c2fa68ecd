#include "penstock/runtime/component/crash/dwarf_data.h"

#include <cstddef>

namespace penstock::internal {

std::string_view DwarfReader::Take(uint64_t size) {
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  return taken;
}

uint64_t DwarfReader::Fixed(int size) {
  uint64_t number = 0;
  int shift = 0;
  for (const unsigned char byte : Take(size)) {
    if (shift < 64) number |= uint64_t{byte} << shift;
    shift += 8;
  }
  return number;
}

uint64_t DwarfReader::Unsigned() {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint64_t byte = Fixed(1);
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return number;
}

int64_t DwarfReader::Signed() {
  const size_t before = rest_.size();
  const uint64_t number = Unsigned();
  const size_t bits = 7 * (before - rest_.size());
  if (bits == 0 || bits >= 64) return static_cast<int64_t>(number);
  return static_cast<int64_t>(number << (64 - bits)) >> (64 - bits);
}

std::string_view DwarfReader::Text() {
  const std::string_view text = Take(rest_.find('\0'));
  return Take(1).empty() ? "" : text;
}

DwarfValue DwarfReader::Value(uint64_t form, const DwarfSections& sections) {
  using enum DwarfValue::Kind;
  const auto text_in = [&](std::string_view section) {
    return DwarfValue{kText, 0, DwarfReader(section, Fixed(4)).Text()};
  };
  const auto skip = [&](uint64_t size) {
    Take(size);
    return DwarfValue();
  };
  // The comments have the standard's names, which start with DW_FORM_.
  switch (form) {
    case 0x01:  // addr
      return {kAddress, Fixed(8)};
    case 0x03:  // block2
      return skip(Fixed(2));
    case 0x04:  // block4
      return skip(Fixed(4));
    case 0x05:  // data2
      return {kNumber, Fixed(2)};
    case 0x06:  // data4
    case 0x17:  // sec_offset
      return {kNumber, Fixed(4)};
    case 0x07:  // data8
      return {kNumber, Fixed(8)};
    case 0x08:  // string
      return {kText, 0, Text()};
    case 0x09:  // block
    case 0x18:  // exprloc
      return skip(Unsigned());
    case 0x0a:  // block1
      return skip(Fixed(1));
    case 0x0b:  // data1
    case 0x0c:  // flag
      return {kNumber, Fixed(1)};
    case 0x0d:  // sdata
    case 0x0f:  // udata
    case 0x22:  // loclistx
      return {kNumber, Unsigned()};
    case 0x0e:  // strp
      return text_in(sections.str);
    case 0x10:  // ref_addr
      return skip(4);
    case 0x11:  // ref1
    case 0x12:  // ref2
    case 0x13:  // ref4
    case 0x14:  // ref8
      return {kReference, Fixed(1 << (form - 0x11))};
    case 0x15:  // ref_udata
      return {kReference, Unsigned()};
    case 0x19:  // flag_present
      return {};
    case 0x1a:  // strx
      return {kTextIndex, Unsigned()};
    case 0x1b:  // addrx
      return {kAddressIndex, Unsigned()};
    case 0x1e:  // data16
      return skip(16);
    case 0x1f:  // line_strp
      return text_in(sections.line_str);
    case 0x20:  // ref_sig8
      return skip(8);
    case 0x23:  // rnglistx
      return {kRangesIndex, Unsigned()};
    case 0x25:  // strx1, and so on up to strx4
    case 0x26:
    case 0x27:
    case 0x28:
      return {kTextIndex, Fixed(static_cast<int>(form - 0x24))};
    case 0x29:  // addrx1, and so on up to addrx4
    case 0x2a:
    case 0x2b:
    case 0x2c:
      return {kAddressIndex, Fixed(static_cast<int>(form - 0x28))};
    default:
      return skip(rest_.size());
  }
}

}  // namespace penstock::internal
