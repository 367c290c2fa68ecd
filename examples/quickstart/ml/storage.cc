#include "penstock/examples/quickstart/ml/storage.h"

#include <cerrno>
#include <fstream>
#include <string>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/examples/quickstart/ml/softmax.h"

namespace quickstart {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Softmax, features, classes, weights)

constexpr char kFormat[] = "quickstart-softmax/2";

// A step's outputs count only once it succeeds, so nothing reads half a file.
absl::Status Save(const Softmax& model, const std::string& path) {
  Json json = model;
  json["format"] = kFormat;
  std::ofstream file(path);
  file << json << '\n';
  file.close();
  if (!file) return absl::ErrnoToStatus(errno, "cannot write " + path);
  return absl::OkStatus();
}

absl::Status Load(const std::string& path, Softmax& model) {
  std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  try {
    const Json json = Json::parse(file);
    if (json.at("format") != kFormat) {
      return absl::InvalidArgumentError(path + " is not " + kFormat);
    }
    json.get_to(model);
    return absl::OkStatus();
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(path + ": " + error.what());
  }
}

}  // namespace quickstart
