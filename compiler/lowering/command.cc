#include "penstock/compiler/lowering/command.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/lowering/switches.h"
#include "penstock/compiler/plan/adapters.h"
#include "penstock/compiler/plan/commands.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/plan/names.h"

namespace penstock::internal {
namespace {

// An element of a command is written once for each combination of its optional
// inputs being present or absent, so their number is limited.
constexpr size_t kMaxUndecidedInputs = 8;

enum class Presence : char { kAbsent = 'a', kPresent = 'p', kUndecided = 'u' };

const Binding* FindBinding(const PlanStep& step, const Port& input) {
  const auto found = step.inputs.find(input.key);
  return found == step.inputs.end() ? nullptr : &found->second;
}

Presence PresenceOf(const PipelinePlan& plan, const PlanStep& step,
                    const Port& input) {
  const Binding* binding = FindBinding(step, input);
  if (binding == nullptr) {
    // A cluster fills in a task's configuration. A final status is unbound only
    // in a component that is compiled alone, whose user will bind it.
    return input.type.kind == Type::Kind::kTaskConfig ||
                   input.type.kind == Type::Kind::kFinalStatus
               ? Presence::kPresent
               : Presence::kAbsent;
  }
  if (!binding->channel || !input.optional) return Presence::kPresent;
  const Channel& channel = plan.channels[*binding->channel];
  const bool producer_may_fail = step.runs_after_failure &&
                                 channel.kind == Channel::Kind::kOutput &&
                                 plan.Home(channel) == step.parent;
  return channel.may_be_absent || producer_may_fail ? Presence::kUndecided
                                                    : Presence::kPresent;
}

bool IsTrue(const PlanStep& step, const Port& input) {
  const Binding* binding = FindBinding(step, input);
  return binding != nullptr && !binding->channel &&
         TruthOf(binding->constant).value_or(false);
}

// Whether only a run knows the input's value.
bool IsLate(const PlanStep& step, const Port& input) {
  const Binding* binding = FindBinding(step, input);
  return binding != nullptr &&
         (binding->channel || !TruthOf(binding->constant).has_value());
}

class CommandBuilder {
 public:
  CommandBuilder(const PipelinePlan& plan, StepId id)
      : plan_(plan),
        id_(id),
        step_(plan.steps[id]),
        component_(*step_.component),
        container_(component_.implementation->container) {}

  Command Build() {
    FindSwitches(container_.command);
    FindSwitches(container_.args);
    Command result = {Elements(container_.command), Elements(container_.args)};
    AddSwitchShell(result);
    AddRunTimeVariables(result);
    AddOutputWrapper(result);
    return result;
  }

 private:
  std::vector<std::string> Elements(const std::vector<Word>& words) {
    std::vector<std::string> elements;
    for (const Word& word : words) {
      for (const Json& element : Decide(word)) {
        const bool is_text = element.kind() == Json::Kind::kString;
        elements.push_back(is_text ? element.string() : element.ToString());
        if (!is_text) CheckIfPresent(elements.back());
      }
    }
    return elements;
  }

  // Returns the strings that `word` expands to. If they depend on whether a run
  // gives an input, returns one IfPresent that has the strings for both cases.
  List Decide(const Word& word) {
    std::vector<std::string> texts;
    undecided_.reset();
    open_switch_.reset();
    Expand(word, texts);
    if (open_switch_) return BothCases(word, *open_switch_);
    if (!undecided_) {
      for (std::string& text : texts) text.insert(0, SwitchPattern());
      return {texts.begin(), texts.end()};
    }
    if (assumed_.size() == kMaxUndecidedInputs) {
      plan_.Error(step_.site,
                  absl::StrCat("one argument of ", plan_.Describe(id_),
                               " depends on more than ", kMaxUndecidedInputs,
                               " inputs that a run may leave out"));
      return {};
    }
    const InputId port = *undecided_;
    Dict choice = {{"InputName", PortAt(component_, port).key}};
    assumed_[port] = true;
    choice["Then"] = Decide(word);
    assumed_[port] = false;
    if (List otherwise = Decide(word); !otherwise.empty()) {
      choice["Else"] = std::move(otherwise);
    }
    assumed_.erase(port);
    if (TakesFile(plan_, step_, PortAt(component_, port))) tests_file_ = true;
    return {Dict{{"IfPresent", std::move(choice)}}};
  }

  // Finds the inputs whose truth the command tests and only a run knows.
  void FindSwitches(const std::vector<Word>& words) {
    for (const Word& word : words) {
      FindSwitches(word.items);
      FindSwitches(word.else_items);
      if (word.kind == Word::Kind::kIfTrue &&
          IsLate(step_, PortAt(component_, InputId(word.port)))) {
        switches_[InputId(word.port)] = '?';
      }
    }
  }

  // Returns what an argument starts with in the case that is being written.
  std::string SwitchPattern() const {
    std::string pattern;
    for (const auto& [port, letter] : switches_) pattern += letter;
    return pattern.empty() ? "" : pattern + ":";
  }

  List BothCases(const Word& word, InputId port) {
    if (std::ranges::count_if(switches_, [](const auto& entry) {
          return entry.second != '?';
        }) == kMaxUndecidedInputs) {
      plan_.Error(step_.site,
                  absl::StrCat("one argument of ", plan_.Describe(id_),
                               " tests more than ", kMaxUndecidedInputs,
                               " values that only a run knows"));
      return {};
    }
    List elements;
    for (const char letter : {'t', 'f'}) {
      switches_[port] = letter;
      for (Json& element : Decide(word)) elements.push_back(std::move(element));
    }
    switches_[port] = '?';
    return elements;
  }

  bool IsOn(InputId port) {
    const auto entry = switches_.find(port);
    if (entry == switches_.end())
      return IsTrue(step_, PortAt(component_, port));
    if (entry->second == '?' && !open_switch_) open_switch_ = port;
    return entry->second == 't';
  }

  void AddSwitchShell(Command& result) {
    if (switches_.empty()) return;
    std::vector<std::string> keys;
    std::vector<Word> values;
    for (const auto& [port, letter] : std::exchange(switches_, {})) {
      keys.push_back(PortAt(component_, port).key);
      const int index = static_cast<int>(port.index());
      // An input that a run leaves out is empty, and so false.
      values.push_back(
          {.kind = Word::Kind::kIfPresent,
           .port = index,
           .items = {{.kind = Word::Kind::kInputValue, .port = index}},
           .else_items = {{.text = ""}}});
    }
    std::vector<std::string> shell = SwitchShell(keys);
    for (std::string& value : Elements(values))
      shell.push_back(std::move(value));
    result.command.insert(result.command.begin(), shell.begin(), shell.end());
    if (StartsWithShell(container_)) return;
    plan_.Note(step_.site,
               absl::StrCat("the image of ", plan_.Describe(id_),
                            " needs sh, since its command tests ",
                            Quoted(keys[0]), ", which only a run knows"));
  }

  void CheckIfPresent(const std::string& element) {
    if (std::exchange(tests_file_, false) ||
        absl::StrContains(element, "{{$.outputs") ||
        absl::StrContains(element.substr(1), R"({"IfPresent")")) {
      plan_
          .Warning(step_.site,
                   absl::StrCat("the command of ", plan_.Describe(id_),
                                " depends on whether a run gives an input, in "
                                "a way that a cluster cannot expand"))
          .AddNote("pass the input always, or never")
          .rules_out_cluster = true;
    }
  }

  bool IsGiven(InputId port) {
    const Presence presence =
        PresenceOf(plan_, step_, PortAt(component_, port));
    if (presence != Presence::kUndecided) return presence == Presence::kPresent;
    if (auto known = assumed_.find(port); known != assumed_.end()) {
      return known->second;
    }
    if (!undecided_) undecided_ = port;
    return true;
  }

  void Expand(const std::vector<Word>& words, std::vector<std::string>& texts) {
    for (const Word& word : words) Expand(word, texts);
  }

  void Expand(const Word& word, std::vector<std::string>& texts) {
    // The word's kind says which of the two its port is, if it has one.
    const InputId in(word.port);
    const OutputId out(word.port);
    const auto input = [&]() -> const Port& { return PortAt(component_, in); };
    switch (word.kind) {
      case Word::Kind::kText:
        texts.push_back(word.text);
        break;
      case Word::Kind::kInputValue:
        if (IsGiven(in)) {
          texts.push_back(ParameterPlaceholder(input().key));
        } else if (const std::optional<Json>& value = input().default_value) {
          texts.push_back(value->kind() == Json::Kind::kString
                              ? value->string()
                              : value->ToString());
        }
        break;
      case Word::Kind::kInputPath:
      case Word::Kind::kInputUri:
        if (!IsGiven(in)) break;
        texts.push_back(absl::StrCat(
            "{{$.inputs.artifacts['", FileKey(input()), "'].",
            word.kind == Word::Kind::kInputUri ? "uri" : "path", "}}"));
        break;
      case Word::Kind::kOutputPath:
        texts.push_back(OutputPath(out));
        break;
      case Word::Kind::kOutputUri:
        texts.push_back(absl::StrCat("{{$.outputs.artifacts['",
                                     PortAt(component_, out).key, "'].uri}}"));
        break;
      case Word::Kind::kConcat: {
        std::vector<std::string> parts;
        Expand(word.items, parts);
        texts.push_back(absl::StrJoin(parts, ""));
        break;
      }
      case Word::Kind::kIfPresent:
        Expand(
            input().default_value || IsGiven(in) ? word.items : word.else_items,
            texts);
        break;
      case Word::Kind::kIfTrue:
        Expand(IsOn(in) ? word.items : word.else_items, texts);
        break;
    }
  }

  std::string OutputPath(OutputId port) const {
    const std::string& key = PortAt(component_, port).key;
    return step_.OutputType(port).is_artifact()
               ? absl::StrCat("{{$.outputs.artifacts['", key, "'].path}}")
               : absl::StrCat("{{$.outputs.parameters['", key,
                              "'].output_file}}");
  }

  // Passes the variables whose values only a run knows on the command line,
  // because a cluster expands nothing in a container's `env`.
  void AddRunTimeVariables(Command& result) const {
    std::vector<std::string> prefix = {"env"};
    for (const Setting* setting : step_.settings) {
      const auto input = step_.setting_inputs.find(setting);
      if (setting->kind != Setting::Kind::kEnv ||
          input == step_.setting_inputs.end()) {
        continue;
      }
      const std::string variable =
          absl::StrCat(setting->name, "=", ParameterPlaceholder(input->second));
      if (container_.program_name.empty()) {
        prefix.push_back(variable);
      } else {
        result.args.insert(result.args.end(), {"--env", variable});
      }
    }
    if (prefix.size() == 1) return;
    result.command.insert(result.command.begin(), prefix.begin(), prefix.end());
  }

  // Runs the command in a shell that then copies `fileOutputs` to their places,
  // and cuts the trailing newline that v1 cut from a value.
  void AddOutputWrapper(Command& result) const {
    std::vector<std::string> paths;
    const auto variable_for = [&](std::string path) {
      paths.push_back(std::move(path));
      return absl::StrCat("\"$path", paths.size(), "\"");
    };
    std::string afterwards;
    for (const auto& [port, path] : container_.file_outputs) {
      const std::string from = variable_for(path);
      absl::StrAppend(&afterwards, "cp -RH -- ", from, " ",
                      variable_for(OutputPath(OutputId(port))), "\n");
    }
    for (const auto& [port, type] : step_.settled_outputs) {
      if (type.kind != Type::Kind::kString ||
          (container_.file_outputs.empty() && !StartsWithShell(container_))) {
        continue;
      }
      const std::string file = variable_for(OutputPath(port));
      afterwards += StripNewlineScript(file, file);
    }
    if (paths.empty()) return;

    std::string script;
    for (size_t n = 1; n <= paths.size(); ++n) {
      absl::StrAppend(&script, "path", n, "=$1; shift\n");
    }
    paths.insert(paths.begin(),
                 {"sh", "-ec", script + "\"$@\"\n" + afterwards, "outputs"});
    result.command.insert(result.command.begin(), paths.begin(), paths.end());
  }

  const PipelinePlan& plan_;
  const StepId id_;
  const PlanStep& step_;
  const Component& component_;
  const Container& container_;

  // While Decide tries both cases, whether it takes each input to be present.
  std::map<InputId, bool> assumed_;
  // The first input that Expand met whose presence is neither known nor
  // assumed.
  std::optional<InputId> undecided_;
  bool tests_file_ = false;
  // The letter of each switch in the case that is being written, and the first
  // switch that Expand met with the letter '?'. See switches.h.
  std::map<InputId, char> switches_;
  std::optional<InputId> open_switch_;
};

}  // namespace

Command BuildCommand(const PipelinePlan& plan, StepId step) {
  return CommandBuilder(plan, step).Build();
}

std::string CommandSignature(const PipelinePlan& plan, StepId id) {
  const PlanStep& step = plan.steps[id];
  std::string signature;
  const auto tests_truth = [](const auto& self,
                              const std::vector<Word>& words) -> bool {
    return std::ranges::any_of(words, [&](const Word& word) {
      return word.kind == Word::Kind::kIfTrue || self(self, word.items) ||
             self(self, word.else_items);
    });
  };
  const Container& container = step.component->implementation->container;
  const bool has_tests = tests_truth(tests_truth, container.command) ||
                         tests_truth(tests_truth, container.args);
  for (const Port& input : step.component->inputs) {
    signature += static_cast<char>(PresenceOf(plan, step, input));
    if (TakesFile(plan, step, input)) signature += 'f';
    if (has_tests && IsTrue(step, input)) signature += 't';
    if (has_tests && IsLate(step, input)) signature += 'l';
  }
  for (const auto& [port, type] : step.settled_outputs) {
    absl::StrAppend(&signature, port.index(), type.ToString());
  }
  return signature;
}

bool TakesFile(const PipelinePlan& plan, const PlanStep& step,
               const Port& input) {
  if (input.delivery != Port::Delivery::kEither) {
    return input.delivery != Port::Delivery::kValue;
  }
  const Binding* binding = FindBinding(step, input);
  return binding == nullptr ||
         (binding->channel &&
          plan.channels[*binding->channel].type.is_artifact());
}

}  // namespace penstock::internal
