#include "penstock/compiler/ir/source_map.h"

namespace penstock::ir {

Location SourceMap::Find(const std::vector<std::string_view>& path) const {
  Place place{kTop, 1, 1};
  for (const std::string_view step : path) {
    const auto next = places_.find({place.id, std::string(step)});
    if (next == places_.end()) break;
    place = next->second;
  }
  return {file_, place.line, place.column};
}

SourceMap::Id SourceMap::Add(Id parent, std::string_view step, int line,
                             int column) {
  const Place place{static_cast<Id>(places_.size()) + 1, line, column};
  return places_.try_emplace({parent, std::string(step)}, place)
      .first->second.id;
}

}  // namespace penstock::ir
