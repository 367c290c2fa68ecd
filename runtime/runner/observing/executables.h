// Tells code from data, and finds what the kernel loads along with a program.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_EXECUTABLES_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_EXECUTABLES_H_

#include <sys/stat.h>

#include <string>
#include <string_view>

namespace penstock::runner::internal {

// Whether a file of this name is a shared library or a script, even if it is
// only read.
bool HasNameOfCode(std::string_view name);

// Returns the program after "#!", or the loader that an ELF file names. The
// kernel opens that with no system call. Returns "" if there is none. `info` is
// what lstat() gives for `path`.
std::string InterpreterOf(const std::string& path, const struct stat& info);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_EXECUTABLES_H_
