// Component specs, IR, conditions and placeholders.

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "nlohmann/json.hpp"
#include "penstock/codegen/generate.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/runtime/runner/workflow/workflow.h"
#include "tests/fuzz/targets.h"

namespace penstock::fuzz {
namespace {

// The compiler may refuse its input, but never because its own IR is not valid.
void RequireSound(const std::optional<CompiledPipeline>& pipeline,
                  const Diagnostics& diagnostics) {
  for (const Diagnostic& error : diagnostics.Sorted(Severity::kError)) {
    Require(!error.is_internal, error.ToString());
  }
  Require(pipeline.has_value() != diagnostics.has_errors(),
          "a pipeline is refused without a reason, or taken with an error");
}

// A component that is compiled alone gets every input from the pipeline. As a
// task that leaves its inputs out, it uses its defaults instead.
void CompileWithDefaults(const std::shared_ptr<const Component>& component) {
  Pipeline p("defaults");
  Diagnostics diagnostics;
  static const auto source = ParseComponent(
      "{outputs: [{name: out}], implementation: {container: {image: i}}}",
      "source.yaml", diagnostics);
  const Value<Open> anything = p.Add(Call{source}).Output("out");
  Call call{component};
  for (const Port& port : component->inputs) {
    if (!port.optional) call.arguments.emplace_back(port.name, anything);
  }
  p.Add(call);
  RequireSound(Compile(p, diagnostics), diagnostics);
}

std::optional<CompiledPipeline> CompileSpec(std::string_view text) {
  Diagnostics diagnostics;
  const auto component = ParseComponent(text, "a.yaml", diagnostics);
  Require((component == nullptr) == diagnostics.has_errors(),
          "a spec is refused without a reason, or taken with an error");
  if (component == nullptr) return std::nullopt;
  Diagnostics of_generator;
  codegen::Generate(*component, "a.yaml", {}, of_generator);
  auto pipeline = CompileComponent(component, "a.yaml", diagnostics);
  RequireSound(pipeline, diagnostics);
  CompileWithDefaults(component);
  return pipeline;
}

std::vector<std::string> GoodSpecs() {
  return {Contents("tests/fuzz/testdata/body.yaml"),
          Contents("tests/fuzz/testdata/container.yaml"),
          Contents("tests/fuzz/testdata/graph.yaml"),
          Contents("tests/fuzz/testdata/placeholders.yaml")};
}

// A short run seldom changes just the name in a placeholder, so the seeds have
// that mistake once for each placeholder of a good spec.
std::vector<std::string> SpecSeeds() {
  std::vector<std::string> seeds = GoodSpecs();
  const std::string spec = Contents("tests/fuzz/testdata/placeholders.yaml");
  for (size_t at = spec.find("']"); at != spec.npos;
       at = spec.find("']", at + 1)) {
    seeds.emplace_back(spec).insert(spec.find_last_not_of('\'', at) + 1, "z");
  }
  return seeds;
}

void FeedSpec(std::string_view input) { CompileSpec(input); }

std::vector<std::string> IrSeeds() {
  std::vector<std::string> seeds;
  for (const std::string& spec : GoodSpecs()) {
    const CompiledPipeline pipeline = CompileSpec(spec).value();
    seeds.push_back(pipeline.ToYaml());
    seeds.push_back(ir::ToJson(pipeline.document()).value());
  }
  return seeds;
}

// IR that passes the verifier can be planned or refused, survives writing, and
// can be used as a component.
void FeedIr(std::string_view input) {
  Diagnostics diagnostics;
  ir::SourceMap places;
  const auto document = ir::ParseDocument(input, "a", diagnostics, &places);
  if (document) ir::Verify(*document, diagnostics, &places);
  Require(document || diagnostics.has_errors(), "refused without a reason");
  if (diagnostics.has_errors()) return;
  runner::internal::MakeWorkflow(*document).IgnoreError();
  const std::string yaml = ir::ToYaml(*document);
  const auto again = ir::ParseDocument(yaml, "b", diagnostics);
  Require(again && ir::ToYaml(*again) == yaml, diagnostics.ToString() + yaml);
  CompileSpec(yaml);
}

std::vector<std::string> ConditionSeeds() {
  return {
      R"(inputs.parameter_values['n'] >= 1.5e0 && !(1 == 2) || false)",
      R"(int(inputs.parameter_values['n']) % 2 != -0x1 ? true : 1u < 2u)",
      R"(inputs.parameter_values['s'] + "\u00e9\n" in ['a', r'b', null])",
      R"(has(inputs.parameter_values.d) && size(inputs.parameter_values['l']) > 0)",
      R"(double(string(inputs.parameter_values['l'][0])) * 2.0 / 3.0 - 1.0 < 4.0)",
      R"(parseJson(string_value)["k"])"};
}

void FeedCondition(std::string_view input) {
  static const nlohmann::json kInputs = nlohmann::json::parse(
      R"({"n": 3, "s": "a", "b": true, "l": [1, "x"], "d": {"k": [null]}})");
  // Any text, written as a literal, equals itself.
  if (std::ranges::all_of(input, absl::ascii_isascii)) {
    const std::string test =
        "inputs.parameter_values['s'] == " + ir::CelString(input);
    const auto equal = ir::Expression::Parse(test);
    Require(equal.ok() && equal->EvaluateCondition({{"s", std::string(input)}})
                              .value_or(false),
            test);
  }
  const auto expression = ir::Expression::Parse(input);
  if (!expression.ok()) return;
  Require(
      std::ranges::adjacent_find(expression->inputs(), std::greater_equal()) ==
          expression->inputs().end(),
      "the inputs are not sorted, each once");
  expression->EvaluateCondition(kInputs).IgnoreError();
  expression->EvaluateSelector(kInputs["d"]).IgnoreError();
}

std::vector<std::string> PlaceholderSeeds() {
  return {
      R"(a{{$}}{{$.inputs.parameters['x']}}b{{$.pipeline_job_name}})",
      R"({{$.outputs.artifacts["m"].metadata['k']}}{{$.inputs.artifacts['d'].uri}})",
      R"({"Concat": ["-", "{{$.outputs.parameters['y'].output_file}}"]})",
      R"({"IfPresent": {"InputName": "x", "Then": ["a", {"Concat": ["b"]}], "Else": "c"}})"};
}

void FeedPlaceholder(std::string_view input) {
  std::string joined;
  for (const ir::Placeholder& part : ir::ParseText(input)) joined += part.text;
  Require(joined == input, "the parts are not the text");
  ir::ParseElement(input).IgnoreError();
}

}  // namespace

std::vector<Target> TextTargets() {
  return {{"spec", SpecSeeds, FeedSpec},
          {"ir", IrSeeds, FeedIr},
          {"condition", ConditionSeeds, FeedCondition},
          {"placeholder", PlaceholderSeeds, FeedPlaceholder}};
}

}  // namespace penstock::fuzz
