// Mistakes in conditions, scopes, settings and a pipeline's interface.

#include <chrono>
#include <cstdint>
#include <string>
#include <tuple>

#include "tests/integration/build_errors/train.h"

using penstock::Dataset;
using penstock::Dict;
using penstock::List;
using penstock::Model;
using penstock::Pipeline;
using penstock::Value;

extern Pipeline p;
extern Train::Task train;
extern const Value<bool> flag;
extern const Value<int64_t> count;
extern const Value<std::string> text;
extern const Value<List> list;
extern const Value<Dict> dict;
extern const Value<Dataset> data;
extern const Value<Model> model;
void Body();

void Correct() {
  p.If(flag && count > 0.5, Body).ElseIf(text == "a", Body).Else(Body);
  p.Output("a", p.If(flag, [] { return text; }).Else([] { return "none"; }));
  p.Output("b", p.ParallelFor(list, [](auto) { return model; }));
  train.Retry(1, {.initial = std::chrono::seconds(5)}).Accelerator("gpu", 2);
}

// error: an artifact has no default
void DefaultForArtifact() { p.Input<Dataset>("data", data); }

// error: a Value holds std::string, int64_t
void InputOfAnotherType() { p.Input<float>("rate"); }

// error: a pipeline's output is a Value or a constant
void TaskAsOutput() { p.Output("out", train); }

// error: only an artifact is imported
void ImportedParameter() { p.Import<std::string>("uri"); }

// error: ConstantConditionNeedsOnlyAPlainIf
// clang: a constant condition needs only a plain if
void ConstantCondition() { p.If(1 < 2, Body); }

// error: could not convert .* from 'penstock::Condition' to 'bool'
// clang: 'Condition' is not contextually convertible to 'bool'
void PlainIf() {
  if (count == 1) Body();
}

// error: not lists, dicts or artifacts
void ListInCondition() { p.If(list == list, Body); }

// error: not lists, dicts or artifacts
void ArtifactInCondition() { p.If(model == model, Body); }

// error: two sides of this comparison have different types
void BooleanAgainstNumber() { p.If(flag == 1, Body); }

// error: two sides of this comparison have different types
void IntegerAgainstText() { p.If(count == "1", Body); }

// error: Booleans can be compared only with == and !=
void OrderedBooleans() { p.If(flag < true, Body); }

// error: no member named 'ElseIf'
void ElseIfWithoutIf() { p.ElseIf(flag, Body); }

// error: no member named 'Else'
void ElseAfterElse() { p.If(flag, Body).Else(Body).Else(Body); }

// error: cannot convert 'penstock::Branches<.*Value<
// clang: no viable conversion from 'Branches<
void MergeWithoutElse() {
  train.Image(p.If(flag, [] { return text; }));
}

// error: every branch must return what the first one does
void MergeOfKinds() {
  p.If(flag, [] { return text; }).Else([] { return model; });
}

// error: every branch must return what the first one does
void MergeOfSchemas() {
  p.If(flag, [] { return data; }).Else([] { return model; });
}

// error: every branch must return what the first one does
void BranchWithoutResult() {
  p.If(flag, [] { return count; }).Else(Body);
}

// error: the first branch returns nothing, so no other may
void OnlyLaterBranchHasResult() {
  p.If(flag, Body).Else([] { return count; });
}

// error: for a task, return one of its outputs
void TaskAsResult() {
  p.WithGroup("group", [] { return train; });
}

// error: ParallelFor needs a list
void LoopOverText() {
  p.ParallelFor(text, [](auto) {});
}

// error: ParallelFor needs a list
void LoopOverDict() {
  p.ParallelFor(dict, [](auto) {});
}

// error: ParallelFor needs a list
void LoopOverArtifact() {
  p.ParallelFor(model, [](auto) {});
}

// error: only a Dict has fields
void FieldOfText() { Field<double>(text, "rate"); }

// error: no match for 'operator\+'.*Model
// clang: invalid operands.*Model
void ArtifactInText() { "at " + model; }

// error: no match for 'operator\+'.*long
// clang: invalid operands.*long
void Arithmetic() { count + 1; }

// error: no matching function for call to .*Add\(const penstock::Value<.*Model
// clang: no matching member function for call to 'Add'
void ImporterAsExitTask() { p.WithExitTask(model, Body); }

// error: cannot convert .*Value<.* to 'const penstock::Step&'
// clang: from 'const Value<.* to 'const Step'
void AfterAValue() { train.After(count); }

// error: no member named 'CpuLimit'
void ResourcesOnAPipeline(penstock::SubPipeline::Task t) { t.CpuLimit("1"); }

// error: no member named 'Env'
void VariableOnAnImporter() { p.Import<Model>("uri").Env("A", "b"); }

// error: cannot convert 'double' to 'const penstock::Value<long
// clang: Value<int64_t>.*could not bind.*'double'
void FractionOfAnAccelerator() { train.Accelerator("gpu", 0.5); }

// error: (could not|cannot) convert .*(milliseconds|Backoff)
// clang: from 'int' to 'std::chrono::milliseconds'
void DurationWithoutUnit() { train.Retry(1, {.initial = 500}); }

// error: must first return values of the types that it starts with
void RoundOfAnotherType() {
  p.Repeat(text, [](auto) { return count; }, [](auto) { return flag; }, {});
}

// error: the test of Repeat takes all that the body returns
void TestOfTooFewResults() {
  const auto body = [](auto last) { return std::tuple(last, count); };
  p.Repeat(text, body, [](auto) { return flag; }, {});
}

// error: deleted function.*OmitDictOrListBeforeTheBraces
// clang: deleted function.*write the braces alone
Value<Dict> RunTimePartOfAConstantDict() { return {{"a", Dict{{"b", count}}}}; }

// error: deleted function.*OmitDictOrListBeforeTheBraces
// clang: deleted function.*write the braces alone
Value<Dict> RunTimePartOfAConstantList() { return {{"a", List{1, count}}}; }

// error: deleted function.*BracedPart
// clang: write Dict.. or List..
Value<Dict> EmptyBracesOfNoKind() { return {{"a", {}}}; }
