// Reads labels, scores and predictions as a JSON object, and prints the
// metadata of their confusion matrix and ROC curve.

#include <exception>
#include <iostream>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/viewers.h"

int main() try {
  const auto input = nlohmann::json::parse(std::cin);
  const auto labels = input.at("labels").get<std::vector<int>>();
  penstock::OutputArtifact output;
  absl::Status status = LogRocCurve(output, labels, input.at("scores"));
  status.Update(LogConfusionMatrix(output, {"no", "yes"}, labels,
                                   input.at("predictions")));
  std::cout << output.metadata.ToJson();
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
