#include "penstock/examples/quickstart/ml/softmax.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "penstock/examples/quickstart/ml/table.h"

namespace quickstart {
namespace {

// Reuses its buffers from row to row.
struct Prediction {
  void Compute(const Softmax& model, const Example& row) {
    inputs = row.values;
    inputs.push_back(1);

    odds.clear();
    for (const std::vector<double>& weights : model.weights) {
      odds.push_back(std::inner_product(weights.begin(), weights.end(),
                                        inputs.begin(), 0.0));
    }
    best = std::max_element(odds.begin(), odds.end()) - odds.begin();
    // Taking off the largest keeps exp() from overflowing.
    const double largest = odds[best];
    for (double& value : odds) value = std::exp(value - largest);
    total = std::accumulate(odds.begin(), odds.end(), 0.0);
  }

  double Probability(size_t label) const { return odds[label] / total; }

  // Finite even if training has diverged, so that the other rates still
  // compete.
  double Loss(size_t label) const {
    return -std::log(std::fmax(Probability(label), 1e-15));
  }

  std::vector<double> inputs;
  std::vector<double> odds;
  double total = 0;
  size_t best = 0;
};

}  // namespace

Softmax Untrained(const Table& train) {
  Softmax model = {.features = train.features, .classes = train.classes};
  model.weights.assign(
      train.classes.size(),
      std::vector<double>(train.rows.front().values.size() + 1));
  return model;
}

double Descend(Softmax& model, const Table& train, double rate) {
  const double share = 1.0 / static_cast<double>(train.rows.size());
  std::vector<std::vector<double>> next = model.weights;
  Prediction prediction;
  double loss = 0;
  for (const Example& row : train.rows) {
    prediction.Compute(model, row);
    loss += prediction.Loss(row.label);
    for (size_t label = 0; label < next.size(); ++label) {
      const double error = prediction.Probability(label) - (label == row.label);
      for (size_t i = 0; i < prediction.inputs.size(); ++i) {
        next[label][i] -= rate * share * error * prediction.inputs[i];
      }
    }
  }
  model.weights.swap(next);
  return loss * share;
}

Score Evaluate(const Softmax& model, const Table& table) {
  Prediction prediction;
  Score sum;
  for (const Example& row : table.rows) {
    prediction.Compute(model, row);
    sum.loss += prediction.Loss(row.label);
    sum.accuracy += prediction.best == row.label;
  }
  const auto count = static_cast<double>(table.rows.size());
  return {.loss = sum.loss / count, .accuracy = sum.accuracy / count};
}

size_t Predict(const Softmax& model, const Example& row) {
  Prediction prediction;
  prediction.Compute(model, row);
  return prediction.best;
}

}  // namespace quickstart
