// What a local run needs to know of this machine. It travels beside the IR and
// never in it, so that IR from a stranger cannot grant itself the host.

#ifndef PENSTOCK_COMPILER_IR_HOST_ACCESS_H_
#define PENSTOCK_COMPILER_IR_HOST_ACCESS_H_

#include <map>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock::ir {

// The command of a C++ component is this folder and the program's name.
inline constexpr char kProgramFolder[] = "/penstock/bin/";
// The image of a C++ component until a real one is bound.
inline constexpr char kUnboundImage[] = "penstock.invalid/unbound";
// As `cachingOptions.cacheKey`, with `enableCache` off: a cluster must not
// cache this task, but the local runner may.
inline constexpr char kLocalCacheKey[] = "penstock-local-only";

struct HostAccess {
  // From NAME in /penstock/bin/NAME to the path of the local binary.
  std::map<std::string, std::string> programs;
  // The labels of executors whose command may run on the host.
  std::set<std::string> on_host;
  // The tasks whose author turned reuse on in so many words, by TaskKey(). The
  // IR does not tell them from those that have it by default.
  std::set<std::string> reuse;

  bool operator==(const HostAccess&) const = default;
};

// Names a task of the DAG component `dag`, which is empty for the root.
std::string TaskKey(const std::string& dag, const std::string& task);

// Paths come back absolute; a relative one in the file is relative to the file.
absl::StatusOr<HostAccess> ReadHostAccess(const std::string& path);

// Replaces the file. Paths are written as they are given, so a relative one
// must be relative to the file's folder.
absl::Status WriteHostAccess(const HostAccess& access, const std::string& path);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_HOST_ACCESS_H_
