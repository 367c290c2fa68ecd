// The life of a keeper, and the messages that it exchanges with the runner on a
// socket. keepers.h says what a keeper is for.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_KEEPER_PROCESS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_KEEPER_PROCESS_H_

#include <linux/filter.h>
#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace penstock::runner::internal {

struct KeeperOrder {
  enum class Kind : uint32_t {
    // It comes with the descriptors for standard output and standard error, and
    // perhaps one to hold. `text_bytes` follow: the program, the command, the
    // variables, the clean-up command and the steps for its mounts, each word
    // with a NUL at its end.
    kStart,
    // An idle keeper ignores these two.
    kStop,
    kKill,
  };

  Kind kind = Kind::kStart;
  uint32_t command_words = 0;
  uint32_t variables = 0;
  uint32_t clean_up_words = 0;
  uint64_t mount_words = 0;
  uint64_t text_bytes = 0;
  // A negative value means that there is no timeout.
  int64_t timeout_ms = -1;
  // Whether the keeper adopts descendants whose parent has ended.
  uint64_t adopts = 0;
};

// A keeper sends one when it is ready, with its listener if it has one, and
// then one for each process.
struct KeeperReport {
  // Why the filter could not be installed, or the process not be started.
  int error = 0;
  int wait_status = 0;
  int timed_out = 0;
  int has_survivors = 0;
  // These cover the process and those of its descendants that have ended.
  int64_t cpu_microseconds = 0;
  int64_t peak_kib = 0;
  // A peak that is no higher than this may not be theirs.
  int64_t inherited_kib = 0;
};

inline constexpr size_t kMaxPassedDescriptors = 3;

// These two move all the bytes, or return false. Received descriptors fill the
// front of `descriptors`. Both are safe after fork().
bool SendWithDescriptors(int socket, const void* bytes, size_t size,
                         std::span<const int> descriptors = {});
bool ReceiveWithDescriptors(int socket, void* bytes, size_t size,
                            std::span<int> descriptors = {});

// Call this in a child of `runner`, straight after fork() and with all signals
// blocked. With a `filter`, all that the keeper starts is observed.
[[noreturn]] void RunKeeper(int socket, pid_t runner,
                            std::span<const sock_filter> filter);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_KEEPER_PROCESS_H_
