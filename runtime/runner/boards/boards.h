// Fills the TensorBoard folders of a local run. compiler/ir/boards.h describes
// how the IR asks for that.
//
// A task writes only to its own output, so it is cached like any other. The
// board has a link to each file there: from the time that the file appears, or
// at once if an earlier run made it.

#ifndef PENSTOCK_RUNTIME_RUNNER_BOARDS_BOARDS_H_
#define PENSTOCK_RUNTIME_RUNNER_BOARDS_BOARDS_H_

#include <sys/types.h>

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "penstock/runtime/runner/launching/launch.h"

namespace penstock::runner::internal {

// Call it from one thread. A board that cannot be filled fails no task.
class Boards {
 public:
  struct Listener {
    // Gets the folder of each board, once that exists.
    std::function<void(const std::string&)> on_board;
    // Gets a sentence about an output that is not on its board.
    std::function<void(const std::string&)> on_failure;
  };

  Boards(std::string run_folder, Listener listener);
  ~Boards();

  // Call these before each attempt of a task, and once when the task has ended
  // or was found in the cache.
  void OnAttempt(const Launch& launch);
  void OnEnd(const Launch& launch);

 private:
  // An output, and the folder of its run on a board.
  struct Feed {
    std::filesystem::path from;
    std::filesystem::path to;
    bool is_reused = false;
  };

  std::vector<Feed> FeedsOf(const Launch& launch) const;
  void Open(const std::string& board) const;
  void Tell(const Launch& launch, const std::string& problem) const;
  // These two need the lock. They return why they failed, if they did.
  std::error_code LinkFiles(const Feed& feed);
  std::error_code LinkFile(const Feed& feed, const std::filesystem::path& file);
  void Follow();

  const std::filesystem::path run_folder_;
  const Listener listener_;

  std::mutex mutex_;
  std::map<TaskId, std::vector<Feed>> running_;
  // The files that each folder on a board has links to.
  std::map<std::filesystem::path, std::set<ino_t>> linked_;
  bool is_stopping_ = false;
  std::condition_variable stop_;
  std::thread follower_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_BOARDS_BOARDS_H_
