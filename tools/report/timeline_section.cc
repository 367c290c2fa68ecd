// When each task ran. All iterations of a long loop's task share one row.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "penstock/tools/report/sections.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxTimelineLanes = 8;
// In percent of the run. A bar that is narrower joins the one before it, so the
// size of a row does not grow with its loop.
constexpr double kNarrow = 0.3;

struct Span {
  absl::Time start = absl::InfiniteFuture();
  absl::Time end = absl::InfinitePast();

  void Cover(absl::Time from, absl::Time to) {
    start = std::min(start, from);
    end = std::max(end, to);
  }
  double Percent(absl::Time time) const {
    return 100 * absl::FDivDuration(
                     time - start, std::max(end - start, absl::Nanoseconds(1)));
  }
};

struct Bar {
  const Task* first;
  size_t count;
  double left;
  double right;
};

bool HasBegun(const Task& task) { return task.start_time != absl::UnixEpoch(); }

bool HasNoEnd(const Task& task) {
  return task.state == runner::State::kRunning ||
         task.state == runner::State::kInterrupted;
}

std::vector<std::vector<Bar>> Pack(std::vector<const Task*> tasks,
                                   const Span& whole) {
  std::ranges::stable_sort(tasks, {}, &Task::start_time);
  std::vector<std::vector<Bar>> lanes;
  for (const Task* task : tasks) {
    const Bar bar{task, 1, whole.Percent(task->start_time),
                  HasNoEnd(*task)
                      ? 100
                      : whole.Percent(task->start_time + task->duration)};
    const auto lane = std::ranges::min_element(
        lanes, {}, [](const auto& bars) { return bars.back().right; });
    if (lane == lanes.end() ||
        (lane->back().right > bar.left && lanes.size() < kMaxTimelineLanes)) {
      lanes.push_back({bar});
    } else if (Bar& last = lane->back(); last.first->state == task->state &&
                                         bar.right - last.right < kNarrow) {
      last.right = std::max(last.right, bar.right);
      ++last.count;
    } else {
      lane->push_back(bar);
    }
  }
  return lanes;
}

Html Row(const Html& title, const std::vector<const Task*>& tasks,
         const Span& whole) {
  Html track;
  for (const std::vector<Bar>& lane : Pack(tasks, whole)) {
    track.Add(R"(<div class="lane">)");
    for (const Bar& bar : lane) {
      track.Add(R"(<i class="{}" style="left:{}%;width:{}%" title="{}{}"></i>)",
                StateWord(bar.first->state), absl::StrFormat("%.2f", bar.left),
                absl::StrFormat("%.2f", bar.right - bar.left), bar.first->label,
                bar.count > 1 ? absl::StrCat(" and ", bar.count - 1, " more")
                              : ": " + StateWord(bar.first->state));
    }
    track.Add("</div>");
  }
  Span own;
  for (const Task* task : tasks) {
    own.Cover(task->start_time, task->start_time + task->duration);
  }
  const bool open = std::ranges::any_of(
      tasks, [](const Task* task) { return HasNoEnd(*task); });
  return Html(R"(<span>{}</span><div class="track">{}</div><small>{}</small>)",
              title, track, open ? "no end" : Elapsed(own.end - own.start));
}

}  // namespace

Html TimelineSection(const Page& page) {
  Span whole;
  for (const Task& task : page.data().tasks) {
    if (HasBegun(task)) {
      whole.Cover(task.start_time, task.start_time + task.duration);
    }
  }
  Html rows;
  for (const Step& step : page.steps()) {
    std::vector<const Task*> begun = step.tasks;
    std::erase_if(begun, [](const Task* task) { return !HasBegun(*task); });
    if (begun.size() > kMaxUnfoldedTasks) {
      const Html title(R"(<a href="#{}">{}</a> <small>× {}</small>)",
                       step.anchor, step.title, begun.size());
      rows.Add("{}", Row(title, begun, whole));
      continue;
    }
    for (const Task* task : begun) {
      rows.Add("{}", Row(page.Link(*task), {task}, whole));
    }
  }
  if (rows.empty()) return rows;
  const absl::Duration length = whole.end - whole.start;
  return Html(
      R"(<div class="timeline">{}<span></span><div class="axis"><small>0</small><small>{}</small><small>{}</small></div></div>)",
      rows, Elapsed(length / 2), Elapsed(length));
}

}  // namespace penstock::report
