#include "penstock/compiler/spec/internal/container.h"

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/compiler/spec/checkpoint_port.h"
#include "penstock/compiler/spec/internal/ports.h"
#include "penstock/compiler/spec/names.h"

namespace penstock::internal {
namespace {

using Raw = ir::Placeholder;

class ContainerReader {
 public:
  ContainerReader(const SpecReader& reader, Component& component)
      : reader_(reader),
        component_(component),
        inputs_("input", component.inputs),
        outputs_("output", component.outputs),
        uses_{.inputs = std::vector<PortUse>(component.inputs.size()),
              .outputs = std::vector<PortUse>(component.outputs.size())} {
    for (const bool input : {true, false}) {
      const std::vector<Port>& ports = Ports(input);
      for (size_t i = 0; i < ports.size(); ++i) {
        by_key_[{input, ports[i].key}] = i;
      }
    }
  }

  Container Read(const YamlNode& node) {
    Container container;
    if (reader_.CheckKeys(node, "'container'", {"image"},
                          {"command", "args", "env", "fileOutputs"})) {
      container.image = ReadText(*node.Find("image"), "'image'");
    }
    for (const YamlNode& item :
         reader_.Items(Given(node, "command"), "'command'")) {
      ReadWord(item, container.command);
    }
    for (const YamlNode& item : reader_.Items(Given(node, "args"), "'args'")) {
      ReadWord(item, container.args);
    }
    for (const auto& [name, value] :
         reader_.Entries(Given(node, "env"), "'env'")) {
      // A cluster expands nothing in a variable, so a wrong name is harmless.
      container.env[name.text] = ReadText(
          value, "the variable " + Quoted(name.text), Severity::kWarning);
    }
    for (const auto& [name, value] :
         reader_.Entries(Given(node, "fileOutputs"), "'fileOutputs'")) {
      const std::optional<int> port = outputs_.Find(reader_, name);
      const auto path = reader_.Text(&value, "a path in 'fileOutputs'");
      if (!port || !path) continue;
      uses_.outputs[*port].path = true;
      container.file_outputs.push_back({*port, *path});
    }

    SettlePorts(reader_, uses_, component_);
    UseKeys(container.image);
    UseKeys(container.command);
    UseKeys(container.args);
    for (auto& [name, value] : container.env) UseKeys(value);
    return container;
  }

 private:
  const std::vector<Port>& Ports(bool input) const {
    return input ? component_.inputs : component_.outputs;
  }

  std::optional<size_t> FindPort(const Raw& raw, ir::PortSort sort) const {
    const auto found = by_key_.find({sort.is_input, SanitizedName(raw.name)});
    if (found == by_key_.end()) return std::nullopt;
    return found->second;
  }

  // Reads text, which may hold the IR's own placeholders. Each counts as a use
  // of its port, and one that names no port is reported with `severity`.
  std::string ReadText(const YamlNode& node, const std::string& what,
                       Severity severity = Severity::kError) {
    std::string text = reader_.Text(&node, what).value_or("");
    for (const Raw& raw : ir::ParseText(text)) {
      uses_.executor_input |= raw.kind == Raw::Kind::kExecutorInput;
      const std::optional<ir::PortSort> sort = ir::PortSortOf(raw);
      if (!sort) continue;
      if (const std::optional<size_t> port = FindPort(raw, *sort)) {
        PortUse& use = (sort->is_input ? uses_.inputs : uses_.outputs)[*port];
        (sort->is_artifact ? use.file : use.value) = true;
      } else {
        reader_.diagnostics().Add(
            {.severity = severity,
             .location = reader_.At(node),
             .message = absl::StrCat("the placeholder for ", Quoted(raw.name),
                                     " names no ",
                                     sort->is_input ? "input" : "output")});
      }
    }
    return text;
  }

  // Makes the placeholders in `text` name their ports by key, as the IR does.
  void UseKeys(std::string& text) const {
    std::string renamed;
    for (Raw& raw : ir::ParseText(text)) {
      const std::optional<ir::PortSort> sort = ir::PortSortOf(raw);
      if (const auto index = sort ? FindPort(raw, *sort) : std::nullopt) {
        const Port& port = Ports(sort->is_input)[*index];
        const size_t at = raw.text.find(raw.name, raw.text.find('[') + 2);
        if (at != std::string::npos) {
          raw.text.replace(at, raw.name.size(),
                           sort->is_artifact ? FileKey(port) : port.key);
        }
      }
      renamed += raw.text;
    }
    text = std::move(renamed);
  }

  void UseKeys(std::vector<Word>& words) const {
    for (Word& word : words) {
      UseKeys(word.text);
      UseKeys(word.items);
      UseKeys(word.else_items);
    }
  }

  // Appends any number of words, since a constant `if` is folded.
  void ReadWord(const YamlNode& node, std::vector<Word>& words) {
    if (node.kind != YamlNode::Kind::kMap) {
      words.push_back({.text = ReadText(node, "an item of a command")});
      // A piece of a `concat` may be well-formed only once it is joined.
      if (open_concats_ > 0) return;
      if (const auto element = ir::ParseElement(words.back().text);
          !element.ok()) {
        reader_.Error(node, std::string(element.status().message()));
      }
      return;
    }
    const YamlEntry* entry = reader_.OneOf(
        node, "a placeholder",
        {"inputValue", "inputPath", "inputUri", "outputPath", "outputUri",
         "concat", "if", "executorInput", "checkpointPath"});
    if (entry == nullptr) return;
    const std::string& key = entry->key.text;
    if (key == "if") {
      ReadIf(entry->value, words);
    } else if (key == "concat") {
      Word word = {.kind = Word::Kind::kConcat};
      ++open_concats_;
      for (const YamlNode& item : reader_.Items(&entry->value, "'concat'")) {
        ReadWord(item, word.items);
      }
      --open_concats_;
      words.push_back(std::move(word));
    } else if (key == "executorInput") {
      uses_.executor_input = true;
      words.push_back({.text = "{{$}}"});
    } else if (key == "checkpointPath") {
      ReadCheckpointPath(entry->value, words);
    } else if (key.starts_with("input")) {
      const std::optional<int> port = inputs_.Find(reader_, entry->value);
      if (!port) return;
      PortUse& use = uses_.inputs[*port];
      (key == "inputValue" ? use.value : use.file) = true;
      words.push_back({.kind = key == "inputValue"  ? Word::Kind::kInputValue
                               : key == "inputPath" ? Word::Kind::kInputPath
                                                    : Word::Kind::kInputUri,
                       .port = *port});
    } else if (const auto port = outputs_.Find(reader_, entry->value)) {
      PortUse& use = uses_.outputs[*port];
      (key == "outputPath" ? use.path : use.file) = true;
      words.push_back({.kind = key == "outputPath" ? Word::Kind::kOutputPath
                                                   : Word::Kind::kOutputUri,
                       .port = *port});
    }
  }

  // Public specs have a type called Checkpoint for files that a pipeline
  // passes. So it is this placeholder that makes such an input a checkpoint
  // folder.
  void ReadCheckpointPath(const YamlNode& name, std::vector<Word>& words) {
    const std::optional<int> port = inputs_.Find(reader_, name);
    if (!port) return;
    Port& input = component_.inputs[*port];
    if (!IsCheckpoint(input) &&
        (input.type.name != kCheckpointType || input.optional)) {
      reader_.Error(name, "'checkpointPath' needs input " + Quoted(input.name) +
                              " to have the type Checkpoint, without "
                              "'default' or 'optional'");
    }
    MakeCheckpoint(input);
    uses_.inputs[*port].value = true;
    words.push_back({.kind = Word::Kind::kInputValue, .port = *port});
  }

  std::vector<Word> ReadBranch(const YamlNode* node) {
    std::vector<Word> words;
    if (node == nullptr) return words;
    if (node->kind != YamlNode::Kind::kList) ReadWord(*node, words);
    for (const YamlNode& item : node->items) ReadWord(item, words);
    return words;
  }

  void ReadIf(const YamlNode& node, std::vector<Word>& words) {
    if (!reader_.CheckKeys(node, "'if'", {"cond", "then"}, {"else"})) return;
    const YamlNode& condition = *node.Find("cond");
    if (condition.kind != YamlNode::Kind::kMap) {
      const bool truth = reader_.Truth(&condition, "'cond'").value_or(true);
      for (Word& word : ReadBranch(Given(node, truth ? "then" : "else"))) {
        words.push_back(std::move(word));
      }
      return;
    }
    Word word = {.kind = Word::Kind::kIfPresent,
                 .items = ReadBranch(Given(node, "then")),
                 .else_items = ReadBranch(Given(node, "else"))};
    const YamlEntry* test =
        reader_.OneOf(condition, "'cond'", {"isPresent", "inputValue"});
    if (test == nullptr) return;
    const std::optional<int> port = inputs_.Find(reader_, test->value);
    if (!port) return;
    word.port = *port;
    if (test->key.text == "inputValue") {
      word.kind = Word::Kind::kIfTrue;
      uses_.inputs[*port].value = true;
    }
    words.push_back(std::move(word));
  }

  const SpecReader& reader_;
  Component& component_;
  const NameIndex inputs_;
  const NameIndex outputs_;
  // The position of each port, by whether it is an input and by its key.
  std::map<std::pair<bool, std::string>, size_t> by_key_;
  PortUses uses_;
  // How many `concat`s are around the word that is being read.
  int open_concats_ = 0;
};

}  // namespace

Container ReadContainer(const SpecReader& reader, const YamlNode& node,
                        Component& component) {
  return ContainerReader(reader, component).Read(node);
}

}  // namespace penstock::internal
