// Where the parts of a Document were in the file that it was read from.

#ifndef PENSTOCK_COMPILER_IR_SOURCE_MAP_H_
#define PENSTOCK_COMPILER_IR_SOURCE_MAP_H_

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"

namespace penstock::ir {

// A tree of places. A path has fields in camel case, map keys and list indices,
// and starts at the top of either document of the file:
//
//   map.Find({"root", "dag", "tasks", "train", "dependentTasks", "0"})
class SourceMap {
 public:
  using Id = int;
  static constexpr Id kTop = 0;

  SourceMap() = default;
  explicit SourceMap(std::string file) : file_(std::move(file)) {}

  // The place of `path`, or of as much of it as the file has.
  Location Find(const std::vector<std::string_view>& path) const;

  // Records a step below `parent`. The first place given for a step stays.
  Id Add(Id parent, std::string_view step, int line, int column);

 private:
  struct Place {
    Id id;
    int line;
    int column;
  };

  std::string file_;
  std::map<std::pair<Id, std::string>, Place> places_;
};

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_SOURCE_MAP_H_
