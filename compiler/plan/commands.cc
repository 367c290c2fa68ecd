#include "penstock/compiler/plan/commands.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"

namespace penstock::internal {
namespace {

template <typename Test>
bool AnyWord(const std::vector<Word>& words, const Test& test) {
  return std::ranges::any_of(words, [&](const Word& word) {
    return test(word) || AnyWord(word.items, test) ||
           AnyWord(word.else_items, test);
  });
}

template <typename Test>
bool AnyWord(const Container& container, const Test& test) {
  return AnyWord(container.command, test) || AnyWord(container.args, test);
}

bool Mentions(const Container& container, std::string_view text) {
  return AnyWord(container, [&](const Word& word) {
    return absl::StrContains(word.text, text);
  });
}

}  // namespace

bool IsShell(std::string_view path) {
  const std::string_view program = path.substr(path.rfind('/') + 1);
  return program == "sh" || program == "bash";
}

bool StartsWithShell(const Container& container) {
  return !container.command.empty() && IsShell(container.command[0].text);
}

bool HasShell(const PipelinePlan& plan, const PlanStep& step) {
  const Container& container = step.component->implementation->container;
  if (container.command.empty() || step.is_claim_step()) return false;
  const bool is_shell_image =
      container.image == plan.graph.config.shell_image &&
      step.FindSetting(Setting::Kind::kImage) == nullptr;
  return is_shell_image || StartsWithShell(container) ||
         !container.file_outputs.empty() || IsPythonComponent(container);
}

bool IsPythonComponent(const Container& container) {
  return Mentions(container, "kfp.dsl.executor_main") &&
         Mentions(container, "--function_to_execute");
}

bool ReadsExecutorInput(const Container& container) {
  return Mentions(container, "{{$}}");
}

bool JoinsInputToOutput(const Container& container) {
  const auto reads = [](const Word& word) {
    return word.kind == Word::Kind::kInputValue ||
           absl::StrContains(word.text, "{{$.inputs.parameters");
  };
  const auto writes = [](const Word& word) {
    return word.kind == Word::Kind::kOutputPath ||
           word.kind == Word::Kind::kOutputUri ||
           absl::StrContains(word.text, "$.outputs");
  };
  return AnyWord(container, [&](const Word& word) {
    return word.kind == Word::Kind::kConcat
               ? AnyWord(word.items, reads) && AnyWord(word.items, writes)
               : reads(word) && writes(word);
  });
}

std::optional<RetryPolicy> RetryInPod(const PipelinePlan& plan,
                                      const PlanStep& step) {
  if (step.retry == nullptr) return std::nullopt;
  const RetryPolicy retry = RetryOf(*step.retry);
  const std::optional<RetryOn>& on = retry.backoff.on;
  // No cluster sees the failure of a task that may fail. Otherwise, whoever
  // says what to retry on has asked for a cluster that heeds it.
  const bool is_left_to_cluster =
      step.may_fail ? on == RetryOn::kError || on == RetryOn::kTransientError
                    : on || Supports(plan.kfp, KfpFeature::kRetryPolicy);
  if (retry.count == 0 || is_left_to_cluster) return std::nullopt;
  return retry;
}

}  // namespace penstock::internal
