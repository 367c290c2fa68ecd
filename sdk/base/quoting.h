// Puts the names that a user wrote into messages. These functions are public
// through compiler/diagnostics/diagnostics.h.

#ifndef PENSTOCK_SDK_BASE_QUOTING_H_
#define PENSTOCK_SDK_BASE_QUOTING_H_

#include <string>
#include <string_view>
#include <vector>

namespace penstock {

// Returns a user's text in single quotes, on one line, and cut if it is long.
std::string Quoted(std::string_view text);

// Returns a way out for an unknown `name`: "did you mean 'x'?" if a choice is
// close, else the choices if they are few, else an empty string.
std::string DidYouMean(std::string_view name,
                       const std::vector<std::string>& choices);

}  // namespace penstock

#endif  // PENSTOCK_SDK_BASE_QUOTING_H_
