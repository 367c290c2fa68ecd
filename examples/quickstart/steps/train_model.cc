#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "examples/quickstart/steps/train_model.body.h"
#include "penstock/examples/quickstart/ml/softmax.h"
#include "penstock/examples/quickstart/ml/storage.h"
#include "penstock/examples/quickstart/ml/table.h"
#include "penstock/runtime/tensorboard/live/writer.h"

absl::Status RunTrainModel(const TrainModelArgs& in, TrainModelResults& out) {
  if (in.rate <= 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("a learning rate must be above 0, not ", in.rate));
  }
  quickstart::Table train;
  quickstart::Table validation;
  absl::Status status = quickstart::Load(in.fitted.path, in.train.path, train);
  status.Update(
      quickstart::Load(in.fitted.path, in.validation.path, validation));
  if (!status.ok()) return status;

  penstock::tensorboard::LiveWriter log(out.logs);
  log.Hyperparameters({{"rate", in.rate}, {"epochs", in.epochs}});
  quickstart::Softmax model = quickstart::Untrained(train);
  for (int64_t epoch = 0; epoch < in.epochs; ++epoch) {
    log.Scalar("loss/validation", epoch, Evaluate(model, validation).loss);
    log.Scalar("loss/train", epoch, Descend(model, train, in.rate));
  }
  log.EndSession();

  out.loss = Evaluate(model, validation).loss;
  status = quickstart::Save(model, out.model.path);
  status.Update(log.Close());
  return status;
}
