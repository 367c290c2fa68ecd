#include "penstock/runtime/runner/internal/process_launcher.h"

#include <unistd.h>

#include <cerrno>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/diagnostics/status_macros.h"
#include "penstock/runtime/runner/internal/executor_contract.h"
#include "penstock/runtime/runner/internal/process_pool.h"

namespace penstock::runner::internal {
namespace {

// NAME, if the command is /penstock/bin/NAME. No input can change the answer.
std::optional<std::string> ProgramName(const Container& container) {
  if (container.command.empty() ||
      container.command.front().kind != ir::Placeholder::Kind::kText) {
    return std::nullopt;
  }
  std::string_view name = container.command.front().text;
  if (!absl::ConsumePrefix(&name, ir::kProgramFolder)) return std::nullopt;
  return std::string(name);
}

// Such as "tasks 'a', 'b' and 3 more".
std::string ListTasks(const std::set<std::string>& names) {
  constexpr size_t kMaxListed = 10;
  std::string list = names.size() == 1 ? "task " : "tasks ";
  size_t count = 0;
  for (const std::string& name : names) {
    if (count == kMaxListed) {
      return absl::StrCat(list, " and ", names.size() - count, " more");
    }
    absl::StrAppend(&list, count++ == 0 ? "" : ", ", Quoted(name));
  }
  return list;
}

class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher(ir::HostAccess access, bool all_on_host,
                  std::unique_ptr<ProcessPool> pool)
      : access_(std::move(access)),
        all_on_host_(all_on_host),
        pool_(std::move(pool)) {}

  void Check(const Plan& plan, Mistakes& mistakes) const override {
    std::map<std::string, std::set<std::string>> tasks_by_reason;
    for (const Component& dag : plan.components) {
      for (const Task& task : dag.tasks) {
        if (!task.component->container) continue;
        const absl::Status status = CanRun(*task.component->container);
        if (status.ok()) continue;
        tasks_by_reason[std::string(status.message())].insert(task.name);
      }
    }
    for (const auto& [reason, tasks] : tasks_by_reason) {
      mistakes.push_back(
          absl::StrCat("cannot run ", ListTasks(tasks), ": ", reason));
    }
  }

  absl::Status Start(const Launch& launch) override {
    std::vector<std::string> command = launch.record.command;
    if (const auto program = ProgramName(*launch.component->container)) {
      const std::string& path = access_.programs.at(*program);
      // Without a slash it would be looked up in PATH.
      command.front() = path.starts_with('/') ? path : "./" + path;
    }
    PENSTOCK_RETURN_IF_ERROR(PrepareFolder(launch));
    PENSTOCK_RETURN_IF_ERROR(pool_->Start(
        launch.id, std::move(command), launch.environment, launch.record.log));
    running_[launch.id] = &launch;
    return absl::OkStatus();
  }

  void Stop(TaskId id) override { pool_->Stop(id); }

  std::vector<Exit> Wait(absl::Duration timeout) override {
    std::vector<Exit> exits;
    for (const auto& [id, status] : pool_->Wait(timeout)) {
      const Launch& launch = *running_.extract(id).mapped();
      exits.push_back({id, status.ok() ? ReadOutputs(launch) : status});
    }
    return exits;
  }

  void Wake() override { pool_->Wake(); }

 private:
  absl::Status CanRun(const Container& container) const {
    if (container.command.empty()) {
      return Invalid("there is no command, only an image");
    }
    if (const auto program = ProgramName(container)) {
      const auto found = access_.programs.find(*program);
      if (found == access_.programs.end()) {
        return Invalid("the C++ component ", Quoted(*program),
                       " has no local program; run the pipeline's own program, "
                       "or give --host-access the file that its `compile "
                       "--write-host-access` writes");
      }
      if (access(found->second.c_str(), X_OK) == 0) return absl::OkStatus();
      return absl::ErrnoToStatus(errno, found->second);
    }
    if (all_on_host_ || access_.on_host.contains(container.executor_label)) {
      return absl::OkStatus();
    }
    return Invalid(
        "a container's command runs straight on this machine only if you allow "
        "it; see the commands with --dry-run, then pass --on-host, or set "
        "on_host = True on the component's Bazel rule");
  }

  const ir::HostAccess access_;
  const bool all_on_host_;
  const std::unique_ptr<ProcessPool> pool_;
  std::unordered_map<TaskId, const Launch*> running_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Launcher>> NewProcessLauncher(
    ir::HostAccess access, bool all_on_host) {
  PENSTOCK_ASSIGN_OR_RETURN(auto pool, ProcessPool::Create());
  return std::make_unique<ProcessLauncher>(std::move(access), all_on_host,
                                           std::move(pool));
}

}  // namespace penstock::runner::internal
