// Lets people watch a pipeline's training in TensorBoard while it runs.
//
//   auto board = penstock::AddTensorboard(p);
//   p.ParallelFor(rates, [&](auto rate) {
//     board.Show(p.Add(Train{.rate = rate}).logs());
//   });
//
// The body of Train logs with a LiveWriter on that output. TensorBoard then has
// the runs "rate=0.01", "rate=0.1" and so on.

#ifndef PENSTOCK_COMPONENTS_TENSORBOARD_BOARD_H_
#define PENSTOCK_COMPONENTS_TENSORBOARD_BOARD_H_

#include <memory>
#include <source_location>
#include <string>
#include <utility>

#include "penstock/sdk/pipeline.h"

namespace penstock {

struct TensorboardOptions {
  // The viewer's image and its pod template, as for
  // CreateTensorboardVisualization.
  std::string image = {};
  std::string pod_template_spec = "null";
  // The Kubernetes secret with the "accesskey" and "secretkey" of a minio://
  // store, which each task on the board gets if it exists. Empty means none. A
  // pod has no login for the stock store otherwise, since the launcher keeps
  // its own to itself. The task gets MINIO_ACCESS_KEY and MINIO_SECRET_KEY.
  std::string store_secret = "mlpipeline-minio-artifact";
};

// A folder of TensorBoard runs, which is new in each run of the pipeline. It is
// cheap to copy, and every copy refers to the same board.
class Tensorboard {
 public:
  // Makes `logs`, an output of a C++ component, a run on this board. Its task
  // then starts after the viewer, and is reused as it would be otherwise.
  //
  // The run is named for the items of the loops around the task. Before them
  // comes `name`. If that is empty, the task's name does, unless the items tell
  // all unnamed runs apart. Tasks that are given one name share a run for equal
  // items, so the rounds of a Repeat can continue one curve.
  //
  // An item that no input takes as it is gives "item=0.1". A loop with an index
  // gives "rate=0.1,index=2", one over artifacts "data=2", and the second of
  // two equal items "rate=0.1 (2)". Unsafe characters become %XX, and a name
  // past 120 bytes ends in a digest. A compiled pipeline that is used as a step
  // does not know the loops or boards around it, so its runs may mix with
  // others.
  void Show(const Value<Artifact>& logs, const std::string& name = {},
            internal::Site site = std::source_location::current()) const;

  // Where the board is: a folder locally, and a URI in the object store on a
  // cluster. Any task may log below it, but is then never reused.
  Value<std::string> uri() const;

 private:
  struct State;
  friend Tensorboard AddTensorboard(Pipeline&, const TensorboardOptions&,
                                    internal::Site);
  explicit Tensorboard(std::shared_ptr<State> state)
      : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// Adds a board, and the task that gives Kubeflow's UI a button for it.
Tensorboard AddTensorboard(
    Pipeline& p, const TensorboardOptions& options = {},
    internal::Site site = std::source_location::current());

}  // namespace penstock

#endif  // PENSTOCK_COMPONENTS_TENSORBOARD_BOARD_H_
