// Mistakes in the arguments of a task.

#include "tests/integration/build_errors/summarize.h"
#include "tests/integration/build_errors/train.h"

using penstock::Dataset;
using penstock::Model;
using penstock::Pipeline;
using penstock::Value;

void Correct(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epochs = 3});
  auto train =
      p.Add(Train{.data = data, .epochs = 3, .shuffle = false, .rate = 1});
  p.Output("model", train.Retry(2).model());
}

// error: MissingRequiredInput.*Train::Input::epochs
void MissingInput(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data});
}

// error: MissingRequiredInput.*Train::Input::data
void MissingFirstInput(Pipeline& p) { p.Add(Train{.epochs = 3}); }

// error: no non-static data member named 'rat'
void MisspeltOptionalInput(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epochs = 3, .rat = 0.5});
}

// error: no non-static data member named 'epoch'
void MisspeltRequiredInput(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epoch = 3});
}

// error: WrongTypeForInput.*Given = double.*Train::Input::epochs
void FractionForInteger(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epochs = 2.7});
}

// error: WrongTypeForInput.*Given = char.*Train::Input::shuffle
void TextForBoolean(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epochs = 3, .shuffle = "false"});
}

// error: WrongTypeForInput.*Given = .*Model.*Train::Input::data
void ModelForDataset(Pipeline& p, const Value<Model>& model) {
  p.Add(Train{.data = model, .epochs = 3});
}

// error: WrongTypeForInput.*Given = char.*Train::Input::data
void ConstantForArtifact(Pipeline& p) {
  p.Add(Train{.data = "data.csv", .epochs = 3});
}

// error: no member named 'modle'; did you mean 'model'
void MisspeltOutput(Train::Task train) { train.modle(); }

// error: WrongTypeForInput.*Given = .*double.*Train::Input::epochs
void FloatValueForInteger(const Value<Dataset>& data, const Value<double>& n) {
  Train{.data = data, .epochs = n};
}

// error: WrongTypeForInput.*Given = .*Model.*Summarize::Input::title
void ArtifactForParameter(const Value<Model>& model) {
  Summarize{.title = model};
}

// error: WrongTypeForInput.*Given = .*Model.*Summarize::Input::models
void ArtifactForList(const Value<Model>& model) { Summarize{.models = model}; }

// error: WrongTypeForInput.*Given = .*Collected.*Train::Input::data
void ListForArtifact(const penstock::Collected<Dataset>& all) {
  Train{.data = all, .epochs = 3};
}

// error: WrongTypeForInput.*Given = .*nullptr.*Summarize::Input::title
void NullForText() { Summarize{.title = nullptr}; }

// error: WrongTypeForInput.*Given = char.*Summarize::Input::status
void TextForStatus() { Summarize{.status = "FAILED"}; }
