#include "penstock/runtime/runner/launching/placement.h"

#include <unistd.h>

#include <cerrno>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// NAME, if the command is /penstock/bin/NAME.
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

// The names of the tasks of which `describe` says each thing.
std::map<std::string, std::set<std::string>> GroupTasks(
    const Workflow& workflow,
    absl::FunctionRef<std::set<std::string>(const Component&)> describe) {
  std::map<std::string, std::set<std::string>> groups;
  for (const Component& dag : workflow.components) {
    for (const Task& task : dag.tasks) {
      for (const std::string& text : describe(*task.component)) {
        groups[text].insert(task.name);
      }
    }
  }
  return groups;
}

absl::Status CanRun(const Container& container, const PlacementRules& rules,
                    absl::FunctionRef<absl::Status()> find_engine) {
  PENSTOCK_ASSIGN_OR_RETURN(const Placement place, Place(container, rules));
  if (place.kind == Placement::Kind::kProgram &&
      access(place.program.c_str(), X_OK) != 0) {
    return absl::ErrnoToStatus(errno, place.program);
  }
  if (place.kind != Placement::Kind::kImage) return absl::OkStatus();
  const absl::Status engine = find_engine();
  if (engine.ok()) return engine;
  std::string_view other_way =
      "; or see the commands with --dry-run, and let them run straight on this "
      "machine with --on-host, or with on_host = True on the component's Bazel "
      "rule (ON_HOST in CMake)";
  if (rules.in_images) {
    other_way = "; or leave out --in-images";
  } else if (ProgramName(container)) {
    other_way = "; or name the local programs with --host-access";
  } else if (container.command.empty()) {
    other_way = "";
  }
  return Invalid("no container engine works (", engine.message(),
                 "); install Podman or Docker, or name one with --engine",
                 other_way);
}

}  // namespace

absl::StatusOr<Placement> Place(const Container& container,
                                const PlacementRules& rules) {
  if (container.volume_step) return Placement{Placement::Kind::kVolumeStep};
  if (const auto name = ProgramName(container)) {
    const auto found = rules.host_access.programs.find(*name);
    if (found != rules.host_access.programs.end() && !rules.in_images) {
      const std::string& path = found->second;
      // Without a slash it would be looked up in PATH.
      return Placement{Placement::Kind::kProgram,
                       path.starts_with('/') ? path : "./" + path};
    }
    if (container.image.text != ir::kUnboundImage) return Placement();
    if (rules.in_images) {
      return Invalid("the C++ component ", Quoted(*name),
                     " has no image; bind one with --image, or leave out "
                     "--in-images");
    }
    return Invalid("the C++ component ", Quoted(*name),
                   " has no local program and no image; run the pipeline's own "
                   "program, or give --host-access the file that its `compile "
                   "--write-host-access` writes");
  }
  const bool rule_allows =
      rules.host_access.on_host.contains(container.executor_label);
  if (!rules.on_host && (!rule_allows || rules.in_images)) return Placement();
  if (container.command.empty()) {
    return Invalid("there is no command to run on the host, only an image");
  }
  return Placement{Placement::Kind::kHost};
}

ir::HostAccess AccessInUse(const Workflow& workflow,
                           const PlacementRules& rules,
                           const std::string& working_directory) {
  ir::HostAccess access;
  for (const Component& component : workflow.components) {
    if (!component.container) continue;
    const Container& container = *component.container;
    const Placement place = Place(container, rules).value_or(Placement());
    if (place.kind == Placement::Kind::kProgram) {
      access.programs[*ProgramName(container)] =
          AbsolutePath(place.program, working_directory);
    } else if (place.kind == Placement::Kind::kHost) {
      access.on_host.insert(container.executor_label);
    }
  }
  return access;
}

void CheckPlacements(const Workflow& workflow, const PlacementRules& rules,
                     absl::FunctionRef<absl::Status()> find_engine,
                     Mistakes& mistakes) {
  const auto reasons = [&](const Component& leaf) -> std::set<std::string> {
    if (!leaf.container) return {};
    const absl::Status status = CanRun(*leaf.container, rules, find_engine);
    if (status.ok()) return {};
    return {std::string(status.message())};
  };
  for (const auto& [reason, tasks] : GroupTasks(workflow, reasons)) {
    mistakes.push_back(
        absl::StrCat("cannot run ", ListTasks(tasks), ": ", reason));
  }
}

std::vector<std::string> IgnoredSettings(const Workflow& workflow,
                                         const PlacementRules& rules) {
  const auto settings = [&](const Component& leaf) {
    return leaf.ignored_settings;
  };
  const auto limits = [&](const Component& leaf) {
    std::set<std::string> names;
    if (!leaf.container) return names;
    const absl::StatusOr<Placement> place = Place(*leaf.container, rules);
    if (place.ok() && place->kind != Placement::Kind::kImage) {
      if (leaf.container->cpu_limit) names.insert("a process's CPU limit");
      if (leaf.container->memory_limit)
        names.insert("a process's memory limit");
    }
    return names;
  };
  std::vector<std::string> lines;
  for (const std::string& setting : workflow.ignored_settings) {
    lines.push_back(absl::StrCat(setting, " has no effect locally"));
  }
  for (const auto& [setting, tasks] : GroupTasks(workflow, settings)) {
    lines.push_back(absl::StrCat(setting, " has no effect locally (",
                                 ListTasks(tasks), ")"));
  }
  for (const auto& [limit, tasks] : GroupTasks(workflow, limits)) {
    lines.push_back(absl::StrCat(limit, " is not enforced locally (",
                                 ListTasks(tasks), ")"));
  }
  return lines;
}

}  // namespace penstock::runner::internal
