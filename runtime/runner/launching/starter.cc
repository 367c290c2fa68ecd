#include "penstock/runtime/runner/launching/starter.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <new>

#include "penstock/runtime/runner/launching/process_mounts.h"

// The starter has no code but this section, and no constants, globals or
// libraries. So a function that is marked in this way uses none of those.
#define PENSTOCK_IN_STARTER                             \
  __attribute__((section("penstock_starter"), noinline, \
                 no_sanitize("address", "thread", "undefined")))

// The linker defines these as the bounds of that section.
extern "C" __attribute__((visibility("hidden")))
const char __start_penstock_starter[];
extern "C" __attribute__((visibility("hidden")))
const char __stop_penstock_starter[];

namespace penstock::runner::internal {

// What a keeper and its starter tell each other. They share their descriptors.
struct StarterNotes {
  char name[16] = "task-starter";
  pid_t keeper = 0;
  // The keeper counts up the first event, and the starter the second.
  int asked = -1;
  int answered = -1;
  // This becomes readable if the starter dies.
  int ended = -1;
  uint64_t event = 1;
  uint64_t no_signals = 0;

  Starter::Command command;
  pid_t process = 0;
  int error = 0;
  rusage usage = {};
};

namespace {

// Makes a system call without the C library. An error is a negative result. The
// fourth argument is the size of a set of signals, which only one call reads.
__attribute__((always_inline)) inline long BareCall(long number, long a = 0,
                                                    long b = 0, long c = 0) {
  register long d asm("r10") = sizeof(uint64_t);
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(d)
               : "rcx", "r11", "memory");
  return number;
}

__attribute__((always_inline)) inline long AsWord(const void* pointer) {
  return reinterpret_cast<long>(pointer);
}

[[noreturn]] PENSTOCK_IN_STARTER void BecomeProgram(StarterNotes* notes) {
  const Starter::Command& command = notes->command;
  // Only a child of the keeper itself gets mounts, so it has that function.
  if (command.mounts != nullptr) notes->error = EnterMounts(command.mounts);
  while (notes->error != 0) BareCall(SYS_exit, 127);
  // With no terminal, a program that asks for a password fails at once.
  BareCall(SYS_setsid);
  BareCall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  BareCall(SYS_rt_sigprocmask, SIG_SETMASK, AsWord(&notes->no_signals));
  long result = BareCall(SYS_dup3, command.output, STDOUT_FILENO);
  if (result >= 0) result = BareCall(SYS_dup3, command.errors, STDERR_FILENO);
  if (result >= 0) {
    result = BareCall(SYS_execve, AsWord(command.program),
                      AsWord(command.words), AsWord(command.variables));
  }
  notes->error = static_cast<int>(-result);
  while (true) BareCall(SYS_exit, 127);
}

// As after vfork(), the child shares this memory until it is the program. It
// sends no SIGCHLD before then.
PENSTOCK_IN_STARTER void CloneProgram(StarterNotes* notes, long flags) {
  const long process =
      BareCall(SYS_clone, CLONE_VM | CLONE_VFORK | CLONE_PARENT_SETTID | flags,
               0, AsWord(&notes->process));
  if (process == 0) BecomeProgram(notes);
  if (process < 0) notes->error = static_cast<int>(-process);
  BareCall(SYS_getrusage, RUSAGE_SELF, AsWord(&notes->usage));
}

// Returns the starter's id. Since its flags name no signal, wait() passes it
// by.
PENSTOCK_IN_STARTER long ForkStarter(StarterNotes* notes) {
  const long process = BareCall(SYS_clone, CLONE_FILES);
  if (process != 0) return process;
  BareCall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  BareCall(SYS_prctl, PR_SET_NAME, AsWord(notes->name));
  const long event = AsWord(&notes->event);
  while (BareCall(SYS_getppid) == notes->keeper &&
         BareCall(SYS_read, notes->asked, event, sizeof notes->event) > 0) {
    CloneProgram(notes, CLONE_PARENT);
    BareCall(SYS_write, notes->answered, event, sizeof notes->event);
  }
  while (true) BareCall(SYS_exit);
}

// Gives `advice` for the pages that hold these addresses.
void AdvisePages(long begin, long end, int advice) {
  begin -= begin % getpagesize();
  madvise(reinterpret_cast<void*>(begin), end - begin, advice);
}

}  // namespace

void* Starter::Reserve(size_t size) {
  size += sizeof(StarterNotes);
  if (size > size_) {
    End();
    if (notes_ != nullptr) munmap(notes_, size_);
    notes_ = nullptr;
    size_ = std::max<size_t>(2 * size, 256 << 10);
    void* const memory = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      size_ = 0;
      return nullptr;
    }
    notes_ = new (memory) StarterNotes{.keeper = getpid()};
  }
  return notes_ + 1;
}

Starter::Started Starter::Start(const Command& command) {
  notes_->command = command;
  notes_->process = notes_->error = 0;
  notes_->usage.ru_maxrss = 0;
  if (process_ == 0) Begin();
  if (command.mounts != nullptr) {
    CloneProgram(notes_, 0);
  } else if (!Ask()) {
    End();
    // Without a starter, only the peak of a small task is lost.
    if (notes_->process == 0) CloneProgram(notes_, 0);
  }
  // This finds the child only if it ended before it became the program.
  if (notes_->process == 0 || waitpid(notes_->process, nullptr, __WCLONE) > 0) {
    return {.error = notes_->error != 0 ? notes_->error : EINTR};
  }
  return {.process = notes_->process, .inherited_kib = notes_->usage.ru_maxrss};
}

void Starter::End() {
  if (notes_ == nullptr) return;
  if (process_ != 0) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, __WCLONE);
    process_ = 0;
  }
  for (int* descriptor : {&notes_->asked, &notes_->answered, &notes_->ended}) {
    if (*descriptor >= 0) close(*descriptor);
    *descriptor = -1;
  }
}

void Starter::Begin() {
  // Besides its code and its notes, the starter needs a little stack, and the
  // thread's own data, which the kernel writes to.
  constexpr long kNear = 16 << 10;
  const long stack = AsWord(__builtin_frame_address(0));
  const auto thread = static_cast<long>(pthread_self());
  AdvisePages(0, 1L << 47, MADV_DONTFORK);
  AdvisePages(AsWord(__start_penstock_starter), AsWord(__stop_penstock_starter),
              MADV_DOFORK);
  AdvisePages(AsWord(notes_), AsWord(notes_) + static_cast<long>(size_),
              MADV_DOFORK);
  AdvisePages(stack - kNear, stack + 1, MADV_DOFORK);
  AdvisePages(thread, thread + kNear, MADV_DOFORK);
  AdvisePages(thread - 4 * kNear, thread, MADV_DOFORK);

  notes_->asked = eventfd(0, EFD_CLOEXEC);
  notes_->answered = eventfd(0, EFD_CLOEXEC);
  if (notes_->asked < 0 || notes_->answered < 0) return;
  process_ = static_cast<pid_t>(std::max(ForkStarter(notes_), 0L));
  notes_->ended = static_cast<int>(syscall(SYS_pidfd_open, process_, 0));
}

// Returns false if there is no starter, or it dies.
bool Starter::Ask() {
  if (notes_->ended < 0 || eventfd_write(notes_->asked, 1) != 0) return false;
  // A brief program ends within this time, and then this process wakes once for
  // both the answer and the end.
  constexpr int kBriefMs = 20;
  pollfd child_ended = {child_ended_, POLLIN};
  poll(&child_ended, 1, kBriefMs);
  pollfd events[] = {{notes_->answered, POLLIN}, {notes_->ended, POLLIN}};
  TEMP_FAILURE_RETRY(poll(events, 2, -1));
  eventfd_t count = 0;
  return events[0].revents != 0 && eventfd_read(notes_->answered, &count) == 0;
}

}  // namespace penstock::runner::internal
