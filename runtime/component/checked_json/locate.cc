#include "penstock/runtime/component/checked_json/locate.h"

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "nlohmann/json.hpp"
#include "penstock/runtime/component/checked_json/missing_part.h"

namespace penstock::internal {
namespace {

// Adds the path of each part of `json` that has this hash to `paths`.
void FindByHash(const nlohmann::json& json, size_t hash,
                const std::string& path, std::vector<std::string>& paths) {
  if (!json.is_structured()) return;
  if (std::hash<nlohmann::json>()(json) == hash) paths.push_back(path);
  const char* const quote = json.is_object() ? "\"" : "";
  for (const auto& [key, part] : json.items()) {
    FindByHash(part, hash, path + "[" + quote + key + quote + "]", paths);
  }
}

}  // namespace

std::string Locate(const MissingPart& error, const nlohmann::json& inputs) {
  std::vector<std::string> places;
  for (const auto& [name, value] : inputs.items()) {
    std::vector<std::string> paths;
    FindByHash(value, error.hash(), "", paths);
    for (const std::string& path : paths) {
      places.push_back("input '" + name + (path.empty() ? "'" : "' at ") +
                       path);
    }
  }
  if (places.size() != 1) return error.what();
  return places.front() + " " + error.predicate();
}

}  // namespace penstock::internal
