// A linear classifier, trained by gradient descent.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_SOFTMAX_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_SOFTMAX_H_

#include <cstddef>
#include <string>
#include <vector>

#include "penstock/examples/quickstart/ml/table.h"

namespace quickstart {

// The functions below take tables with the model's features and classes, and
// at least one row.
struct Softmax {
  std::vector<std::string> features;
  std::vector<std::string> classes;
  // For each class, a weight for each value of a row and then a bias.
  std::vector<std::vector<double>> weights;
};

struct Score {
  // The mean cross-entropy.
  double loss = 0;
  double accuracy = 0;
};

// A model that has the shape of `train` and has learnt nothing.
Softmax Untrained(const Table& train);

// Takes one step over all rows. Returns the loss before it.
double Descend(Softmax& model, const Table& train, double rate);

Score Evaluate(const Softmax& model, const Table& table);

// The index of the likeliest class.
size_t Predict(const Softmax& model, const Example& row);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_SOFTMAX_H_
