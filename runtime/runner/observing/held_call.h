// A system call of a task, which the kernel holds until it gets an answer.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_HELD_CALL_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_HELD_CALL_H_

#include <linux/seccomp.h>
#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace penstock::runner::internal {

// Asks the kernel to hand over between a task and its observer on one
// processor, which makes a held call several times cheaper. Linux 6.6 can.
void PreferDirectHandOver(int listener);

// Whether this process may read the memory of a fork of itself, and finds that
// under /proc. Observing needs both.
bool CanLookInto(pid_t fork);

class HeldCall {
 public:
  // Returns nothing if the call was interrupted meanwhile. Call it only when
  // the listener is readable.
  static std::optional<HeldCall> Receive(int listener);

  // Lets the call go on or, with an errno value, makes it fail. Returns false
  // if the call is no longer waiting.
  bool Answer(int error = 0) const;

  uint64_t id() const { return call_.id; }
  pid_t process() const { return static_cast<pid_t>(call_.pid); }
  uint32_t architecture() const { return call_.data.arch; }
  int number() const { return call_.data.nr; }
  uint64_t argument(int position) const { return call_.data.args[position]; }

  // These return false, or nothing, if the call itself is bound to fail, or if
  // is_hidden() becomes true.
  bool Read(uint64_t address, void* to, size_t size);
  bool Write(uint64_t address, const void* from, size_t size) const;
  std::optional<std::string> ReadText(uint64_t address);
  // `descriptor` may be AT_FDCWD.
  std::optional<std::string> PathOf(int descriptor);

  // Whether this process was refused a look into the caller.
  bool is_hidden() const { return is_hidden_; }

 private:
  explicit HeldCall(int listener) : listener_(listener) {}

  int listener_;
  seccomp_notif call_ = {};
  bool is_hidden_ = false;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_HELD_CALL_H_
