// From names in free text to names that the IR and C++ can hold.

#ifndef PENSTOCK_COMPILER_SPEC_NAMES_H_
#define PENSTOCK_COMPILER_SPEC_NAMES_H_

#include <string>
#include <string_view>

namespace penstock::internal {

// `name` with each character outside ASCII as a word, such as "u00e9", or
// as a space if it is one or is punctuation. If that leaves no letter or digit,
// every character is spelt so.
std::string AsciiName(std::string_view name);

// The Python SDK's form of a name: "Log dir URI" gives "log_dir_uri".
std::string SanitizedName(std::string_view name);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_NAMES_H_
