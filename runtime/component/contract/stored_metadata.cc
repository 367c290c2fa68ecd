#include "penstock/runtime/component/contract/stored_metadata.h"

#include <algorithm>
#include <string>
#include <utility>

#include "nlohmann/json.hpp"

namespace penstock::internal {
namespace {

// This entry lists the keys of Booleans, and "display_name" if the producer set
// that itself.
constexpr char kExactKeys[] = "penstock_exact";
constexpr char kDisplayName[] = "display_name";

// The store wraps each list and each map once, so a map of the user's that
// looks like a wrapper arrives inside another.
void Unwrap(nlohmann::json& value) {
  if (!value.is_object() || value.size() != 1) return;
  const auto only = value.begin();
  if ((only.key() == "list" && only->is_array()) ||
      (only.key() == "struct" && only->is_object())) {
    value = nlohmann::json(std::move(*only));
  }
}

}  // namespace

void PrepareForStore(nlohmann::json& metadata) {
  nlohmann::json exact = nlohmann::json::array();
  for (const auto& [key, value] : metadata.items()) {
    if (value.is_boolean() || key == kDisplayName) exact.push_back(key);
  }
  if (!exact.empty()) metadata[kExactKeys] = std::move(exact);
}

void RestoreFromStore(std::string_view uri, nlohmann::json& metadata) {
  for (nlohmann::json& value : metadata) Unwrap(value);
  const nlohmann::json exact = metadata.value(kExactKeys, nlohmann::json());
  const auto is_exact = [&](const std::string& key) {
    return std::find(exact.begin(), exact.end(), key) != exact.end();
  };
  for (const auto& [key, value] : metadata.items()) {
    if (value.is_number() && is_exact(key)) value = value != 0;
  }
  metadata.erase("store_session_info");
  metadata.erase("_kfp_workspace");
  // The name that a cluster adds is the output's, with which the URI ends.
  const auto name = metadata.find(kDisplayName);
  if (name != metadata.end() && !is_exact(kDisplayName) &&
      *name == std::string(uri.substr(uri.rfind('/') + 1))) {
    metadata.erase(name);
  }
}

}  // namespace penstock::internal
