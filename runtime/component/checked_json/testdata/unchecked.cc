#include <string>

#include "nlohmann/json.hpp"

int SumWithoutChecks(const nlohmann::json& json) {
  return json["list"][0].get<int>() + json[std::string("list")][1].get<int>();
}
