// A run, arranged for the sections of its report, and the pieces of HTML that
// several of them use.

#ifndef PENSTOCK_TOOLS_REPORT_PAGE_H_
#define PENSTOCK_TOOLS_REPORT_PAGE_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"
#include "penstock/sdk/base/html.h"
#include "penstock/tools/report/report.h"

namespace penstock::report {

using Task = runner::TaskRecord;

// A step's tasks are listed up to this many, and as many more that went wrong.
inline constexpr size_t kMaxListedTasks = 1000;
// A step with more tasks than this is summarised, with its rows folded away.
inline constexpr size_t kMaxUnfoldedTasks = 8;

// Whether a task in this state failed, was canceled or was interrupted.
bool WentWrong(runner::State state);

// Returns a word such as "succeeded", which is also the CSS class that colours
// it.
std::string StateWord(runner::State state);

// How many tasks are in each state.
class Tally {
 public:
  void Add(const Task& task) {
    ++counts_[task.state];
    if (task.failure_is_allowed) ++allowed_failures_;
  }
  // Returns the count of each state, starting with the state that most needs
  // attention.
  std::vector<std::pair<runner::State, size_t>> Counts() const;
  // Returns one count in words, such as "2 failed (1 allowed)".
  std::string Text(runner::State state) const;
  // Returns the counts in words, such as "2 failed, 998 succeeded".
  std::string Text() const;

 private:
  std::map<runner::State, size_t> counts_;
  size_t allowed_failures_ = 0;
};

// A task of the IR, with its instances in all iterations.
struct Step {
  // The path of the step's tasks without loop indices, as StepKey() gives it.
  std::string key;
  std::string title;
  // The id of the step's HTML element under "Tasks".
  std::string anchor;
  std::vector<const Task*> tasks;
  // The tasks that have an entry of their own on the page.
  std::vector<const Task*> listed;
  Tally tally;
};

std::string StepKey(std::string path);

// What all sections of a report share. It refers to its RunData, which must
// outlive it.
class Page {
 public:
  explicit Page(const RunData& data);

  const RunData& data() const { return data_; }
  // Returns the steps in the order in which they began.
  const std::vector<Step>& steps() const { return steps_; }
  // Returns the step that a box of the drawing stands for, or null if the box
  // has no record of its own.
  const Step* StepOfBox(size_t box) const;
  // Returns the task that made the artifact, or null if it came from outside
  // the run.
  const Task* Producer(const std::string& uri) const;

  std::string Anchor(const Task& task) const;
  // Returns the task's title, as a link if the task is listed.
  Html Link(const Task& task) const;
  // Shortens a path inside the run's folder to one relative to that folder.
  std::string_view ShortUri(std::string_view uri) const;
  // Rows of a table, in which each artifact names its producer unless that is
  // `owner`.
  Html PortRows(const runner::Ports& ports, const Task* owner) const;

 private:
  size_t IndexOf(const Task& task) const { return &task - data_.tasks.data(); }

  const RunData& data_;
  std::vector<Step> steps_;
  std::vector<std::string> box_keys_;
  std::map<std::string, size_t> step_by_key_;
  std::vector<size_t> step_of_task_;
  std::vector<bool> is_listed_;
  std::map<std::string_view, const Task*> producers_;
};

// A string as it is and anything else as JSON, cut if it is long.
Html Value(const nlohmann::json& value);
Html Badge(runner::State state);
// "3 succeeded" and the like, as badges.
Html Badges(const Tally& tally);
// Returns a short form of the duration, such as "12 ms" or "3m07s".
std::string Elapsed(absl::Duration duration);
// Hides `content` behind a line that opens it.
Html Folded(std::string_view summary, const Html& content);
// Says how many tasks `step.listed` shows, such as "1000 of 5000 tasks".
std::string ListedText(const Step& step);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_PAGE_H_
