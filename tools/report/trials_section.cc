// A table for each loop that gave numbers. A row is one iteration, with the
// inputs that set it apart and the scores of all its tasks.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/boards.h"
#include "penstock/tools/history/fields.h"
#include "penstock/tools/report/scores.h"
#include "penstock/tools/report/sections.h"

namespace penstock::report {
namespace {

// A table has at most this many columns of inputs, and as many of scores.
constexpr size_t kMaxTrialColumns = 30;
constexpr size_t kMaxTrialCellBytes = 60;

// Orders "loop[9]" before "loop[10]", also in nested loops.
struct ByIndices {
  bool operator()(const std::string& a, const std::string& b) const {
    const auto [left, right] = std::ranges::mismatch(a, b);
    const auto left_digits = std::find(left, a.end(), ']') - left;
    const auto right_digits = std::find(right, b.end(), ']') - right;
    return left_digits != right_digits ? left_digits < right_digits : a < b;
  }
};

struct TrialColumn {
  std::string step;
  std::string name;
  // The value in each row that has one.
  std::map<size_t, nlohmann::json> values;
};

bool Varies(const TrialColumn& column) {
  return std::ranges::any_of(column.values, [&](const auto& cell) {
    return cell.second != column.values.begin()->second;
  });
}

// Whether `column` says nothing that `other` does not.
bool Repeats(const TrialColumn& column, const TrialColumn& other) {
  return std::ranges::all_of(column.values, [&](const auto& cell) {
    const auto found = other.values.find(cell.first);
    return found != other.values.end() && found->second == cell.second;
  });
}

// Columns in the order in which they first got a value.
class TrialColumns {
 public:
  void Add(size_t row, const Task& task, const history::Fields& fields) {
    for (const auto& [name, value] : fields) {
      const auto [entry, is_new] =
          numbers_.try_emplace({task.name, name}, columns_.size());
      if (is_new) columns_.push_back({task.name, name});
      columns_[entry->second].values[row] = value;
    }
  }

  const std::vector<TrialColumn>& all() const { return columns_; }

 private:
  std::vector<TrialColumn> columns_;
  std::map<std::pair<std::string, std::string>, size_t> numbers_;
};

class TrialTable {
 public:
  explicit TrialTable(const Page& page) : page_(page) {}

  // `tasks` are those of one iteration, in the order in which they began.
  void AddRow(const std::vector<const Task*>& tasks) {
    const Task* shown = tasks.front();
    for (const Task* task : tasks) {
      if (Weight(*task) > Weight(*shown)) shown = task;
    }
    ++iterations_;
    has_failure_ |= WentWrong(shown->state);
    const size_t limit = (WentWrong(shown->state) ? 2 : 1) * kMaxListedTasks;
    if (rows_.size() >= limit) return;
    for (const Task* task : tasks) {
      inputs_.Add(rows_.size(), *task, ConfigOf(*task));
      scores_.Add(rows_.size(), *task, ScoresOf(*task));
    }
    rows_.push_back(shown);
  }

  Html ToHtml() const {
    std::vector<const TrialColumn*> config = Config();
    std::vector<const TrialColumn*> scores;
    for (const TrialColumn& column : scores_.all()) scores.push_back(&column);
    if (scores.empty() && (config.empty() || !has_failure_)) return Html();
    const size_t columns = config.size() + scores.size();
    config.resize(std::min(config.size(), kMaxTrialColumns));
    scores.resize(std::min(scores.size(), kMaxTrialColumns));

    Html html(
        R"(<div class="scroll"><table class="trials"><thead class="head"><tr><th>task<th>state)");
    for (const TrialColumn* column : config) {
      html.Add("<th>{}", Heading(*column, config));
    }
    for (const TrialColumn* column : scores) {
      html.Add(R"(<th class="score">{})", Heading(*column, scores));
    }
    html.Add("<tbody>");
    for (size_t row = 0; row < rows_.size(); ++row) {
      html.Add("<tr><th>{}<td>{}", page_.Link(*rows_[row]),
               Badge(rows_[row]->state));
      for (const TrialColumn* column : config) {
        html.Add("<td>{}", Cell(*column, row, history::ValueText));
      }
      for (const TrialColumn* column : scores) {
        html.Add(R"(<td class="score">{})",
                 Cell(*column, row, history::ScoreText));
      }
    }
    html.Add("</table></div>");
    if (rows_.size() < iterations_ || config.size() + scores.size() < columns) {
      html.Add(
          "<p><small>The table has {} of {} trials and {} of {} "
          "columns.</small></p>",
          rows_.size(), iterations_, config.size() + scores.size(), columns);
    }
    return html;
  }

 private:
  // A row stands for the first of its tasks that has the greatest weight.
  static int Weight(const Task& task) {
    if (WentWrong(task.state)) return 4;
    if (task.state == runner::State::kRunning ||
        task.state == runner::State::kRetrying) {
      return 3;
    }
    if (task.state == runner::State::kSkipped || task.is_added) return 0;
    return ScoresOf(task).empty() ? 1 : 2;
  }

  history::Fields ConfigOf(const Task& task) const {
    history::Fields fields;
    if (task.is_added) return fields;
    const std::string& folder = page_.data().run.folder;
    for (const auto& [name, value] : task.inputs.parameters) {
      const bool is_for_board = name.starts_with(ir::kBoardItemPrefix) ||
                                name.starts_with(ir::kBoardNumberedPrefix);
      // A place in the run's folder, such as a checkpoint, is no setting.
      const bool is_place =
          !folder.empty() && value.is_string() &&
          absl::StartsWith(value.get_ref<const std::string&>(), folder);
      if (!is_for_board && !is_place) history::AddFields(name, value, fields);
    }
    return fields;
  }

  // Returns the inputs that differ between the rows, except those with which a
  // later task gets an input or a score of an earlier one.
  std::vector<const TrialColumn*> Config() const {
    std::vector<const TrialColumn*> config;
    for (const TrialColumn& column : inputs_.all()) {
      const auto is_origin = [&](const TrialColumn& other) {
        return other.step != column.step && Repeats(column, other);
      };
      const auto is_earlier_origin = [&](const TrialColumn* other) {
        return other->name == column.name && is_origin(*other);
      };
      const bool is_first_step = column.step == inputs_.all().front().step;
      const bool is_set_apart =
          Varies(column) || (is_first_step && IsLackingSomewhere(column));
      if (is_set_apart && std::ranges::none_of(config, is_earlier_origin) &&
          (is_first_step || std::ranges::none_of(scores_.all(), is_origin))) {
        config.push_back(&column);
      }
    }
    return config;
  }

  // Whether the column's task got other inputs in a row that lacks this one.
  bool IsLackingSomewhere(const TrialColumn& column) const {
    return std::ranges::any_of(inputs_.all(), [&](const TrialColumn& other) {
      return other.step == column.step &&
             other.values.size() > column.values.size();
    });
  }

  static std::string Heading(const TrialColumn& column,
                             const std::vector<const TrialColumn*>& among) {
    const bool is_shared =
        std::ranges::count(among, column.name, &TrialColumn::name) > 1;
    return is_shared ? absl::StrCat(column.step, ".", column.name)
                     : column.name;
  }

  static std::string Cell(const TrialColumn& column, size_t row,
                          std::string (*text)(const nlohmann::json&)) {
    const auto found = column.values.find(row);
    return found == column.values.end()
               ? ""
               : Clip(text(found->second), kMaxTrialCellBytes);
  }

  const Page& page_;
  // The task that stands for each row.
  std::vector<const Task*> rows_;
  size_t iterations_ = 0;
  bool has_failure_ = false;
  TrialColumns inputs_;
  TrialColumns scores_;
};

}  // namespace

Html TrialsSection(const Page& page) {
  // The tasks of each iteration of each loop, by the start of their paths.
  std::map<std::string,
           std::map<std::string, std::vector<const Task*>, ByIndices>>
      loops;
  for (const Task& task : page.data().tasks) {
    const size_t end = task.path.rfind(']');
    if (end == std::string::npos) continue;
    const std::string iteration = task.path.substr(0, end + 1);
    loops[StepKey(iteration)][iteration].push_back(&task);
  }
  Html html;
  for (const auto& [key, iterations] : loops) {
    TrialTable table(page);
    for (const auto& [path, tasks] : iterations) table.AddRow(tasks);
    html.Add("{}", table.ToHtml());
  }
  return html;
}

}  // namespace penstock::report
