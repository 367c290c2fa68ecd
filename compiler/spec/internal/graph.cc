#include "penstock/compiler/spec/internal/graph.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/spec/internal/types.h"

namespace penstock::internal {
namespace {

void Renumber(const std::vector<int>& positions, GraphArgument& argument) {
  if (argument.kind == GraphArgument::Kind::kOutput)
    argument.task = positions[argument.task];
  for (GraphArgument& operand : argument.operands) Renumber(positions, operand);
}

// Tasks are numbered in the file's order until Sort().
class GraphReader {
 public:
  GraphReader(const SpecReader& reader, const Component& component)
      : reader_(reader),
        component_(component),
        inputs_("input of the graph", component.inputs) {}

  Implementation Read(const YamlNode& node, const ChildLoader& load_child) {
    if (!reader_.CheckKeys(node, "'graph'", {"tasks"}, {"outputValues"})) {
      return {};
    }
    const YamlNode& tasks = *node.Find("tasks");
    entries_ = reader_.Entries(&tasks, "'tasks'");
    if (tasks.kind == YamlNode::Kind::kMap && entries_.empty()) {
      reader_.Error(tasks, "the graph has no tasks");
    }
    for (const auto& [name, task] : entries_) {
      task_names_.Add(name.text);
      GraphTask& added = graph_.tasks.emplace_back();
      added.name = name.text;
      if (reader_.CheckKeys(
              task, "task " + Quoted(name.text), {"componentRef"},
              {"arguments", "isEnabled", "annotations", "executionOptions"})) {
        added.component = load_child(*task.Find("componentRef"), name.text);
      }
    }
    for (size_t i = 0; i < entries_.size(); ++i) {
      ReadTask(entries_[i], graph_.tasks[i]);
      producers_.push_back(std::exchange(read_tasks_, {}));
    }
    ReadResults(Given(node, "outputValues"));
    Sort();
    return std::move(graph_);
  }

 private:
  void ReadTask(const YamlEntry& entry, GraphTask& task) {
    ReadArguments(entry, task);
    if (const YamlNode* condition = Given(entry.value, "isEnabled")) {
      task.condition = ReadCondition(*condition);
    }
    reader_.Entries(Given(entry.value, "annotations"), "'annotations'");
    if (const YamlNode* options = Given(entry.value, "executionOptions")) {
      ReadOptions(*options, task);
    }
  }

  void ReadArguments(const YamlEntry& entry, GraphTask& task) {
    const std::string of_task = " of task " + Quoted(task.name);
    const auto arguments =
        reader_.Entries(Given(entry.value, "arguments"), "'arguments'");
    if (task.component == nullptr) {
      for (const YamlEntry& argument : arguments) ReadOperand(argument.value);
      return;
    }
    const std::vector<Port>& ports = task.component->inputs;
    const NameIndex names("input" + of_task, ports);
    bool all_known = true;
    for (const auto& [name, value] : arguments) {
      const std::optional<int> index = names.Find(reader_, name);
      all_known &= index.has_value();
      if (!index || value.kind == YamlNode::Kind::kNull) continue;
      task.arguments[name.text] = ReadArgument(
          value, ports[*index].type, "input " + Quoted(name.text) + of_task);
    }
    for (const Port& port : ports) {
      if (all_known && !port.optional && !task.arguments.contains(port.name)) {
        reader_.Error(entry.key, absl::StrCat("input ", Quoted(port.name),
                                              of_task, " has no argument"));
      }
    }
  }

  void ReadOptions(const YamlNode& node, GraphTask& task) const {
    reader_.CheckKeys(node, "'executionOptions'", {},
                      {"retryStrategy", "cachingStrategy"});
    if (const YamlNode* retry = Given(node, "retryStrategy");
        retry != nullptr &&
        reader_.CheckKeys(*retry, "'retryStrategy'", {"maxRetries"})) {
      const YamlNode& count = *retry->Find("maxRetries");
      if (!absl::SimpleAtoi(count.text, &task.retries) || task.retries < 0) {
        reader_.Error(count, "'maxRetries' must be a whole number, 0 or more");
      }
    }
    const YamlNode* caching = Given(node, "cachingStrategy");
    if (caching == nullptr) return;
    reader_.CheckKeys(*caching, "'cachingStrategy'", {}, {"maxCacheStaleness"});
    const YamlNode* age = Given(*caching, "maxCacheStaleness");
    if (!reader_.Text(age, "'maxCacheStaleness'")) return;
    task.caching = false;
    if (age->text.find_first_of("123456789") != std::string::npos) {
      reader_.Warning(*age,
                      "the IR cannot limit the age of a cached result, so this "
                      "task is never cached");
    }
  }

  void ReadResults(const YamlNode* node) {
    const std::vector<Port>& ports = component_.outputs;
    const NameIndex names("output of the graph", ports);
    graph_.results.resize(ports.size());
    std::set<int> given;
    bool all_known = true;
    for (const auto& [name, value] : reader_.Entries(node, "'outputValues'")) {
      const std::optional<int> index = names.Find(reader_, name);
      all_known &= index.has_value();
      if (!index) continue;
      given.insert(*index);
      graph_.results[*index] = ReadArgument(value, ports[*index].type,
                                            "output " + Quoted(name.text));
    }
    for (size_t i = 0; all_known && i < ports.size(); ++i) {
      if (given.contains(i)) continue;
      reader_.Error(ports[i], "output " + Quoted(ports[i].name) +
                                  " is not in 'outputValues'");
    }
  }

  // A constant, and an argument that had a mistake, get the type Open, which
  // fits anything.
  Type ReferredType(const GraphArgument& argument) const {
    if (argument.kind == GraphArgument::Kind::kInput) {
      return component_.inputs[argument.port].type;
    }
    if (argument.kind == GraphArgument::Kind::kOutput) {
      return graph_.tasks[argument.task].component->outputs[argument.port].type;
    }
    return {.kind = Type::Kind::kOpen};
  }

  GraphArgument ReadArgument(const YamlNode& node, const Type& type,
                             const std::string& what) {
    const std::string needs =
        absl::StrCat(what, " needs type ", Quoted(type.ToString()));
    if (node.kind != YamlNode::Kind::kMap) {
      const std::optional<Json> constant = ParseConstant(node, type);
      if (!constant)
        reader_.Error(node, needs + ", which this constant is not");
      return {.constant = constant.value_or(Json())};
    }
    GraphArgument argument = ReadOperand(node);
    if (const Type given = ReferredType(argument); !Assignable(given, type)) {
      reader_.Error(node, needs + ", but gets " + Quoted(given.ToString()));
    }
    return argument;
  }

  GraphArgument ReadOperand(const YamlNode& node) {
    if (node.kind != YamlNode::Kind::kMap) {
      return {.constant = UntypedConstant(node)};
    }
    const YamlEntry* entry =
        reader_.OneOf(node, "an argument", {"graphInput", "taskOutput"});
    if (entry == nullptr) return {};
    const YamlNode& fields = entry->value;
    if (entry->key.text == "graphInput") {
      if (!reader_.CheckKeys(fields, "'graphInput'", {"inputName"}, {"type"})) {
        return {};
      }
      const auto port = inputs_.Find(reader_, *fields.Find("inputName"));
      if (!port) return {};
      return {.kind = GraphArgument::Kind::kInput, .port = *port};
    }
    if (!reader_.CheckKeys(fields, "'taskOutput'", {"taskId", "outputName"},
                           {"type"})) {
      return {};
    }
    const auto task = task_names_.Find(reader_, *fields.Find("taskId"));
    if (!task) return {};
    read_tasks_.insert(*task);
    const GraphTask& producer = graph_.tasks[*task];
    if (producer.component == nullptr) return {};
    const NameIndex& outputs =
        outputs_
            .try_emplace(*task, "output of task " + Quoted(producer.name),
                         producer.component->outputs)
            .first->second;
    const auto port = outputs.Find(reader_, *fields.Find("outputName"));
    if (!port) return {};
    return {.kind = GraphArgument::Kind::kOutput, .task = *task, .port = *port};
  }

  GraphArgument ReadCondition(const YamlNode& node) {
    if (node.kind != YamlNode::Kind::kMap) {
      return {.constant = reader_.Truth(&node, "a condition").value_or(true)};
    }
    const YamlEntry* entry =
        reader_.OneOf(node, "a condition",
                      {"==", "!=", "<", "<=", ">", ">=", "and", "or", "not",
                       "graphInput", "taskOutput"});
    if (entry == nullptr) return {};
    const std::string& key = entry->key.text;
    if (key == "graphInput" || key == "taskOutput") return ReadOperand(node);
    if (key == "not") {
      return {.kind = GraphArgument::Kind::kOperator,
              .text = "!",
              .operands = {ReadCondition(entry->value)}};
    }
    if (!reader_.CheckKeys(entry->value, Quoted(key), {"op1", "op2"}))
      return {};
    const YamlNode* sides[] = {entry->value.Find("op1"),
                               entry->value.Find("op2")};
    if (key == "and" || key == "or") {
      return {.kind = GraphArgument::Kind::kOperator,
              .text = key == "and" ? "&&" : "||",
              .operands = {ReadCondition(*sides[0]), ReadCondition(*sides[1])}};
    }
    std::vector<GraphArgument> operands = {ReadOperand(*sides[0]),
                                           ReadOperand(*sides[1])};
    // v1 writes constants as text, so one takes the type of the other side.
    for (const int i : {0, 1}) {
      const Type type = ReferredType(operands[1 - i]);
      if (sides[i]->kind != YamlNode::Kind::kScalar || !type.is_parameter()) {
        continue;
      }
      if (const auto typed = ParseConstant(*sides[i], type)) {
        operands[i].constant = *typed;
      }
    }
    return {.kind = GraphArgument::Kind::kOperator,
            .text = key,
            .operands = std::move(operands)};
  }

  // Puts producers first, and otherwise keeps the file's order.
  void Sort() {
    const int count = graph_.tasks.size();
    std::vector<std::vector<int>> consumers(count);
    std::set<int> ready;
    for (int task = 0; task < count; ++task) {
      for (const int from : producers_[task]) consumers[from].push_back(task);
      if (producers_[task].empty()) ready.insert(task);
    }
    std::vector<int> positions(count, -1);
    int placed = 0;
    while (!ready.empty()) {
      const int task = ready.extract(ready.begin()).value();
      positions[task] = placed++;
      for (const int consumer : consumers[task]) {
        producers_[consumer].erase(task);
        if (producers_[consumer].empty()) ready.insert(consumer);
      }
    }
    if (placed < count) {
      ReportCycle(std::ranges::find(positions, -1) - positions.begin());
      return;
    }
    std::vector<GraphTask> sorted(count);
    for (int i = 0; i < count; ++i) {
      GraphTask& task = sorted[positions[i]] = std::move(graph_.tasks[i]);
      for (auto& [name, value] : task.arguments) Renumber(positions, value);
      if (task.condition) Renumber(positions, *task.condition);
    }
    for (GraphArgument& result : graph_.results) Renumber(positions, result);
    graph_.tasks = std::move(sorted);
  }

  // Every task that Sort() could not place reads from another such task.
  void ReportCycle(int task) const {
    const auto next = [&](int from) { return *producers_[from].begin(); };
    for (std::set<int> seen; seen.insert(task).second;) task = next(task);
    Diagnostic& error = reader_.Error(
        entries_[task].key,
        "task " + Quoted(entries_[task].key.text) + " depends on itself");
    for (int at = next(task); at != task; at = next(at)) {
      error.AddNote(reader_.At(entries_[at].key),
                    "through task " + Quoted(entries_[at].key.text));
    }
  }

  const SpecReader& reader_;
  const Component& component_;
  const NameIndex inputs_;
  NameIndex task_names_{"task"};
  std::map<int, NameIndex> outputs_;
  std::span<const YamlEntry> entries_;
  // The tasks whose outputs the current one reads, and the same for each task.
  std::set<int> read_tasks_;
  std::vector<std::set<int>> producers_;
  Implementation graph_ = {.kind = Implementation::Kind::kGraph};
};

}  // namespace

Implementation ReadGraph(const SpecReader& reader, const YamlNode& node,
                         const Component& component,
                         const ChildLoader& load_child) {
  return GraphReader(reader, component).Read(node, load_child);
}

}  // namespace penstock::internal
