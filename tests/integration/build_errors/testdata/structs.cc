// Mistakes with the structs and enums of specs.

#include "tests/integration/structs/train.h"

using ml::Optimizer;
using ml::Stage;
using ml::Trial;
using penstock::Dict;
using penstock::Pipeline;
using penstock::Value;

void Correct(Pipeline& p, const Value<Trial>& trial, const Value<Dict>& dict) {
  p.If(trial.optimizer() != Optimizer::kSgd && trial.seed().has_value(), [&] {
    p.Add(Train{.trial = Trial{.rate = trial.layers(),
                               .stages = {trial.warmup(), Stage{.epochs = 1}}}});
    p.Add(Train{.trial = penstock::As<Trial>(dict)});
  });
}

// error: no non-static data member named 'layrs'
// clang: field designator 'layrs'.*did you mean
Trial MisspeltField() { return Trial{.rate = 1, .layrs = 3}; }

// error: MissingRequiredField.*Trial::Field::rate
// clang: Field::rate.*this required field is missing
Trial MissingField() { return Trial{.layers = 3}; }

// error: WrongTypeForField.*Given = double.*Trial::Field::layers
// clang: double.*Field::layers.*this field takes another type
Trial FractionForInteger() { return Trial{.rate = 1, .layers = 2.5}; }

// error: 'kAdm' is not a member of .*Optimizer
// clang: no member named 'kAdm' in 'ml::Optimizer'; did you mean 'kAdam'
Trial MisspeltEnumerator() { return {.rate = 1, .optimizer = Optimizer::kAdm}; }

// error: WrongTypeForField.*Given = char.*Trial::Field::optimizer
// clang: char.*Field::optimizer.*this field takes another type
Trial TextForEnum() { return Trial{.rate = 1, .optimizer = "adm"}; }

// error: Value<ml::Trial>' has no member named 'layrs'
// clang: no member named 'layrs' in 'penstock::Value<ml::Trial>'
void MisspeltRead(const Value<Trial>& trial) { trial.layrs(); }

// error: WrongTypeForInput.*Given = ml::Stage.*Train::Input::trial
// clang: Stage.*Input::trial.*this input takes another type
void AnotherStruct(Pipeline& p) { p.Add(Train{.trial = Stage{.epochs = 1}}); }

// error: WrongTypeForInput.*Given = penstock::Value<std::map.*Input::trial
// clang: Input::trial.*this input takes another type
void DictForStruct(Pipeline& p, const Value<Dict>& dict) {
  p.Add(Train{.trial = dict});
}

// error: WrongTypeForField.*OptionalField<long int>.*Stage::Field::epochs
// clang: OptionalField<.*Field::epochs.*this field takes another type
Stage OptionalWithoutFallback(const Value<Trial>& trial) {
  return Stage{.epochs = trial.seed()};
}

// error: the two sides of this comparison have different types
void EnumAgainstText(const Value<Optimizer>& optimizer) {
  (void)(optimizer == "adm");
}

// error: enums can be compared only with == and !=
void OrderedEnums(const Value<Optimizer>& optimizer) {
  (void)(optimizer < Optimizer::kAdam);
}

// error: designator order for field '.*Trial::rate'
// clang: declaration order; field 'layers'.*after field 'rate'
Trial FieldsInTheWrongOrder() { return Trial{.layers = 3, .rate = 1}; }
