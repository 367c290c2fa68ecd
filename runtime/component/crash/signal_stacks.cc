#include "penstock/runtime/component/crash/signal_stacks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <new>

namespace penstock::internal {

// This is the C library's pthread_create() in a fully static program, which has
// no dynamic linker to ask. The mention of thrd_create() gets it linked.
[[gnu::weak]] int StaticPthreadCreate(pthread_t*, const pthread_attr_t*,
                                      void* (*)(void*), void*) noexcept
    asm("__pthread_create_2_1");

namespace {

[[gnu::used]] constexpr auto kLinksPthreadCreate = &thrd_create;

// Demangling takes most of this. Only the pages that are touched cost memory.
constexpr size_t kSignalStackBytes = size_t{256} << 10;

std::atomic<bool> threads_get_stacks = false;

// It lies at the start of the memory that it describes, so that starting a
// thread needs no heap.
struct SignalStack {
  // Returns null if there is no memory.
  static SignalStack* Map() {
    void* memory = mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    return memory == MAP_FAILED ? nullptr : new (memory) SignalStack;
  }

  // Makes it the calling thread's, unless that has one.
  void Use() {
    stack_t stack = {};
    sigaltstack(nullptr, &stack);
    if ((stack.ss_flags & SS_DISABLE) == 0) return;
    stack = {.ss_sp = this, .ss_size = kSignalStackBytes};
    sigaltstack(&stack, nullptr);
  }

  void Unmap() {
    stack_t stack = {};
    sigaltstack(nullptr, &stack);
    if (stack.ss_sp == this) {
      stack.ss_flags = SS_DISABLE;
      if (sigaltstack(&stack, nullptr) != 0) return;
    }
    munmap(this, kSignalStackBytes);
  }

  // What the thread was asked to run.
  void* (*routine)(void*);
  void* argument;
};

void* RunWithSignalStack(void* memory) {
  // The destructor also runs if the thread is canceled or calls pthread_exit().
  const struct Owner {
    ~Owner() { stack->Unmap(); }
    SignalStack* stack;
  } owner = {static_cast<SignalStack*>(memory)};
  owner.stack->Use();
  return owner.stack->routine(owner.stack->argument);
}

}  // namespace

void GiveThreadsSignalStacks() {
  if (SignalStack* stack = SignalStack::Map()) stack->Use();
  threads_get_stacks = true;
}

// A new thread inherits no signal stack, so this stands in front of the C
// library's function. It is weak, and so gives way to a sanitizer's.
extern "C" [[gnu::weak]] int pthread_create(pthread_t* thread,
                                            const pthread_attr_t* attributes,
                                            void* (*routine)(void*),
                                            void* argument) noexcept {
  // There is no lock here, since the caller may hold the dynamic linker's.
  static std::atomic<decltype(&StaticPthreadCreate)> next = nullptr;
  if (next == nullptr) {
    next = &StaticPthreadCreate != nullptr
               ? &StaticPthreadCreate
               : reinterpret_cast<decltype(&StaticPthreadCreate)>(
                     dlsym(RTLD_NEXT, "pthread_create"));
  }
  const auto create = next.load();
  if (create == nullptr) return ENOSYS;
  SignalStack* stack = threads_get_stacks ? SignalStack::Map() : nullptr;
  if (stack == nullptr) return create(thread, attributes, routine, argument);
  *stack = {routine, argument};
  const int error = create(thread, attributes, RunWithSignalStack, stack);
  if (error != 0) stack->Unmap();
  return error;
}

}  // namespace penstock::internal
