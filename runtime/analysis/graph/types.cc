#include "penstock/runtime/analysis/types.h"

#include <string>

namespace penstock::analysis {

std::string ToString(Type type) {
  constexpr const char* kOne[] = {"number", "integer", "Boolean", "text",
                                  "time"};
  constexpr const char* kMany[] = {"list of numbers", "list of integers",
                                   "list of Booleans", "list of text",
                                   "list of times"};
  return (type.list ? kMany : kOne)[static_cast<int>(type.kind)];
}

}  // namespace penstock::analysis
