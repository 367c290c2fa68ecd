// What tasks made to be looked at: curves, matrices, tables and pages.

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/live/run_folder.h"
#include "penstock/tools/report/curves.h"
#include "penstock/tools/report/sections.h"
#include "penstock/tools/report/viewers.h"

namespace penstock::report {
namespace {

// At most this many artifacts of one output are shown, over all iterations and
// the items of a list. Curves have a limit of their own.
constexpr size_t kMaxViewed = 20;
constexpr size_t kMaxUnfolded = 3;
constexpr size_t kMaxBytes = size_t{16} << 20;

struct Made {
  const Task* task;
  // It is null for what an unfinished task has written, of which only curves
  // are shown.
  const runner::Artifact* artifact;
  std::string path;
};

// Returns the artifacts that the step made, by the name of the output.
std::map<std::string, std::vector<Made>> OutputsOf(const Step& step) {
  std::map<std::string, std::vector<Made>> outputs;
  for (const Task* task : step.tasks) {
    if (task->state == runner::State::kPlanned) continue;
    for (const auto& [name, artifacts] : task->outputs.artifacts) {
      for (const runner::Artifact& artifact : artifacts.items) {
        outputs[name].push_back({task, &artifact, artifact.uri});
      }
    }
    for (const auto& [name, path] : UnfinishedOutputs(*task)) {
      outputs[name].push_back({task, nullptr, path});
    }
  }
  return outputs;
}

// Each round of a Repeat has steps of its own in the IR. This makes one step of
// all rounds of a task, so that their curves share a chart.
std::vector<Step> WithRoundsJoined(const std::vector<Step>& steps) {
  std::vector<Step> joined;
  std::map<std::string, size_t> places;
  for (const Step& step : steps) {
    const std::string& label = step.tasks.front()->label;
    if (!absl::StrContains(label, "round=")) {
      joined.push_back(step);
      continue;
    }
    const auto [entry, is_new] =
        places.emplace(label.substr(0, label.find('[')), joined.size());
    if (is_new)
      joined.push_back({.title = entry->first, .anchor = step.anchor});
    std::vector<const Task*>& tasks = joined[entry->second].tasks;
    tasks.insert(tasks.end(), step.tasks.begin(), step.tasks.end());
  }
  return joined;
}

struct Board {
  Html ToHtml() const {
    return cards.empty()
               ? notes
               : Html(R"(<div class="cards">{}</div>{})", cards, notes);
  }

  Html cards;
  Html notes;
};

class Results {
 public:
  explicit Results(const Page& page) : page_(page) {}

  void Add(const Step& step, const std::string& name,
           const std::vector<Made>& made) {
    if (is_full_) return;
    std::vector<const Made*> whole;
    std::vector<LogFolder> folders;
    for (const Made& one : made) {
      if (one.artifact != nullptr) whole.push_back(&one);
      // The curves of a task on a board are named for its items, as they are
      // there.
      const std::string items =
          tensorboard::internal::ItemsPath(one.task->inputs.parameters);
      folders.push_back({items.empty() ? one.task->label : items, one.path});
    }
    const size_t viewed = std::min(whole.size(), kMaxViewed);
    Board rest;
    for (size_t i = 0; i < viewed && !is_full_; ++i) {
      const bool is_open = i == 0 || whole.size() <= kMaxUnfolded;
      for (const View& view : ViewArtifact(page_, name, *whole[i]->artifact)) {
        Place(view, Html("{} · {}", page_.Link(*whole[i]->task), name),
              is_open ? open_ : rest);
      }
    }
    for (const View& view : ViewCurves(folders)) {
      // A step that merges logs would repeat the charts of those that made
      // them.
      if (!charts_.insert(view.title + view.content.str()).second) continue;
      Place(view,
            Html(R"(<a href="#{}">{}</a> · {})", step.anchor, step.title, name),
            open_);
    }
    const std::string part =
        viewed < whole.size()
            ? absl::StrCat(", the first ", viewed, " of ", whole.size())
            : "";
    if (const Html more = rest.ToHtml(); !more.empty()) {
      open_.notes.Add(
          "{}", Folded(absl::StrCat("More of ", step.title, " · ", name, part),
                       more));
    }
  }

  Html ToHtml() const {
    Html html = open_.ToHtml();
    if (is_full_) {
      html.Add("<p><small>The rest is left out for its size.</small>");
    }
    return html;
  }

 private:
  void Place(const View& view, const Html& origin, Board& board) {
    bytes_ += view.content.str().size();
    is_full_ = bytes_ > kMaxBytes;
    if (is_full_) return;
    if (view.is_note) {
      board.notes.Add(R"(<p class="note"><b>{}</b> {} <small>{}</small></p>)",
                      view.title, view.content, origin);
    } else {
      board.cards.Add(
          R"(<figure class="{}"><figcaption><b>{}</b> <small>{}</small></figcaption><div>{}</div></figure>)",
          view.is_wide ? "wide" : "", view.title, origin, view.content);
    }
  }

  const Page& page_;
  Board open_;
  std::set<std::string> charts_;
  size_t bytes_ = 0;
  bool is_full_ = false;
};

}  // namespace

Html ResultsSection(const Page& page) {
  Results results(page);
  for (const Step& step : WithRoundsJoined(page.steps())) {
    for (const auto& [name, made] : OutputsOf(step)) {
      results.Add(step, name, made);
    }
  }
  return results.ToHtml();
}

}  // namespace penstock::report
