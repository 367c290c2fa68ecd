#include "penstock/compiler/plan/dump.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {
namespace {

std::string_view WordFor(Node::Kind kind) {
  switch (kind) {
    case Node::Kind::kRoot:
      return "pipeline";
    case Node::Kind::kTask:
      return "task";
    case Node::Kind::kImporter:
      return "importer";
    case Node::Kind::kGroup:
      return "group";
    case Node::Kind::kLoop:
      return "loop";
    case Node::Kind::kChoice:
      return "branches";
    case Node::Kind::kBranch:
      return "branch";
    case Node::Kind::kExitScope:
      return "exit scope";
    case Node::Kind::kGuarded:
      break;
  }
  return "guarded group";
}

std::string SettingName(const Setting& setting) {
  switch (setting.kind) {
    case Setting::Kind::kDisplayName:
      return "display name";
    case Setting::Kind::kIgnoreUpstreamFailure:
      return "ignore upstream failure";
    case Setting::Kind::kRetry:
      return "retry";
    case Setting::Kind::kCaching:
      return "caching";
    case Setting::Kind::kCacheKey:
      return "cache key";
    case Setting::Kind::kImage:
      return "image";
    case Setting::Kind::kEnv:
      return "env " + setting.name;
    case Setting::Kind::kResource:
      return setting.name;
    case Setting::Kind::kKubernetes:
      break;
  }
  return "kubernetes " + Json(setting.kubernetes->config).ToString();
}

class PlanPrinter {
 public:
  explicit PlanPrinter(const PipelinePlan& plan) : plan_(plan) {}

  std::string Print() && {
    // The tree can be thousands deep, so this keeps a stack of its own.
    std::vector<std::pair<StepId, size_t>> pending = {{kRootScope, 0}};
    while (!pending.empty()) {
      const auto [id, depth] = pending.back();
      pending.pop_back();
      const PlanStep& step = plan_.steps[id];
      depth_ = depth;
      Line(WordFor(step.kind), step.name.empty() ? "" : " ", step.name,
           step.node == nullptr ? " (added)" : "");
      ++depth_;
      PrintSettings(step);
      PrintValues(step);
      for (size_t i = step.children.size(); i-- > 0;) {
        pending.emplace_back(step.children[i], depth_);
      }
    }
    return std::move(text_);
  }

 private:
  void PrintSettings(const PlanStep& step) {
    for (const Setting* setting : step.settings) {
      std::string value;
      if (const auto input = step.setting_inputs.find(setting);
          input != step.setting_inputs.end()) {
        value = " = input " + input->second;
      } else if (setting->value->kind != Expr::Kind::kConstant) {
        value = " = a run-time value";
      } else if (setting->kubernetes == nullptr) {
        value = " = " + setting->value->constant.ToString();
      }
      Line("setting ", SettingName(*setting), value);
    }
    if (!step.caching) Line("is not cached");
    if (step.caches_only_locally) Line("is cached only locally");
    if (step.runs_after_failure) Line("runs after failure");
  }

  void PrintValues(const PlanStep& step) {
    if (!step.condition.empty()) Line("runs if ", step.condition);
    for (const auto& [key, binding] : step.inputs) {
      Line("input ", key, " = ", Show(binding),
           binding.is_for_setting ? " (only for a setting)" : "");
    }
    for (const ChannelId channel : step.own_channels) {
      Line("defines ", Show({.channel = channel}));
    }
    for (const ChannelId channel : step.passed) {
      Line("passes down ", plan_.ChannelName(channel));
    }
    for (const auto& [output, type] : step.settled_outputs) {
      Line("output ",
           step.component ? PortAt(*step.component, output).key : "artifact",
           ": ", type.ToString());
    }
    for (const Export& output : step.exports) {
      std::string sources;
      for (const ChannelId channel : output.channels) {
        absl::StrAppend(&sources, sources.empty() ? " = " : " or ",
                        plan_.ChannelName(channel));
      }
      Line("exports ", output.key, ": ", output.type.ToString(), sources);
    }
    for (const Dependency& dependency : step.dependencies) {
      Line("waits for ", plan_.steps[dependency.step].name);
    }
  }

  std::string Show(const Binding& binding) const {
    if (binding.is_status) return "the final status";
    if (!binding.channel) return binding.constant.ToString();
    std::string text = plan_.ChannelName(*binding.channel);
    for (const std::string& field : binding.fields) {
      absl::StrAppend(&text, "[", Json(field).ToString(), "]");
    }
    if (!binding.fields.empty()) return text;
    return text + ": " + plan_.channels[*binding.channel].type.ToString();
  }

  template <typename... Parts>
  void Line(const Parts&... parts) {
    text_.append(2 * depth_, ' ');
    absl::StrAppend(&text_, parts..., "\n");
  }

  const PipelinePlan& plan_;
  std::string text_;
  size_t depth_ = 0;
};

}  // namespace

std::string DumpPlan(const PipelinePlan& plan) {
  return plan.steps.empty() ? "" : PlanPrinter(plan).Print();
}

}  // namespace penstock::internal
