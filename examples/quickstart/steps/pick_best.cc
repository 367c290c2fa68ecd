#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "examples/quickstart/steps/pick_best.body.h"
#include "penstock/examples/quickstart/ml/softmax.h"
#include "penstock/examples/quickstart/ml/storage.h"
#include "penstock/examples/quickstart/ml/table.h"
#include "penstock/runtime/component/viewers.h"

absl::Status RunPickBest(const PickBestArgs& in, PickBestResults& out) {
  if (in.losses.empty()) {
    return absl::InvalidArgumentError("there is no model to pick from");
  }
  const auto best = std::ranges::min_element(in.losses) - in.losses.begin();

  quickstart::Softmax model;
  quickstart::Table test;
  absl::Status status = quickstart::Load(in.models.at(best).path, model);
  status.Update(quickstart::Load(in.fitted.path, in.test.path, test));
  if (!status.ok()) return status;

  out.accuracy = Evaluate(model, test).accuracy;
  out.model.metadata.Set("accuracy", out.accuracy.value());

  std::vector counts(test.classes.size(),
                     std::vector<int64_t>(test.classes.size()));
  for (const quickstart::Example& row : test.rows) {
    ++counts[row.label][Predict(model, row)];
  }
  status = penstock::LogConfusionMatrix(out.confusion, test.classes, counts);
  status.Update(quickstart::Save(model, out.model.path));
  return status;
}
