// Uses the generated classes of both ready components.

#include "penstock/components/tensorboard/tensorboard.h"
#include "penstock/components/watson/train.h"
#include "penstock/sdk/pipeline.h"

void TrainAndWatch(penstock::Pipeline& p) {
  auto job = p.Add(penstock::TrainModelWatsonMachineLearning{
      .train_code = "model.zip",
      .execution_command = "python3 fit.py --name 'a b'",
      .compute_nodes = "2"});
  p.Add(penstock::CreateTensorboardVisualization{
      .log_dir_uri = "s3://results/" + job.training_uid()});
}

PENSTOCK_PIPELINE("train-and-watch", TrainAndWatch);
