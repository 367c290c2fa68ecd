// A model of Kubeflow Pipelines 2.17 with its stock settings, defects and all.
// It runs IR by the backend's own rules for states, caching, artifacts and
// placeholders, and shares no code with the local runner.
//
//   Cluster cluster(/*seed=*/1);
//   Run first = cluster.Start(document, {{"rate", 0.1}});
//   Run second = cluster.Start(document, {{"rate", 0.2}});
//
// Siblings that are ready run one at a time, in an order that the seed decides.
// tests/conformance/compare_with_cluster.py holds the model to a real cluster.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_MODEL_CLUSTER_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_MODEL_CLUSTER_H_

#include <random>
#include <string>
#include <vector>

#include "penstock/compiler/ir/document.h"
#include "penstock/tests/differential/model/store.h"

namespace penstock::differential::model {

// One instance of a container.
struct TaskRun {
  std::string name;
  // For each loop around it that the user wrote, such as "[0][2]".
  std::string indexes;
  State state = State::kRunning;
  // Its declared inputs. An artifact is the content of its file.
  Data inputs;
  // The metadata of each input artifact, or of each artifact of a list.
  Data metadata;
  Data outputs;
  std::string log;
};

struct Run {
  bool succeeded = false;
  // Why the server refused it, or what each failed pod said.
  std::string message;
  // In the order in which they ran.
  std::vector<TaskRun> tasks;
  int pods = 0;
};

// Its object store is a folder in the working directory.
class Cluster {
 public:
  explicit Cluster(int seed);

  void Put(const std::string& uri, const std::string& content);

  // The document must outlive the cluster.
  Run Start(const ir::Document& document, const Data& parameters = {});

 private:
  class Workflow;

  Store store_;
  std::mt19937 random_;
  int runs_ = 0;
};

}  // namespace penstock::differential::model

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_MODEL_CLUSTER_H_
