#include "penstock/runtime/runner/caching/stored_cache.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/runner/caching/digests.h"
#include "penstock/runtime/runner/caching/fingerprint.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::Digest;

constexpr char kNoResult[] = "it has no earlier result";

// One row of the table `results`.
struct Result {
  // The run that holds the row, and the one that did the work.
  int64_t holder = 0;
  std::string maker;
  TaskRecord record;
  std::string path;
  // Its `files` are the outputs.
  Fingerprint fingerprint;
  // Inputs whose paths are in the outputs, so that a copy will not do.
  std::vector<std::string> named_inputs;
};

// Why a task must run.
struct Miss {
  std::string reason;
};
using Lookup = std::variant<Result, Miss>;

Result ReadResult(const SqlRow& row) {
  const Json value = Unpack(row.Bytes(2));
  return {.holder = row.Integer(0),
          .maker = value.at("run"),
          .record = TaskFromJson(value.at("record")),
          .path = std::string(row.Bytes(1)),
          .fingerprint = {value.at("parts"), value.at("files")},
          .named_inputs = value.at("named_inputs")};
}

std::string Key(const Fingerprint& fingerprint) {
  return Digest(Pack(fingerprint.parts));
}

// Whether `pattern` is some of the names in `path`, with or without an index.
bool Names(const std::string& pattern, const std::string& path) {
  const std::string whole = absl::StrCat("/", path, "/");
  return absl::StrContains(whole, absl::StrCat("/", pattern, "/")) ||
         absl::StrContains(whole, absl::StrCat("/", pattern, "["));
}

class StoredCache final : public Cache {
 public:
  StoredCache(Database* database, const RunContext& run, int64_t number,
              Launcher& launcher, CacheOptions options)
      : database_(database),
        run_(run),
        number_(number),
        launcher_(launcher),
        options_(std::move(options)),
        digests_({database, run.dry_run, options_.give_up}) {}

  bool Reuse(const ReadyTask& task, Launch& launch,
             Fingerprint& fingerprint) override {
    TaskRecord& record = launch.record;
    absl::StatusOr<Lookup> lookup = Find(task, launch, fingerprint);
    // A task can still run when the cache cannot answer.
    if (!lookup.ok()) lookup = Miss{std::string(lookup.status().message())};
    Result* const result = std::get_if<Result>(&*lookup);
    if (result == nullptr) {
      record.cache_note = std::get<Miss>(*lookup).reason;
      if (run_.dry_run) {
        for (const auto& [name, artifacts] : PlannedOutputs(launch).artifacts)
          unmade_.insert(artifacts.items.front().uri);
      }
      return false;
    }
    record.command = std::move(result->record.command);
    record.outputs = std::move(result->record.outputs);
    record.log = result->record.log;
    if (result->maker == run_.id) {
      record.cache_note = "it finished before the run was resumed";
      record.attempts = result->record.attempts;
      record.start_time = result->record.start_time;
      record.duration = result->record.duration;
    } else {
      record.cache_note = "made by run " + result->maker;
    }
    return true;
  }

  absl::Status Keep(const Launch& launch,
                    const Fingerprint& fingerprint) override {
    const TaskRecord& record = launch.record;
    // Many programs exit with status 0 after a failed write.
    if (struct statvfs disk = {}; (!record.outputs.artifacts.empty() ||
                                   !record.outputs.parameters.empty()) &&
                                  statvfs(run_.folder.c_str(), &disk) == 0 &&
                                  disk.f_blocks > 0 && disk.f_bavail == 0) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the disk of ", run_.folder,
                       " is full, so its outputs may be cut short"));
    }
    // A result of inputs that changed under the task belongs to no key.
    if (fingerprint.parts.empty() || ChangedFile(fingerprint))
      return absl::OkStatus();

    Json value;
    Json& files = value["files"] = Json::object();
    for (const auto& [name, artifacts] : record.outputs.artifacts) {
      for (const Artifact& artifact : artifacts.items) {
        if (IsRemote(artifact.uri)) continue;
        const absl::StatusOr<std::string> digest = digests_.Of(artifact.uri);
        if (!digest.ok())
          return absl::OkStatus();  // It could never be checked.
        files[artifact.uri] = *digest;
      }
    }
    value["run"] = run_.id;
    value["parts"] = fingerprint.parts;
    value["record"] = ToJson(record);
    value["record"]["inputs"] = ToJson(Ports());
    const std::string outputs = Pack(value["record"]["outputs"]);
    Json& named = value["named_inputs"] = Json::array();
    for (const auto& [path, digest] : fingerprint.files) {
      if (absl::StrContains(outputs, path)) named.push_back(path);
    }
    return database_->Execute(
        "REPLACE INTO results VALUES (?, ?, ?, ?)",
        {number_, record.path, Key(fingerprint), Database::Blob{Pack(value)}});
  }

 private:
  // Fails if a file or the store cannot be read.
  absl::StatusOr<Lookup> Find(const ReadyTask& task, const Launch& launch,
                              Fingerprint& fingerprint) {
    if (database_ == nullptr) return Miss{Barred(task).value_or(kNoResult)};
    if (const std::optional<std::string> name = UnmadeInput(task);
        name && task.task->cache_key.empty()) {
      return Miss{Barred(task).value_or(absl::StrCat(
          "input ", Quoted(*name), " comes from a task that would run"))};
    }
    PENSTOCK_ASSIGN_OR_RETURN(const std::string program,
                              launcher_.ProgramDigest(launch));
    PENSTOCK_ASSIGN_OR_RETURN(fingerprint,
                              TakeFingerprint(task, run_, program, digests_));
    const std::string key = Key(fingerprint);

    std::string reason;
    std::optional<Result> usable;
    const auto consider = [&](const SqlRow& row) {
      if (usable) return;
      Result result = ReadResult(row);
      std::string flaw = Flaw(result, fingerprint);
      if (flaw.empty()) {
        usable = std::move(result);
      } else if (reason.empty()) {
        reason = std::move(flaw);
      }
    };
    // An exit task must clean up after this start of the run too.
    if (run_.is_resumed() && !task.in_exit_task && !IsForced(task)) {
      PENSTOCK_RETURN_IF_ERROR(database_->Query(
          "SELECT run, path, result FROM results WHERE path = ? AND run = ?",
          {task.path, number_}, consider));
      if (usable) return *std::move(usable);
    }
    if (const std::optional<std::string> bar = Barred(task))
      return Miss{reason.empty() ? *bar : reason};

    // Equal tasks of one run never share a result, since that would depend on
    // timing. Across runs, each prefers the result of its own place.
    PENSTOCK_RETURN_IF_ERROR(
        database_->Query("SELECT run, path, result FROM results WHERE path = ? "
                         "AND +key = ? AND run <> ? ORDER BY run DESC LIMIT 8",
                         {task.path, key, number_}, consider));
    if (!usable) {
      PENSTOCK_RETURN_IF_ERROR(
          database_->Query("SELECT run, path, result FROM results WHERE key = "
                           "? AND run < ? ORDER BY run DESC LIMIT 8",
                           {key, number_}, consider));
    }
    if (usable) {
      PENSTOCK_ASSIGN_OR_RETURN(const bool kept, Adopt(*usable, task.path));
      if (!kept) return Miss{"its earlier result was deleted"};
      return *std::move(usable);
    }
    if (reason.empty()) {
      PENSTOCK_RETURN_IF_ERROR(database_->Query(
          "SELECT run, path, result FROM results WHERE path = ? ORDER BY run "
          "DESC LIMIT 1",
          {task.path}, [&](const SqlRow& row) {
            reason = DescribeChange(ReadResult(row).fingerprint, fingerprint);
          }));
    }
    return Miss{reason.empty() ? kNoResult : reason};
  }

  bool IsForced(const ReadyTask& task) const {
    return std::ranges::any_of(options_.force, [&](const std::string& pattern) {
      return Names(pattern, task.path);
    });
  }

  // Why the task may not take another run's result, if it may not.
  std::optional<std::string> Barred(const ReadyTask& task) const {
    if (IsForced(task)) return "it is forced";
    if (!options_.use_cache) return "the cache is off for this run";
    if (!task.task->cacheable) return "caching is off for this task";
    return std::nullopt;
  }

  // In a dry run: an input that only running could give.
  std::optional<std::string> UnmadeInput(const ReadyTask& task) const {
    if (!task.inputs.unknown.empty()) return *task.inputs.unknown.begin();
    for (const auto& [name, artifacts] : task.inputs.ports.artifacts) {
      for (const Artifact& artifact : artifacts.items) {
        if (unmade_.contains(artifact.uri)) return name;
      }
    }
    return std::nullopt;
  }

  std::optional<std::string> ChangedFile(const Fingerprint& fingerprint) {
    for (const auto& [path, digest] : fingerprint.files) {
      if (digests_.Of(path).value_or("") != digest) return path;
    }
    return std::nullopt;
  }

  // Why `result` cannot stand in for a task. Empty if it can.
  std::string Flaw(const Result& result, const Fingerprint& wanted) {
    if (result.fingerprint.parts != wanted.parts)
      return DescribeChange(result.fingerprint, wanted);
    for (const std::string& path : result.named_inputs) {
      if (!wanted.files.contains(path))
        return absl::StrCat("its earlier outputs name ", path,
                            ", which is no longer an input");
    }
    const std::optional<std::string> path = ChangedFile(result.fingerprint);
    return path ? absl::StrCat("its earlier output ", *path,
                               " was changed or deleted")
                : "";
  }

  // Gives this run a copy of the row, which keeps its files from being swept.
  // Returns whether the row was still there.
  absl::StatusOr<bool> Adopt(const Result& result, const std::string& path) {
    if (run_.dry_run) return true;
    bool copied = false;
    PENSTOCK_RETURN_IF_ERROR(
        database_->Query("REPLACE INTO results SELECT ?, ?, key, result FROM "
                         "results WHERE path = ? AND run = ? RETURNING 1",
                         {number_, path, result.path, result.holder},
                         [&](const SqlRow&) { copied = true; }));
    return copied;
  }

  Database* const database_;
  const RunContext& run_;
  const int64_t number_;
  Launcher& launcher_;
  const CacheOptions options_;
  Digests digests_;
  // In a dry run: the output artifacts of tasks that would run.
  std::set<std::string> unmade_;
};

}  // namespace

void CheckForced(const Workflow& workflow,
                 const std::vector<std::string>& force, Mistakes& mistakes) {
  if (force.empty()) return;
  std::set<std::string> names;
  for (const Component& component : workflow.components) {
    for (const Task& task : component.tasks) names.insert(task.name);
  }
  for (const std::string& pattern : force) {
    if (names.contains(pattern)) continue;
    for (const std::string_view part : absl::StrSplit(pattern, '/')) {
      const std::string name(part.substr(0, part.find('[')));
      if (names.contains(name)) continue;
      const std::string hint = DidYouMean(name, {names.begin(), names.end()});
      mistakes.push_back(absl::StrCat("the pipeline has no task ", Quoted(name),
                                      " to force", hint.empty() ? "" : "; ",
                                      hint));
    }
  }
}

absl::StatusOr<std::unique_ptr<Cache>> NewStoredCache(Database* database,
                                                      const RunContext& run,
                                                      Launcher& launcher,
                                                      CacheOptions options) {
  // A dry run that resumes nothing comes after all runs.
  int64_t number = std::numeric_limits<int64_t>::max();
  if (database != nullptr) {
    PENSTOCK_RETURN_IF_ERROR(
        database->Query("SELECT number FROM runs WHERE id = ?", {run.id},
                        [&](const SqlRow& row) { number = row.Integer(0); }));
  }
  return std::make_unique<StoredCache>(database, run, number, launcher,
                                       std::move(options));
}

}  // namespace penstock::runner::internal
