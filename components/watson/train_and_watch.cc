// Uses the generated classes of both ready components.

#include "penstock/components/tensorboard/tensorboard.h"
#include "penstock/components/watson/train.h"
#include "penstock/sdk/pipeline.h"

void TrainAndWatch(penstock::Pipeline& p) {
  // The service logs to its own bucket, in a folder for each job.
  auto viewer = p.Add(
      penstock::CreateTensorboardVisualization{.log_dir_uri = "s3://results"});
  p.Add(penstock::TrainModelWatsonMachineLearning{
            .train_code = "model.zip",
            .execution_command = "python3 fit.py --name 'a b'",
            .compute_nodes = "2"})
      .After(viewer);
}

PENSTOCK_PIPELINE("train-and-watch", TrainAndWatch);
