#include "penstock/tools/history/lineage.h"

#include <algorithm>
#include <deque>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/boards.h"
#include "penstock/runtime/runner/provenance/completer.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/history/content.h"

namespace penstock::history {
namespace {

using runner::RunInfo;
using runner::TaskRecord;

// Calls `visit` with the name and the URI of each artifact.
template <typename Visit>
void ForEachArtifact(const runner::Ports& ports, const Visit& visit) {
  for (const auto& [name, port] : ports.artifacts) {
    for (size_t i = 0; i < port.items.size(); ++i) {
      visit(port.is_list ? absl::StrCat(name, "[", i, "]") : name,
            port.items[i].uri);
    }
  }
}

struct KeptTask {
  // An importer is the only task that succeeds without a command.
  bool is_import() const { return record.command.empty(); }

  const RunInfo* run;
  TaskRecord record;
};

struct KeptOutput {
  const KeptTask* task = nullptr;
  std::string name;
};

// All that the store says about one URI. Each list has the oldest first.
struct History {
  // The first task that gave it and did not import it. That is the one that
  // made it, or one that reused it if the maker's run was deleted.
  KeptOutput made;
  std::vector<KeptOutput> imports;
  std::set<const RunInfo*> users;
};

class Tracer {
 public:
  explicit Tracer(runner::Store& store) : store_(store), completer_(store) {}

  absl::Status ReadStore() {
    PENSTOCK_ASSIGN_OR_RETURN(runs_, store_.ListRuns());
    std::ranges::reverse(runs_);
    for (const RunInfo& run : runs_) {
      const absl::Status status = store_.ForEachTask(
          run.id, [&](const TaskRecord& task) { Note(run, task); });
      // Another process may have deleted the run meanwhile.
      if (!absl::IsNotFound(status)) PENSTOCK_RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

  Lineage Find(const Content& content) && {
    std::set<std::string> seen;
    // What tasks made comes before what they only imported.
    for (const bool wants_made : {true, false}) {
      for (const std::string& uri : uris_) {
        const bool is_made = histories_[uri].made.task != nullptr;
        if (is_made != wants_made || !uri.starts_with('/')) continue;
        for (const std::string& path : content.FindIn(uri)) {
          if (seen.insert(path).second) AddMatch(path, uri);
        }
      }
    }
    // Tracing one maker's inputs appends the makers of those.
    for (size_t i = 0; i < traced_.size(); ++i) TraceInputs(i);
    return std::move(lineage_);
  }

 private:
  void Note(const RunInfo& run, const TaskRecord& record) {
    ForEachArtifact(record.inputs, [&](const auto&, const std::string& uri) {
      histories_[uri].users.insert(&run);
    });
    if (record.outputs.artifacts.empty()) return;
    const KeptTask& task = tasks_.emplace_back(KeptTask{&run, record});
    ForEachArtifact(record.outputs, [&](const std::string& name,
                                        const std::string& uri) {
      History& history = histories_[uri];
      if (history.made.task == nullptr && history.imports.empty())
        uris_.push_back(uri);
      history.users.insert(&run);
      if (task.is_import()) {
        history.imports.push_back({&task, name});
      } else if (history.made.task == nullptr || Supersedes(task, history)) {
        history.made = {&task, name};
      }
    });
  }

  // A run that started first, or was resumed, may reuse a later run's result.
  static bool Supersedes(const KeptTask& task, const History& history) {
    return task.run != history.made.task->run &&
           MakersRun(*history.made.task) == task.run->id;
  }

  static std::string MakersRun(const KeptTask& task) {
    std::string_view note = task.record.cache_note;
    const bool is_reused = task.record.state == runner::State::kCached &&
                           absl::ConsumePrefix(&note, runner::kMadeByRun);
    return is_reused ? std::string(note) : task.run->id;
  }

  void AddMatch(const std::string& path, const std::string& uri) {
    const History& history = histories_[uri];
    const KeptOutput& output =
        history.made.task != nullptr ? history.made : history.imports.front();
    Match match{.path = path, .source = SourceIn(output, uri, path)};
    std::set<const RunInfo*> users = history.users;
    users.insert(histories_[path].users.begin(), histories_[path].users.end());
    for (const RunInfo* run : users) {
      if (run->id != MakersRun(*output.task))
        match.reused_by.push_back(run->id);
    }
    lineage_.matches.push_back(std::move(match));
  }

  // Returns what made `uri` or a folder around it, or else what imported it
  // into `run`.
  std::optional<Source> SourceOf(const std::string& uri, const RunInfo* run) {
    for (size_t end = uri.size(); end != 0 && end != uri.npos;
         end = uri.rfind('/', end - 1)) {
      const auto found = histories_.find(uri.substr(0, end));
      if (found != histories_.end() && found->second.made.task != nullptr)
        return SourceIn(found->second.made, found->first, uri);
    }
    for (const KeptOutput& import : histories_[uri].imports) {
      if (import.task->run == run) return SourceIn(import, uri, uri);
    }
    return std::nullopt;
  }

  Source SourceIn(const KeptOutput& output, const std::string& uri,
                  const std::string& path) {
    const auto [entry, is_new] = numbers_.emplace(output.task, traced_.size());
    if (is_new) AddMaker(*output.task);
    return {entry->second, output.name,
            std::string(absl::StripPrefix(path.substr(uri.size()), "/"))};
  }

  void AddMaker(const KeptTask& task) {
    traced_.push_back(&task);
    Maker maker{.run = MakersRun(task),
                .path = task.record.path,
                .label = task.record.label,
                .is_import = task.is_import(),
                .parameters = task.record.inputs.parameters};
    std::erase_if(maker.parameters, [](const auto& parameter) {
      return parameter.first.starts_with(ir::kBoardItemPrefix) ||
             parameter.first.starts_with(ir::kBoardNumberedPrefix);
    });
    const auto run = std::ranges::find(runs_, maker.run, &RunInfo::id);
    if (run != runs_.end()) {
      completer_.AddInputs(*run);
      lineage_.runs.try_emplace(run->id, *run);
    }
    lineage_.makers.push_back(std::move(maker));
  }

  void TraceInputs(size_t maker) {
    const KeptTask& task = *traced_[maker];
    std::vector<TracedInput> inputs;
    ForEachArtifact(task.record.inputs,
                    [&](const std::string& name, const std::string& uri) {
                      inputs.push_back({name, uri, SourceOf(uri, task.run)});
                    });
    lineage_.makers[maker].inputs = std::move(inputs);
  }

  runner::Store& store_;
  runner::RunCompleter completer_;
  // The oldest comes first in these three.
  std::vector<RunInfo> runs_;
  std::deque<KeptTask> tasks_;
  std::vector<std::string> uris_;
  std::map<std::string, History> histories_;
  // The task of each of the lineage's makers, and the way back.
  std::vector<const KeptTask*> traced_;
  std::map<const KeptTask*, size_t> numbers_;
  Lineage lineage_;
};

}  // namespace

absl::StatusOr<Lineage> Trace(runner::Store& store, const std::string& file) {
  PENSTOCK_ASSIGN_OR_RETURN(const Content content, Content::Of(file));
  Tracer tracer(store);
  PENSTOCK_RETURN_IF_ERROR(tracer.ReadStore());
  Lineage lineage = std::move(tracer).Find(content);
  if (lineage.matches.empty()) {
    return absl::NotFoundError(
        absl::StrCat("no kept run made or imported the content of ", file));
  }
  lineage.file = file;
  return lineage;
}

}  // namespace penstock::history
