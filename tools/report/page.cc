#include "penstock/tools/report/page.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "penstock/tools/cli/terminal/display.h"
#include "re2/re2.h"

namespace penstock::report {
namespace {

using runner::State;

constexpr size_t kMaxValueBytes = 2000;
constexpr size_t kMaxListItems = 10;
constexpr LazyRE2 kIndex = {R"((\[\d+\]))"};

}  // namespace

bool WentWrong(State state) {
  return state == State::kFailed || state == State::kCanceled ||
         state == State::kInterrupted || state == State::kDamaged;
}

std::string StateWord(State state) {
  return absl::AsciiStrToLower(runner::StateName(state));
}

std::vector<std::pair<State, size_t>> Tally::Counts() const {
  std::vector<std::pair<State, size_t>> counts;
  for (const State state :
       {State::kFailed, State::kDamaged, State::kInterrupted, State::kCanceled,
        State::kRetrying, State::kRunning, State::kSucceeded, State::kCached,
        State::kPlanned, State::kSkipped}) {
    if (counts_.contains(state)) counts.emplace_back(state, counts_.at(state));
  }
  return counts;
}

std::string Tally::Text(State state) const {
  std::string text = absl::StrCat(counts_.at(state), " ", StateWord(state));
  if (state == State::kFailed && allowed_failures_ > 0) {
    absl::StrAppend(&text, " (", allowed_failures_, " allowed)");
  }
  return text;
}

std::string Tally::Text() const {
  std::string text;
  for (const auto& [state, count] : Counts()) {
    absl::StrAppend(&text, text.empty() ? "" : ", ", Text(state));
  }
  return text;
}

std::string StepKey(std::string path) {
  RE2::GlobalReplace(&path, *kIndex, "");
  return path;
}

Page::Page(const RunData& data) : data_(data), is_listed_(data.tasks.size()) {
  for (const Task& task : data.tasks) {
    const auto [entry, is_new] =
        step_by_key_.try_emplace(StepKey(task.path), steps_.size());
    if (is_new) {
      steps_.push_back({.key = entry->first,
                        .title = task.name,
                        .anchor = absl::StrCat("s", entry->second)});
    }
    step_of_task_.push_back(entry->second);
    Step& step = steps_[entry->second];
    step.tasks.push_back(&task);
    step.tally.Add(task);
    if (step.listed.size() <
        (WentWrong(task.state) ? 2 * kMaxListedTasks : kMaxListedTasks)) {
      step.listed.push_back(&task);
      is_listed_[IndexOf(task)] = true;
    }
    for (const auto& [name, artifacts] : task.outputs.artifacts) {
      for (const runner::Artifact& artifact : artifacts.items) {
        producers_.try_emplace(artifact.uri, &task);
      }
    }
  }
  for (const graph::Box& box : data.drawing) {
    box_keys_.push_back(box.parent < 0 ? ""
                        : box.parent == 0
                            ? StepKey(box.name)
                            : box_keys_[box.parent] + "/" + StepKey(box.name));
    const auto step = step_by_key_.find(box_keys_.back());
    if (step != step_by_key_.end() && !box.label.empty()) {
      steps_[step->second].title = box.label.front();
    }
  }
}

const Step* Page::StepOfBox(size_t box) const {
  const auto step = step_by_key_.find(box_keys_[box]);
  return step == step_by_key_.end() ? nullptr : &steps_[step->second];
}

const Task* Page::Producer(const std::string& uri) const {
  const auto found = producers_.find(uri);
  return found == producers_.end() ? nullptr : found->second;
}

std::string Page::Anchor(const Task& task) const {
  return absl::StrCat("t", IndexOf(task));
}

Html Page::Link(const Task& task) const {
  if (!is_listed_[IndexOf(task)]) return Html("{}", task.label);
  return Html(R"(<a href="#{}">{}</a>)", Anchor(task), task.label);
}

std::string_view Page::ShortUri(std::string_view uri) const {
  const std::string& folder = data_.run.folder;
  return folder.empty() ? uri : absl::StripPrefix(uri, folder + "/");
}

Html Page::PortRows(const runner::Ports& ports, const Task* owner) const {
  Html rows;
  for (const auto& [name, value] : ports.parameters) {
    rows.Add("<tr><th>{}<td>{}", name, Value(value));
  }
  for (const auto& [name, artifacts] : ports.artifacts) {
    rows.Add("<tr><th>{}<td>", name);
    const size_t shown = std::min(artifacts.items.size(), kMaxListItems);
    for (size_t i = 0; i < shown; ++i) {
      const std::string& uri = artifacts.items[i].uri;
      rows.Add("<div><code>{}</code>", ShortUri(uri));
      if (const Task* from = Producer(uri); from != nullptr && from != owner) {
        rows.Add(" <small>from {}</small>", Link(*from));
      }
      rows.Add("</div>");
    }
    if (shown < artifacts.items.size()) {
      rows.Add("<small>and {} more</small>", artifacts.items.size() - shown);
    }
  }
  return rows;
}

Html Value(const nlohmann::json& value) {
  const std::string text =
      value.is_string() ? value.get<std::string>()
                        : value.dump(-1, ' ', false,
                                     nlohmann::json::error_handler_t::replace);
  if (text.empty()) return Html("<small>empty</small>");
  return Html("<code>{}</code>", Clip(text, kMaxValueBytes));
}

Html Badge(State state) {
  return Html(R"(<span class="badge {}">{}</span>)", StateWord(state),
              StateWord(state));
}

Html Badges(const Tally& tally) {
  Html badges;
  for (const auto& [state, count] : tally.Counts()) {
    badges.Add(R"(<span class="badge {}">{}</span> )", StateWord(state),
               tally.Text(state));
  }
  return badges;
}

std::string Elapsed(absl::Duration duration) {
  if (duration >= absl::Seconds(1)) return cli::DurationText(duration);
  return absl::StrFormat("%.3g ms", absl::ToDoubleMilliseconds(absl::Trunc(
                                        duration, absl::Microseconds(10))));
}

Html Folded(std::string_view summary, const Html& content) {
  return Html(R"(<details class="fold"><summary>{}</summary>{}</details>)",
              summary, content);
}

std::string ListedText(const Step& step) {
  return step.listed.size() == step.tasks.size()
             ? absl::StrCat("all ", step.tasks.size(), " tasks")
             : absl::StrCat(step.listed.size(), " of ", step.tasks.size(),
                            " tasks");
}

}  // namespace penstock::report
