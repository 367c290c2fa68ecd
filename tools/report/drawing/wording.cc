#include "penstock/tools/report/drawing/wording.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/sdk/base/utf8.h"
#include "re2/re2.h"

namespace penstock::graph {
namespace {

using ::penstock::internal::CutAtCharacter;

constexpr std::string_view kChannel = "pipelinechannel--";
constexpr size_t kMaxLineBytes = 200;

// Shortens a selector such as parseJson(string_value)["a"]["b"] to .a.b
std::string Fields(std::string_view selector) {
  static const LazyRE2 kField = {R"(\[["']([\w-]+)["']\])"};
  std::string fields(absl::StripPrefix(selector, "parseJson(string_value)"));
  const bool is_other = !fields.empty() && fields.size() == selector.size();
  RE2::GlobalReplace(&fields, *kField, R"(.\1)");
  return is_other ? absl::StrCat(" (", selector, ")") : fields;
}

}  // namespace

std::string OneLine(std::string_view text) {
  std::string line =
      text.size() <= kMaxLineBytes
          ? std::string(text)
          : absl::StrCat(CutAtCharacter(text, kMaxLineBytes - 3), "...");
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  return line;
}

std::map<std::string, Test> TestsOfChain(const ml_pipelines::DagSpec& dag) {
  // The branches of a chain are sorted by the length of their conditions, since
  // each condition repeats all earlier ones.
  std::vector<std::tuple<size_t, std::string, std::string_view>> branches;
  for (const auto& [name, task] : dag.tasks()) {
    const std::string& condition = task.trigger_policy().condition();
    if (!condition.empty()) {
      branches.emplace_back(condition.size(), name, condition);
    }
  }
  std::ranges::sort(branches);

  std::map<std::string, Test> tests;
  std::string none_so_far;
  for (auto [size, name, condition] : branches) {
    if (tests.empty()) {
      tests[name] = {"if", condition};
      none_so_far = absl::StrCat("!(", condition, ")");
    } else if (condition == none_so_far) {
      tests[name] = {"else", ""};
    } else if (absl::ConsumePrefix(&condition, none_so_far + " && ")) {
      if (condition.starts_with('(') && condition.ends_with(')')) {
        condition = condition.substr(1, condition.size() - 2);
      }
      tests[name] = {"else if", condition};
      absl::StrAppend(&none_so_far, " && !(", condition, ")");
    } else {
      return {};
    }
  }
  return tests;
}

Vocabulary Vocabulary::Inside(const Task& task) const {
  Vocabulary inside;
  const auto pass_on = [&](const auto& inputs) {
    for (const auto& [key, input] : inputs) {
      if (key.starts_with(kChannel)) {
        inside.inputs_[key] = OneLine(Argument(task, key));
      }
    }
  };
  pass_on(task.inputs().parameters());
  pass_on(task.inputs().artifacts());
  inside.enclosing_loops_ = enclosing_loops_;
  if (task.iterator_case() != Task::ITERATOR_NOT_SET &&
      !ir::IsHiddenTask(task.task_info().name())) {
    inside.inputs_[task.has_parameter_iterator()
                       ? task.parameter_iterator().item_input()
                       : task.artifact_iterator().item_input()] = Item();
    ++inside.enclosing_loops_;
  }
  return inside;
}

Vocabulary Vocabulary::Among(const ml_pipelines::DagSpec& dag,
                             const ml_pipelines::PipelineSpec& pipeline) const {
  Vocabulary among = *this;
  among.dag_ = &dag;
  among.pipeline_ = &pipeline;
  return among;
}

std::string Vocabulary::Say(const Task& task, const Test& test) const {
  static const LazyRE2 kCastInput = {
      R"((?:int|double)\(inputs\.parameter_values\['([^']*)'\]\))"};
  static const LazyRE2 kInput = {R"(inputs\.parameter_values\['([^']*)'\])"};
  // A string literal is one token, so that what it holds stays as it is.
  static const LazyRE2 kToken = {
      R"((?s)('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|&&|\|\||!=|\w+|.))"};

  std::string said(test.keyword);
  if (!test.condition.empty()) said += ' ';
  std::string_view rest = test.condition;
  for (std::string token; said.size() <= kMaxLineBytes;) {
    if (RE2::Consume(&rest, *kCastInput, &token) ||
        RE2::Consume(&rest, *kInput, &token)) {
      said += Argument(task, token);
    } else if (RE2::Consume(&rest, *kToken, &token)) {
      said += token == "&&"   ? "and"
              : token == "||" ? "or"
              : token == "!"  ? "not "
                              : token;
    } else {
      break;
    }
  }
  return said;
}

std::string Vocabulary::SayLoop(const Task& task) const {
  const auto& items = task.parameter_iterator().items();
  return absl::StrCat(
      "for each ", Item(), " in ",
      items.has_raw() ? OneLine(items.raw())
      : items.has_input_parameter()
          ? Argument(task, items.input_parameter())
          : Argument(task, task.artifact_iterator().items().input_artifact()));
}

std::string Vocabulary::Argument(const Task& task,
                                 const std::string& key) const {
  const auto& artifacts = task.inputs().artifacts();
  if (const auto found = artifacts.find(key); found != artifacts.end()) {
    const auto& from = found->second.task_output_artifact();
    return found->second.has_task_output_artifact()
               ? Output(from.producer_task(), from.output_artifact_key())
               : Input(found->second.component_input_artifact());
  }
  const auto found = task.inputs().parameters().find(key);
  if (found == task.inputs().parameters().end()) return Input(key);
  const auto& input = found->second;
  if (ir::IsNumberedItem(input.component_input_parameter())) {
    return Input(input.component_input_parameter());
  }
  const auto& from = input.task_output_parameter();
  return (input.has_task_output_parameter()
              ? Output(from.producer_task(), from.output_parameter_key())
          : input.has_component_input_parameter()
              ? Input(input.component_input_parameter())
              : std::string(absl::StripPrefix(key, kChannel))) +
         Fields(input.parameter_expression_selector());
}

// The output of a hidden step is named for what that step hands on.
std::string Vocabulary::Output(std::string producer, std::string port) const {
  std::optional<Vocabulary> inside;
  while (ir::IsHiddenTask(producer)) {
    const Vocabulary& words = inside ? *inside : *this;
    const Task& task = words.dag_->tasks().at(producer);
    const auto& component =
        pipeline_->components().at(task.component_ref().name());
    if (!component.has_dag()) return words.Argument(task, "input");
    const auto& outputs = component.dag().outputs().parameters();
    const auto output = outputs.find(port);
    if (output == outputs.end()) break;
    // A gate merges a step's output with a placeholder, which comes second.
    const auto& merged =
        output->second.value_from_oneof().parameter_selectors();
    const bool is_gate =
        merged.size() == 2 && merged[1].producer_subtask().starts_with(
                                  ir::ConnectorName(ir::Connector::kStandIn));
    if (!is_gate && !output->second.has_value_from_parameter()) break;
    const auto& source =
        is_gate ? merged[0] : output->second.value_from_parameter();
    inside = words.Inside(task).Among(component.dag(), *pipeline_);
    producer = source.producer_subtask();
    port = source.output_parameter_key();
  }
  if (port == ir::kSucceededOutput) port = "succeeded";
  return absl::StrCat(producer, ".", absl::StripPrefix(port, kChannel));
}

std::string Vocabulary::Input(const std::string& key) const {
  const auto found = inputs_.find(key);
  return found != inputs_.end() ? found->second
                                : std::string(absl::StripPrefix(key, kChannel));
}

std::string Vocabulary::Item() const {
  return enclosing_loops_ == 0 ? "item"
                               : absl::StrCat("item", enclosing_loops_ + 1);
}

}  // namespace penstock::graph
