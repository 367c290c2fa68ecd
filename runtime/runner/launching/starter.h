// Starts a keeper's processes in such a way that their peak memory is their
// own.
//
// Linux counts in a process's peak the memory that it had before execve(). For
// a child of a keeper that is a copy of the runner's, which is more than many
// tasks ever use. So each keeper has a starter: a process with only a few pages
// of memory, whose new processes become children of the keeper.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STARTER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STARTER_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

namespace penstock::runner::internal {

struct StarterNotes;

// It takes no lock and does not use the heap. The process that uses it must
// have all signals blocked, and can no longer fork(). A call of wait() for any
// child does not see the starter.
class Starter {
 public:
  // Its pointers must lead into the memory that Reserve() last gave.
  struct Command {
    const char* program = nullptr;
    char** words = nullptr;
    char** variables = nullptr;
    // The descriptors for its standard output and standard error.
    int output = -1;
    int errors = -1;
    // Null, or the steps for EnterMounts().
    char** mounts = nullptr;
  };

  struct Started {
    // It is 0 if the program could not be started, and `error` then says why.
    pid_t process = 0;
    int error = 0;
    // A peak that is no higher than this may not be the program's.
    int64_t inherited_kib = 0;
  };

  // `child_ended` is a descriptor that becomes readable when a child ends.
  explicit Starter(int child_ended) : child_ended_(child_ended) {}

  // Returns memory for the words of commands, or null if there is none.
  void* Reserve(size_t size);

  // Starts a child of this process, in a session of its own. The child is
  // killed if this process dies.
  Started Start(const Command& command);

  // Ends the starter's process, and waits for it.
  void End();

  // It is 0 while the starter has no process.
  pid_t process() const { return process_; }

 private:
  void Begin();
  bool Ask();

  const int child_ended_;
  // This is the start of the memory that the two processes share.
  StarterNotes* notes_ = nullptr;
  size_t size_ = 0;
  pid_t process_ = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STARTER_H_
