// A user's text as C++ comments and literals, which it cannot break out of.

#ifndef PENSTOCK_CODEGEN_INTERNAL_CPP_TEXT_H_
#define PENSTOCK_CODEGEN_INTERNAL_CPP_TEXT_H_

#include <string>
#include <string_view>

namespace penstock::codegen::internal {

// Lines that start with "//" after `indent` spaces. Empty if `text` is blank.
std::string Comment(std::string_view text, int indent);

// One string literal, in printable ASCII.
std::string Literal(std::string_view text);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_CPP_TEXT_H_
