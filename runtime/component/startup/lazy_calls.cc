// Loads one of abseil's libraries when a stub is first called. defs.bzl says
// why, and for which programs.

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace penstock::internal {

// write_stubs.sh lays out one of these for each stub.
struct LazyFunction {
  // The stub jumps here: to PenstockFirstCall, and later to the real function.
  std::atomic<void*> address;
  const char* library;
  const char* name;
};

// Threads may look one function up at once, since they all find one address.
extern "C" void* PenstockLookUp(LazyFunction& function) noexcept {
  // The caller may be about to put errno in a message.
  const int callers_errno = errno;
  void* library = dlopen(function.library, RTLD_NOW);
  void* address = library == nullptr ? nullptr : dlsym(library, function.name);
  if (address == nullptr) {
    std::fflush(stdout);
    std::fprintf(stderr, "error: cannot load abseil: %s\n", dlerror());
    std::_Exit(1);
  }
  function.address = address;
  errno = callers_errno;
  return address;
}

// The Itanium C++ ABI gives each thread this record of its exceptions. The
// program's copy of libstdc++ and abseil's both get it from the functions
// below, so std::uncaught_exceptions() also counts what abseil throws.
struct ExceptionGlobals {
  void* caught;
  unsigned uncaught;
};

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" ExceptionGlobals* __cxa_get_globals() noexcept {
  thread_local ExceptionGlobals globals;
  return &globals;
}

extern "C" ExceptionGlobals* __cxa_get_globals_fast() noexcept {
  return __cxa_get_globals();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace penstock::internal
