// Of all copies of an inline function, a linker keeps the first that it meets.
// Many verbs are not optimised, to shorten the first build, and they come
// before the runner in a link. This file comes before them, so that the runner
// does not get their slow copies of the templates that it uses most.

#include <string>

#include "nlohmann/json.hpp"

template class std::basic_string<char>;
template class nlohmann::basic_json<>;
