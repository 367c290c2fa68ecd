// Of all copies of an inline function, a linker keeps the first that it meets.
// Many verbs are not optimised, to shorten the first build, and they come
// before the runner in a link. This file comes before them, so that the runner
// does not get their slow copies of the templates that it uses most.

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/hash/hash.h"
#include "nlohmann/json.hpp"

template class std::basic_string<char>;
template class std::map<std::string, std::string>;
template class std::map<std::string, nlohmann::json>;
template class std::set<std::string>;
template class std::vector<std::string>;
template class nlohmann::basic_json<>;

namespace penstock::cli {

// Nothing calls this. It makes the compiler emit the parser of JSON and the
// hash of a string, which no instantiation of a class reaches.
size_t UseFunctionTemplates(const std::string& text) {
  return absl::HashOf(text, nlohmann::json::accept(text),
                      nlohmann::json::parse(text).size());
}

}  // namespace penstock::cli
