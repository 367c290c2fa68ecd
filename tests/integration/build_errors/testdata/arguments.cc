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
// clang: Input::epochs.*this required input is missing
void MissingInput(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data});
}

// error: MissingRequiredInput.*Train::Input::data
// clang: Input::data.*this required input is missing
void MissingFirstInput(Pipeline& p) { p.Add(Train{.epochs = 3}); }

// error: no non-static data member named 'rat'
// clang: field designator 'rat'.*did you mean
void MisspeltOptionalInput(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epochs = 3, .rat = 0.5});
}

// error: no non-static data member named 'epoch'
// clang: field designator 'epoch'.*did you mean
void MisspeltRequiredInput(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epoch = 3});
}

// error: WrongTypeForInput.*Given = double.*Train::Input::epochs
// clang: double.*Input::epochs.*this input takes another type
void FractionForInteger(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epochs = 2.7});
}

// error: WrongTypeForInput.*Given = char.*Train::Input::shuffle
// clang: char.*Input::shuffle.*this input takes another type
void TextForBoolean(Pipeline& p, const Value<Dataset>& data) {
  p.Add(Train{.data = data, .epochs = 3, .shuffle = "false"});
}

// error: WrongTypeForInput.*Given = .*Model.*Train::Input::data
// clang: Model.*Input::data.*this input takes another type
void ModelForDataset(Pipeline& p, const Value<Model>& model) {
  p.Add(Train{.data = model, .epochs = 3});
}

// error: WrongTypeForInput.*Given = char.*Train::Input::data
// clang: char.*Input::data.*this input takes another type
void ConstantForArtifact(Pipeline& p) {
  p.Add(Train{.data = "data.csv", .epochs = 3});
}

// error: no member named 'modle'; did you mean 'model'
// clang: no member named 'modle'
void MisspeltOutput(Train::Task train) { train.modle(); }

// error: WrongTypeForInput.*Given = .*double.*Train::Input::epochs
// clang: double.*Input::epochs.*this input takes another type
void FloatValueForInteger(const Value<Dataset>& data, const Value<double>& n) {
  Train{.data = data, .epochs = n};
}

// error: WrongTypeForInput.*Given = .*Model.*Summarize::Input::title
// clang: Model.*Input::title.*this input takes another type
void ArtifactForParameter(const Value<Model>& model) {
  Summarize{.title = model};
}

// error: WrongTypeForInput.*Given = .*Model.*Summarize::Input::models
// clang: Model.*Input::models.*this input takes another type
void ArtifactForList(const Value<Model>& model) { Summarize{.models = model}; }

// error: WrongTypeForInput.*Given = .*Collected.*Train::Input::data
// clang: Collected.*Input::data.*this input takes another type
void ListForArtifact(const penstock::Collected<Dataset>& all) {
  Train{.data = all, .epochs = 3};
}

// error: WrongTypeForInput.*Given = .*nullptr.*Summarize::Input::title
// clang: nullptr.*Input::title.*this input takes another type
void NullForText() { Summarize{.title = nullptr}; }

// error: WrongTypeForInput.*Given = char.*Summarize::Input::status
// clang: char.*Input::status.*this input takes another type
void TextForStatus() { Summarize{.status = "FAILED"}; }

// error: designator order for field 'Train::data'
// clang: declaration order; field 'epochs'.*after field 'data'
void WrongOrder(const Value<Dataset>& data) { Train{.epochs = 3, .data = data}; }

// error: designator order for field 'Train::epochs'
// clang: declaration order; field 'rate'.*after field 'epochs'
void OptionalInputTooEarly(Pipeline& p, const Value<Dataset>& data) {
  [&] { p.Add(Train{.data = data, .rate = 1, .epochs = 3}); }();
}
