// Python keeps compiled copies of its modules, and reads those in their place.
// The copies come and go, so the modules count for the cache, and they do not.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_PYTHON_CACHE_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_PYTHON_CACHE_H_

#include <sys/stat.h>

#include <string>
#include <string_view>

namespace penstock::runner::internal {

inline constexpr std::string_view kPythonCache = "__pycache__";

// Whether `path` is such a folder, or a file in one.
bool IsInPythonCache(std::string_view path);

// Turns lib/__pycache__/name.cpython-311.pyc into lib/name.py. Returns "" for a
// path of another kind.
std::string PythonSourceOf(std::string_view compiled);

// Whether Python would use the copy although the module has changed. It
// compares only the size and the second of the last change.
bool MisleadsPython(const std::string& compiled, const struct stat& copy,
                    const struct stat& module);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_PYTHON_CACHE_H_
