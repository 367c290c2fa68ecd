// Finds out which files of runs nothing refers to.
//
// A kept run needs what it took from the cache, what its parameters, commands
// and outputs name, and what its files link to or list by path. A file counts
// as such a list if it names a file of any run in its first 64 KiB.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_GARBAGE_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_GARBAGE_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::runner::internal {

// Starts with all files of some runs, and loses those that are spared. A task's
// folder and log stay or go together. Files are known by their run's id and the
// task's number, so it does not matter how a path spells the root.
class Garbage {
 public:
  // Adds the files of a run's tasks, and for a deleted run also its own.
  void AddRun(const std::filesystem::path& folder, bool deleted);

  // Adds the copies of remote inputs. ByRun() has them under kDownloadsFolder.
  void AddDownloads(const std::filesystem::path& root);

  // These spare the files that a record names.
  void Spare(const TaskRecord& task);
  void Spare(const RunInfo& run);
  void SpareRun(std::string_view id);

  // Spares what the links and the text in spared files name, and so on from
  // there. `folders` are searched as well.
  void SpareWhatFilesName(const std::vector<std::filesystem::path>& folders);

  // What is left, by the id of its run.
  std::map<std::string, std::vector<std::filesystem::path>> ByRun() const;

 private:
  using Files = std::multimap<std::string, std::filesystem::path>;

  void SpareRange(Files::iterator from, Files::iterator to);
  void SparePorts(const Ports& ports);
  void SpareJson(const nlohmann::json& value);
  // Returns whether the text names any file of any run.
  bool SpareText(std::string_view text);
  void SpareLinkTarget(const std::filesystem::path& link);
  void SpareContent(const std::filesystem::path& file);
  void Search(const std::filesystem::directory_entry& entry);

  // The key is "RUN/NUMBER" for the files of a task, or else "RUN/NAME".
  Files files_;
  // Spared files that have not been searched yet.
  std::vector<std::filesystem::path> unsearched_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_GARBAGE_H_
