// The system calls that are observed, and the seccomp filter that holds each of
// them until this process has looked at it.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_SYSTEM_CALLS_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_SYSTEM_CALLS_H_

#include <linux/filter.h>

#include <cstdint>
#include <span>

namespace penstock::runner::internal {

// What a call does with the path or address that it names.
enum class Deed : uint8_t {
  kOpen,
  kOpenHow,  // Its flags are in a struct.
  kCreate,
  kRun,
  kGlance,
  kEnter,
  kList,
  kTruncate,
  kMakeFolder,
  kMakeEntry,
  kRemove,
  kRename,
  kHardLink,
  kSetMetadata,
  kGetAttribute,
  kReach,  // It connects or sends to an address.
  kSendMessage,
  kBind,
  kListen,
  kHandleSignal,
  kEscape,  // It lets a process reach files in a way that is not observed.
};

struct SystemCall {
  // Stands for an argument that the call does not have.
  static constexpr int8_t kNone = -1;

  int number = 0;
  Deed deed = Deed::kGlance;
  // These are the positions of arguments. A call with a folder and no path acts
  // on that descriptor itself.
  int8_t folder = kNone;
  int8_t path = kNone;
  int8_t flags = kNone;
  // Whether a link at the end is followed, unless the flags say otherwise.
  bool follows = true;
  // For kEscape, what a message calls it.
  const char* name = "";
};

// Returns null for a call of another architecture.
const SystemCall* FindSystemCall(uint32_t architecture, int number);

// A sendmsg() with this as a fourth argument passes the filter. A process needs
// that to hand the filter's listener over.
inline constexpr uint32_t kUnobservedSend = 0x70656e73;

// The result lives for ever.
std::span<const sock_filter> ObservingFilter();

// Applies the filter to this process and all its future descendants. Returns
// the listener, or minus an errno value. It is safe after fork().
int InstallFilter(std::span<const sock_filter> filter);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_SYSTEM_CALLS_H_
