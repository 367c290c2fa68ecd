#include "penstock/components/tensorboard/board.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "penstock/compiler/ir/boards.h"
#include "penstock/components/tensorboard/locate.h"
#include "penstock/components/tensorboard/tensorboard.h"
#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/graph/graph.h"
#include "penstock/sdk/graph/implementation.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock {
namespace {

using internal::Expr;
using internal::Graph;
using internal::Node;
using internal::StepId;

// Whether `value` is the item of `loop`. A loop whose body takes an index has
// it in a field.
bool IsItemOf(const Expr& value, StepId loop) {
  const Expr* item = &Uncast(value);
  if (item->kind == Expr::Kind::kField && item->text == "item") {
    item = &Uncast(*item->parts[0]);
  }
  return item->kind == Expr::Kind::kItem && item->node == loop;
}

// Returns the name of the input by which `task` gets the item of `loop`.
std::string LabelOf(const Node& task, StepId loop) {
  for (const internal::InputId input : internal::InputIds(*task.component)) {
    const internal::ExprPtr& argument = task.arguments[input];
    if (argument != nullptr && IsItemOf(*argument, loop)) {
      return PortAt(*task.component, input).key;
    }
  }
  return "item";
}

// Returns a label for each loop around `task`, from the outermost inwards.
List LabelsOf(const Graph& graph, const Node& task) {
  List labels;
  for (auto scope = task.parent; scope; scope = graph.nodes[*scope].parent) {
    if (graph.nodes[*scope].kind == Node::Kind::kLoop) {
      labels.emplace_back(LabelOf(task, *scope));
    }
  }
  std::ranges::reverse(labels);
  return labels;
}

bool HasVariable(const Node& node, const std::string& name) {
  return std::ranges::any_of(node.settings, [&](const internal::Setting& it) {
    return it.kind == internal::Setting::Kind::kEnv && it.name == name;
  });
}

std::string VariableFor(const Node& task, internal::OutputId output) {
  return std::string(ir::kBoardRunPrefix) + PortAt(*task.component, output).key;
}

// Returns why `logs` cannot be put on a board of `graph`, if it cannot.
std::optional<std::string> WhyNotShown(const Graph& graph, const Expr& logs) {
  if (logs.kind != Expr::Kind::kOutput || logs.graph != graph.identity ||
      graph.nodes[logs.node].kind != Node::Kind::kTask) {
    return "Show needs the output of a task of this pipeline; call it where "
           "the task is added";
  }
  const Node& task = graph.nodes[logs.node];
  if (task.component->implementation->container.program_name.empty()) {
    return "Show needs a component in C++, since no other uploads its output "
           "while it runs; let '" +
           task.name + "' log below the board's uri()";
  }
  if (!logs.type.is_artifact()) return "Show needs an output artifact";
  if (HasVariable(task, VariableFor(task, logs.output))) {
    return "this output is on a board already";
  }
  return std::nullopt;
}

}  // namespace

struct Tensorboard::State {
  // An output on the board.
  struct Run {
    Call::Task task;
    std::string variable;
    List labels;
    internal::Site site;
  };

  // Tells the task of its run. A later call replaces what an earlier one said.
  void Name(Run run, const std::string& name) const {
    const Json description =
        Dict{{"board", folder}, {"name", name}, {"labels", run.labels}};
    run.task.Env(run.variable, description.ToString(), run.site);
  }

  // Gives the run the name of its task, with a number if that is taken.
  void NameForTask(const Run& run) {
    const std::string& stem = graph().nodes[NodeOf(run.task).id].name;
    std::string name = stem;
    while (given.contains(name) || chosen.contains(name)) {
      name = stem + " " + std::to_string(++repeats[stem] + 1);
    }
    chosen.emplace(name, run);
    Name(run, name);
  }

  void AddUnnamed(const Run& run) {
    if (!bare && chosen.empty() && !run.labels.empty()) {
      bare = run;
      Name(run, "");
      return;
    }
    if (bare) NameForTask(*std::exchange(bare, std::nullopt));
    NameForTask(run);
  }

  void AddNamed(const Run& run, const std::string& name) {
    given.insert(name);
    Name(run, name);
    if (const auto other = chosen.extract(name)) NameForTask(other.mapped());
  }

  Graph& graph() const { return *NodeOf(viewer).graph; }

  Step viewer;
  Value<std::string> uri;
  std::string folder;
  std::string store_secret;
  // The names that the user gave, and the runs that have their task's name.
  std::set<std::string> given = {};
  std::map<std::string, Run> chosen = {};
  std::map<std::string, int> repeats = {};
  // The only unnamed run so far, if its items are all its name.
  std::optional<Run> bare = {};
};

void Tensorboard::Show(const Value<Artifact>& logs, const std::string& name,
                       internal::Site site) const {
  Graph& graph = state_->graph();
  const Expr& output = Uncast(*ExprOf(logs));
  if (const auto reason = WhyNotShown(graph, output)) {
    graph.mistakes.push_back({site, *reason});
    return;
  }
  const Node& node = graph.nodes[output.node];
  Call::Task task(internal::NodeRef{NodeOf(state_->viewer).graph, output.node});
  const bool is_first_output =
      std::ranges::none_of(node.settings, [](const internal::Setting& it) {
        return it.name.starts_with(ir::kBoardRunPrefix);
      });
  task.After(state_->viewer, site);
  // The launcher reads this secret too, but does not hand it to the command.
  if (is_first_output && !state_->store_secret.empty()) {
    task.With(
        kubernetes::SecretAsEnv{
            .name = state_->store_secret,
            .keys = {{"accesskey", ir::kStoreKeyVariable},
                     {"secretkey", ir::kStoreSecretVariable}},
            .optional = true},
        site);
  }
  const State::Run run = {task, VariableFor(node, output.output),
                          LabelsOf(graph, node), site};
  if (name.empty()) {
    state_->AddUnnamed(run);
  } else {
    state_->AddNamed(run, name);
  }
}

Value<std::string> Tensorboard::uri() const { return state_->uri; }

Tensorboard AddTensorboard(Pipeline& p, const TensorboardOptions& options,
                           internal::Site site) {
  const Graph& graph = *GraphOf(p);
  int number = 1;
  for (const StepId id : graph.nodes.ids()) {
    if (HasVariable(graph.nodes[id], ir::kBoardVariable)) ++number;
  }
  std::string folder(ir::kBoardFolder);
  if (number > 1) folder += "_" + std::to_string(number);

  // An earlier result would tell the place of an earlier run's board.
  const Value<std::string> uri = p.Add(internal::LocateTensorBoardLogs{}, site)
                                     .Env(ir::kBoardVariable, folder, site)
                                     .Caching(false, site)
                                     .uri();
  const auto viewer =
      p.Add(CreateTensorboardVisualization{.log_dir_uri = uri,
                                           .image = options.image,
                                           .pod_template_spec =
                                               options.pod_template_spec},
            site)
          .Env(ir::kBoardViewerVariable, folder, site);
  return Tensorboard(std::make_shared<Tensorboard::State>(
      Tensorboard::State{viewer, uri, folder, options.store_secret}));
}

}  // namespace penstock
