// Each task's command, inputs, outputs and log.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/report/sections.h"
#include "re2/re2.h"

namespace penstock::report {
namespace {

constexpr size_t kLogBytes = size_t{32} << 10;
constexpr size_t kAllLogBytes = size_t{4} << 20;
constexpr size_t kMaxTextBytes = 2000;
// How many of a step's tasks that went wrong are shown open.
constexpr size_t kMaxOpenTasks = 3;

// What a terminal would leave of `text`, without its colours.
std::string AsShown(std::string text) {
  static constexpr LazyRE2 kTerminalCode = {R"(\x1b\[[0-9;?]*[A-Za-z])"};
  RE2::GlobalReplace(&text, *kTerminalCode, "");
  std::string shown;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    line = line.substr(0, line.find_last_not_of('\r') + 1);
    absl::StrAppend(&shown, line.substr(line.rfind('\r') + 1), "\n");
  }
  shown.erase(shown.find_last_not_of('\n') + 1);
  return shown;
}

// Returns the end of the log, and subtracts its length from `budget`.
Html ReadLog(const Page& page, const std::string& path, size_t& budget) {
  std::error_code error;
  const size_t size = std::filesystem::file_size(path, error);
  if (size == 0) return Html();
  // A pipe has no size, and opening one would wait for a writer.
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (error || !file) {
    return Html("<p><small>The log {} cannot be read.</small>",
                page.ShortUri(path));
  }
  std::string text(std::min({size, kLogBytes, budget}), '\0');
  budget -= text.size();
  file.seekg(static_cast<std::streamoff>(size - text.size()))
      .read(text.data(), std::ssize(text));
  text.resize(file.gcount());
  Html html;
  if (text.size() < size) {
    // Start on a whole line, unless that would lose most of the text.
    if (const size_t end = text.find('\n'); end < text.size() / 2) {
      text.erase(0, end + 1);
    }
    html.Add("<p><small>The first {} bytes of {} are left out.</small>",
             size - text.size(), page.ShortUri(path));
  }
  if (!text.empty())
    html.Add(R"(<pre class="log"><span>{}</span></pre>)", AsShown(text));
  return html;
}

// Tasks that went wrong have the first claim on the space for logs.
std::map<const Task*, Html> ReadLogs(const Page& page) {
  std::map<const Task*, Html> logs;
  size_t budget = kAllLogBytes;
  for (const bool wrong : {true, false}) {
    for (const Step& step : page.steps()) {
      for (const Task* task : step.listed) {
        if (WentWrong(task->state) == wrong && !task->log.empty()) {
          logs[task] = ReadLog(page, task->log, budget);
        }
      }
    }
  }
  return logs;
}

Html Entry(const Page& page, const Task& task, const Html& log, bool open) {
  Html html(R"(<details class="task"{}><summary>{} <b>{}</b> <small>)",
            open ? " open" : "", Badge(task.state), task.label);
  if (task.attempts > 0) html.Add("{}", Elapsed(task.duration));
  if (task.usage.cpu_time) html.Add(", CPU {}", Elapsed(*task.usage.cpu_time));
  if (task.usage.peak_memory_bytes)
    html.Add(", peak {}", cli::PeakMemoryText(task));
  if (task.attempts > 1) html.Add(", {} attempts", task.attempts);
  html.Add(R"( {}</small></summary><div id="{}"><table class="pairs">)",
           Clip(task.message, 120), page.Anchor(task));
  const auto add_row = [&](const char* name, const std::string& text) {
    if (text.empty()) return;
    html.Add("<tr><th>{}<td><code>{}</code>", name, Clip(text, kMaxTextBytes));
  };
  add_row("path", task.path);
  add_row("message", task.message);
  add_row("cache", task.cache_note);
  if (cli::CpuTimeText(task) == "-")
    add_row("usage", "its CPU time and memory were not measured");
  add_row("GPUs", absl::StrJoin(task.gpus, ", "));
  add_row("command", cli::ShellText(task.command));
  if (const Html rows = page.PortRows(task.inputs, nullptr); !rows.empty()) {
    html.Add(R"(<tr class="head"><th colspan="2">inputs{})", rows);
  }
  if (const Html rows = page.PortRows(task.outputs, &task); !rows.empty()) {
    html.Add(R"(<tr class="head"><th colspan="2">outputs{})", rows);
  }
  return html.Add("</table>{}</div></details>\n", log);
}

}  // namespace

Html TasksSection(const Page& page) {
  std::map<const Task*, Html> logs = ReadLogs(page);
  Html html;
  for (const Step& step : page.steps()) {
    const bool folds = step.tasks.size() > kMaxUnfoldedTasks;
    Html shown;
    Html folded;
    size_t opened = 0;
    for (const Task* task : step.listed) {
      const bool open = WentWrong(task->state) && opened++ < kMaxOpenTasks;
      (folds && !open ? folded : shown)
          .Add("{}", Entry(page, *task, logs[task], open));
    }
    html.Add(R"(<div class="step" id="{}">)", step.anchor);
    if (folds) {
      html.Add("<p><b>{}</b> {}</p>{}{}", step.title, Badges(step.tally), shown,
               Folded(ListedText(step), folded));
    } else {
      html.Add("{}", shown);
    }
    html.Add("</div>");
  }
  return html;
}

}  // namespace penstock::report
