// A body that ends badly, in the way that its input names.

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include "tests/integration/crashes/crasher.body.h"

namespace {

// The optimizer cannot see through these.
int* volatile nowhere = nullptr;
void (*volatile no_function)() = nullptr;
volatile int zero = 0;

[[gnu::noinline]] void WriteNowhere(int value) { *nowhere = value; }

// The test knows the numbers of these lines.
#line 100
[[gnu::always_inline]] inline int Inner() { return *nowhere; }
[[gnu::always_inline]] inline int Outer() { return Inner() + 1; }
[[gnu::noinline]] void HoldInlined() { zero = Outer(); }

[[gnu::noinline]] int Recurse(int depth) {
  volatile int local = depth;
  if (zero == 0) local = Recurse(depth + 1);
  return local;
}

[[gnu::noinline]] void FreeTwice() {
  void* volatile memory = std::malloc(4000);
  void* volatile neighbour = std::malloc(4000);
  std::free(memory);
  std::free(memory);
  std::free(neighbour);
}

[[gnu::noinline]] void Throw() {
  try {
    throw std::runtime_error("harmless");
  } catch (const std::runtime_error&) {
    zero = 0;
  }
  if (zero == 0) throw std::runtime_error("no rows");
}

[[gnu::noinline]] void Misbehave(const std::string& how) {
  if (how == "null") WriteNowhere(zero);
  if (how == "inlined") HoldInlined();
  if (how == "overflow") zero = Recurse(0);
  if (how == "call") no_function();
  if (how == "divide") zero = getpid() / zero;
  if (how == "abort") std::abort();
  if (how == "free") FreeTwice();
  if (how == "throw") Throw();
  if (how == "exit_thread") pthread_exit(nullptr);
  if (how == "kill" || how == "kill_unsynced") {
    if (how == "kill_unsynced") std::ios::sync_with_stdio(false);
    std::printf("printf %d\n", 1);
    std::cout << "cout " << 2 << "\n";
    std::clog << "clog\n";
    std::cout << "unfinished";
    std::raise(SIGKILL);
  }
  zero = 0;
}

// A sanitizer installs its handlers in this way, before any constructor.
void HandleFirst(int, char**, char** variables) {
  for (; *variables != nullptr; ++variables) {
    if (std::string_view(*variables) != "FIRST_HANDLER=") continue;
    std::signal(SIGSEGV, [](int) { _exit(42); });
  }
}
[[gnu::used, gnu::section(".preinit_array")]] auto* handle_first = HandleFirst;

const bool kIsInitialized = [] {
  if (std::getenv("CRASH_EARLY") != nullptr) WriteNowhere(zero);
  if (std::getenv("OWN_HANDLER") != nullptr) {
    std::signal(SIGSEGV, [](int) { _exit(42); });
  }
  return true;
}();

}  // namespace

absl::Status RunCrasher(const CrasherArgs& in, CrasherResults&) {
  if (in.in_thread) {
    std::thread(Misbehave, in.how).join();
  } else if (kIsInitialized) {
    Misbehave(in.how);
  }
  return absl::OkStatus();
}
