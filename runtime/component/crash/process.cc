#include "penstock/runtime/component/crash/process.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <ostream>

#include "penstock/runtime/component/crash/signal_stacks.h"
#include "penstock/runtime/component/crash/stack.h"
#include "penstock/runtime/component/crash/text.h"

namespace penstock::internal {

// These are std::cout and its kin. The references are weak, so that a program
// that uses no stream neither links nor initializes them.
[[gnu::weak]] extern std::ostream linked_cout asm("_ZSt4cout");
[[gnu::weak]] extern std::ostream linked_clog asm("_ZSt4clog");
[[gnu::weak]] extern std::wostream linked_wcout asm("_ZSt5wcout");
[[gnu::weak]] extern std::wostream linked_wclog asm("_ZSt5wclog");
// These are the constructor and the destructor of std::ios_base::Init.
[[gnu::weak]] void MakeStreams(void*) asm("_ZNSt8ios_base4InitC1Ev");
[[gnu::weak]] void ReleaseStreams(void*) asm("_ZNSt8ios_base4InitD1Ev");

namespace {

// A shell or a container engine reports a signal as this plus its number.
constexpr int kStatusOfSignal = 128;

// No handler could save a buffer from SIGKILL, which is how a task that runs
// out of memory ends. So there are no buffers.
void WriteOutputAtOnce() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  if (&MakeStreams == nullptr || &ReleaseStreams == nullptr) return;
  // Before GCC 13, the streams do not exist until an Init has been made.
  char init = 0;
  MakeStreams(&init);
  ReleaseStreams(&init);
  // sync_with_stdio(false) gives these buffers of their own, and keeps the
  // flag.
  for (std::ostream* stream : {&linked_cout, &linked_clog}) {
    if (stream != nullptr) stream->setf(std::ios::unitbuf);
  }
  for (std::wostream* stream : {&linked_wcout, &linked_wclog}) {
    if (stream != nullptr) stream->setf(std::ios::unitbuf);
  }
}

// Whether an instruction caused the signal, and will again if it is repeated.
bool IsFault(const siginfo_t& info) { return info.si_code > 0; }

Registers RegistersIn([[maybe_unused]] void* context) {
#ifdef __x86_64__
  greg_t* saved = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  return {reinterpret_cast<uintptr_t*>(&saved[REG_RIP]),
          reinterpret_cast<uintptr_t*>(&saved[REG_RSP])};
#else
  return {};
#endif
}

void DescribeSignal(const siginfo_t& info, const Registers& registers,
                    FixedText& text) {
  for (const FatalSignal& known : kFatalSignals) {
    if (known.number == info.si_signo) text.Add(known.name);
  }
  if (!IsFault(info)) return;
  if (info.si_signo == SIGFPE && info.si_code == FPE_INTDIV) {
    text.Add(" (integer division by zero, or overflow)");
  }
  const bool has_address =
      info.si_code != SI_KERNEL &&
      (info.si_signo == SIGSEGV || info.si_signo == SIGBUS);
  if (!has_address) return;
  // Memory this close to the stack pointer is missing only at the stack's end.
  constexpr uintptr_t kNear = uintptr_t{64} << 10;
  const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
  if (registers.stack != nullptr &&
      address - *registers.stack + kNear < 2 * kNear) {
    text.Add(" (stack overflow)");
  } else {
    text.Add(" (bad address ").AddHex(address).Add(")");
  }
}

void OnFatalSignal(int signal, siginfo_t* info, void* context) {
  // The first thread to crash reports, and then ends the others. The value is
  // a process id, since a child that is forked meanwhile has no such thread.
  static std::atomic<pid_t> reporting = 0;
  if (reporting.exchange(getpid()) == getpid()) {
    while (true) pause();
  }
  const Registers registers = RegistersIn(context);
  FixedText event;
  DescribeSignal(*info, registers, event.Add("crashed with "));
  const bool jumped_to_nowhere =
      signal == SIGSEGV && IsFault(*info) && info->si_code != SI_KERNEL &&
      registers.instruction != nullptr &&
      *registers.instruction == reinterpret_cast<uintptr_t>(info->si_addr);
  const FixedText culprit =
      PrintStack(event.view(), jumped_to_nowhere ? registers : Registers());

  // A failed run shows the end of the log, which so must name the function.
  FixedText summary;
  summary.Add("error: the component ").Add(event.view());
  if (!culprit.view().empty()) summary.Add(" in ").Add(culprit.view());
  summary.PrintLine();

  // The signal arrives as this handler returns, so a core dump has the state
  // of the crash. The first process of a container ignores a signal that is
  // only sent, so unless a fault repeats, it can only imitate the status.
  std::signal(signal, SIG_DFL);
  if (getpid() != 1) {
    std::raise(signal);
  } else if (!IsFault(*info)) {
    _exit(kStatusOfSignal + signal);
  }
  reporting = 0;
}

// This asks the kernel, since ThreadSanitizer's sigaction() hides its handlers.
bool HasDefaultAction(int signal) {
  struct {
    uintptr_t handler, flags, restorer;
    uint64_t mask;
  } action = {};
  syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
  return action.handler == 0;
}

}  // namespace

void PrepareProcess() {
  WriteOutputAtOnce();
  struct sigaction action = {};
  action.sa_sigaction = OnFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (const FatalSignal& signal : kFatalSignals) {
    if (!HasDefaultAction(signal.number)) continue;
    sigaction(signal.number, &action, nullptr);
    if (signal.number == SIGSEGV) GiveThreadsSignalStacks();
  }
}

}  // namespace penstock::internal
