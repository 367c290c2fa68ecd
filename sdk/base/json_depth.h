// The depth of JSON text, found before a parser allocates for each level.

#ifndef PENSTOCK_SDK_BASE_JSON_DEPTH_H_
#define PENSTOCK_SDK_BASE_JSON_DEPTH_H_

#include <cstddef>
#include <string_view>

namespace penstock::internal {

// Whether more than `limit` lists and objects are open at once. It does not
// check that `text` is JSON.
inline bool NestsPast(std::string_view text, int limit) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      if (++depth > limit) return true;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return false;
}

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_JSON_DEPTH_H_
