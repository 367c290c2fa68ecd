// Prints a user's text as C++ comments and literals. No text can break out of
// them and become code.

#ifndef PENSTOCK_CODEGEN_INTERNAL_CPP_TEXT_H_
#define PENSTOCK_CODEGEN_INTERNAL_CPP_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "penstock/sdk/json.h"

namespace penstock::codegen::internal {

// Wraps `text` into lines that start with "//" after `indent` spaces. The
// result is empty if `text` is blank.
std::string Comment(std::string_view text, int indent);

// Returns one string literal on one line. Characters that an editor would not
// show are escaped.
std::string Literal(std::string_view text);

// Returns the most readable spelling of `text`, as literals that C++ joins when
// they stand side by side. Text with quotes or several lines becomes one raw
// literal where that is safe, and otherwise each line gets a literal.
std::vector<std::string> ReadableLiterals(std::string_view text);

// Wraps `declarations` in the namespace, unless its name is empty.
std::string InNamespace(const std::string& name,
                        const std::string& declarations);

// Returns the literal of a Boolean or a number.
std::string ScalarLiteral(const Json& value);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_CPP_TEXT_H_
