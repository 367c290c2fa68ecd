#include "penstock/tools/testing/internal/stubbed_run.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/boards.h"
#include "penstock/compiler/outline.h"
#include "penstock/runtime/runner/driver/driver.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/launching/process_launcher.h"
#include "penstock/runtime/runner/workflow/arguments.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/graph/equality.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {
namespace {

namespace fs = std::filesystem;
namespace engine = runner::internal;

constexpr size_t kMaxDescribedCalls = 30;
constexpr size_t kMaxDescribedValue = 60;

Component WithoutHostAccess(Component component) {
  auto implementation =
      std::make_shared<Implementation>(*component.implementation);
  implementation->on_host = false;
  component.implementation = std::move(implementation);
  return component;
}

// Returns the last stub that was given for `component`, or null. A graph has
// its own copies of its children, which may differ in `on_host`.
const Stub* FindStub(const std::vector<Stub>& stubs,
                     const Component& component) {
  const Component wanted = WithoutHostAccess(component);
  for (auto stub = stubs.rbegin(); stub != stubs.rend(); ++stub) {
    if (stub->component->name == wanted.name &&
        SameComponent(WithoutHostAccess(*stub->component), wanted)) {
      return &*stub;
    }
  }
  return nullptr;
}

// Makes a compiled pipeline one task, so that it can have one stub.
void Flatten(engine::Component& component) {
  component.tasks.clear();
  component.container.emplace();
  int files = 0;
  for (auto& [name, output] : component.output_artifacts) {
    output.file = absl::StrCat("output-", files++);
  }
}

std::string Describe(const runner::TaskRecord& task,
                     const absl::Status& status) {
  std::vector<std::string> arguments;
  for (const auto& [name, value] : task.inputs.parameters) {
    std::string text = value.dump(-1, ' ', /*ensure_ascii=*/true,
                                  nlohmann::json::error_handler_t::replace);
    if (text.size() > kMaxDescribedValue) {
      text.replace(kMaxDescribedValue, text.size(), "...");
    }
    arguments.push_back(absl::StrCat(name, "=", text));
  }
  return absl::StrCat(task.path, "(", absl::StrJoin(arguments, ", "), ")",
                      status.ok() ? "" : " failed: ", status.message());
}

// The tasks of a volume claim do nothing here, and those that AddTensorboard
// adds are short scripts.
bool NeedsStub(const engine::Container& container) {
  return !container.volume_step &&
         !container.environment.contains(ir::kBoardVariable) &&
         !container.environment.contains(ir::kBoardViewerVariable);
}

// Calls stubs, and leaves the compiler's own shell steps to `shell`. It takes
// one task at a time.
class StubLauncher final : public engine::Launcher {
 public:
  StubLauncher(const Outline& outline, const std::vector<Stub>& stubs,
               engine::Launcher& shell, StubbedRun& run)
      : shell_(shell), run_(run) {
    std::map<const Component*, const Stub*> by_component;
    for (const Outline::Step& step : outline.steps) {
      if (step.kind != Outline::Kind::kTask || step.is_added) continue;
      const auto [entry, is_new] =
          by_component.emplace(step.component.get(), nullptr);
      if (is_new) entry->second = FindStub(stubs, *step.component);
      targets_[step.name] = {step.component.get(), entry->second};
    }
  }

  // Flattens the compiled pipelines that `workflow` uses as steps.
  void FlattenPipelines(engine::Workflow& workflow) const {
    std::map<const engine::Component*, engine::Component*> owned;
    for (engine::Component& component : workflow.components) {
      owned[&component] = &component;
    }
    std::vector<const engine::Component*> dags = {&workflow.root()};
    while (!dags.empty()) {
      const engine::Component& dag = *dags.back();
      dags.pop_back();
      for (const engine::Task& task : dag.tasks) {
        if (!task.component->is_dag()) continue;
        if (targets_.contains(task.name)) {
          Flatten(*owned.at(task.component));
        } else {
          dags.push_back(task.component);
        }
      }
    }
  }

  // The clock skips over waits, so a retry's backoff passes at once.
  absl::Time Now() const { return absl::Now() + skipped_; }

  absl::Status Start(const engine::Launch& launch) override {
    const auto target = targets_.find(launch.record.name);
    if (target != targets_.end() && (target->second.stub != nullptr ||
                                     NeedsStub(*launch.component->container))) {
      exits_.push_back({launch.id, Call(target->second, launch)});
      return absl::OkStatus();
    }
    PENSTOCK_RETURN_IF_ERROR(shell_.Start(launch));
    shell_is_busy_ = true;
    return absl::OkStatus();
  }

  std::vector<engine::Exit> Wait(absl::Duration timeout) override {
    if (shell_is_busy_) {
      exits_ = shell_.Wait(timeout);
      shell_is_busy_ = exits_.empty();
    } else if (exits_.empty() && timeout > absl::ZeroDuration()) {
      skipped_ += timeout;
    }
    return std::exchange(exits_, {});
  }

  void Wake() override { shell_.Wake(); }

 private:
  struct Target {
    const Component* component = nullptr;
    const Stub* stub = nullptr;
  };

  absl::StatusOr<runner::Ports> Call(const Target& target,
                                     const engine::Launch& launch) {
    const std::string& name = launch.record.name;
    if (target.stub == nullptr) {
      run_.mistakes.insert(
          absl::StrCat("task ", Quoted(name),
                       " has no stub; call Stub<>() with the class of ",
                       Quoted(target.component->name)));
      return engine::Invalid("it has no stub");
    }
    runner::Ports outputs = engine::PlannedOutputs(launch);
    if (!outputs.artifacts.empty()) {
      PENSTOCK_RETURN_IF_ERROR(engine::PrepareFolder(launch));
    }
    if (launch.checkpoint != nullptr) {
      engine::Footprint unused;
      PENSTOCK_RETURN_IF_ERROR(launch.checkpoint->Prepare(unused));
    }
    StubCall call(launch, outputs);
    std::shared_ptr<const void> args;
    const absl::Status status = target.stub->run(call, args);
    run_.calls.push_back(
        {launch.record.path, target.stub->component.get(), std::move(args)});
    if (run_.first_calls.size() < kMaxDescribedCalls) {
      run_.first_calls.push_back(Describe(launch.record, status));
    }
    if (!call.mistake().ok()) {
      run_.mistakes.insert(absl::StrCat("the stub of task ", Quoted(name), ": ",
                                        call.mistake().message()));
    }
    PENSTOCK_RETURN_IF_ERROR(status);
    return outputs;
  }

  engine::Launcher& shell_;
  StubbedRun& run_;
  // The key is the name of the task, which the compiler keeps unique.
  std::map<std::string, Target> targets_;
  std::vector<engine::Exit> exits_;
  bool shell_is_busy_ = false;
  absl::Duration skipped_;
};

absl::StatusOr<engine::RunContext> NewContext(const std::string& pipeline,
                                              const std::string& temporary,
                                              StubbedRun& run) {
  std::string folder = fs::absolute(temporary) / "penstock-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot create " + folder);
  }
  run.folder = folder;
  const std::string workspace = folder + "/workspace";
  fs::create_directory(workspace);
  const std::string tasks = folder + "/tasks";
  fs::create_directory(tasks);
  return engine::RunContext{.id = "test-run",
                            .pipeline = pipeline,
                            .create_time = "1970-01-01T00:00:00Z",
                            .working_directory = fs::current_path(),
                            .root = folder,
                            .folder = folder,
                            .tasks_folder = tasks,
                            .workspace = workspace,
                            .checkpoints_folder = folder + "/checkpoints"};
}

}  // namespace

StubbedRun::~StubbedRun() {
  std::error_code ignored;
  if (!folder.empty()) fs::remove_all(folder, ignored);
}

absl::Status RunWithStubs(const Pipeline& pipeline, const Dict& inputs,
                          const std::vector<Stub>& stubs,
                          const std::string& temporary, StubbedRun& run) {
  for (const Stub& stub : stubs) {
    if (stub.component->implementation->kind == Implementation::Kind::kGraph) {
      return engine::Invalid(Quoted(stub.component->name),
                             " is a graph; stub the components of its tasks");
    }
  }
  Diagnostics diagnostics;
  const auto compiled = Compile(pipeline, diagnostics);
  const auto outline =
      compiled ? OutlineOf(pipeline, diagnostics) : std::nullopt;
  if (!outline) return engine::Invalid(diagnostics.ToString(Severity::kError));
  PENSTOCK_ASSIGN_OR_RETURN(engine::Workflow workflow,
                            engine::MakeWorkflow(compiled->document()));
  PENSTOCK_ASSIGN_OR_RETURN(const engine::RunContext context,
                            NewContext(workflow.name, temporary, run));

  std::vector<std::pair<std::string, std::string>> params;
  for (const auto& [name, value] : inputs) {
    params.emplace_back(name, value.kind() == Json::Kind::kString
                                  ? value.string()
                                  : value.ToString());
  }
  engine::Mistakes mistakes;
  engine::Bindings arguments = engine::ParseArguments(
      workflow.root(), params, context.working_directory, mistakes);
  PENSTOCK_RETURN_IF_ERROR(engine::ToStatus(mistakes));

  engine::Digests digests(context.root, {});
  engine::CodeVersions versions;
  PENSTOCK_ASSIGN_OR_RETURN(
      const auto shell,
      engine::NewProcessLauncher({.rules = {compiled->host_access()}}, context,
                                 digests, versions));
  StubLauncher launcher(*outline, stubs, *shell, run);
  launcher.FlattenPipelines(workflow);
  run.result =
      engine::Driver(workflow, context, std::move(arguments), launcher,
                     {.jobs = 1, .now = [&] { return launcher.Now(); }})
          .Execute();
  return absl::OkStatus();
}

}  // namespace penstock::internal
