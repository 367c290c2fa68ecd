// The options of a pipeline and of what it holds.

#ifndef PENSTOCK_SDK_OPTIONS_H_
#define PENSTOCK_SDK_OPTIONS_H_

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "penstock/sdk/json.h"
#include "penstock/sdk/settings.h"

namespace penstock {

// A volume that all tasks of a run share, at WorkspacePath().
struct Workspace {
  // Such as "10Gi".
  std::string size;
  std::vector<std::string> access_modes = {"ReadWriteOnce"};
  // If left out, the cluster's default. "" means no class.
  std::optional<std::string> storage_class = {};
};

struct PipelineConfig {
  std::string display_name = {};
  std::string description = {};
  // Where a cluster stores artifacts, such as "s3://bucket/runs".
  std::string pipeline_root = {};
  // How long a cluster lets a run take, and how long it keeps a finished one's
  // pods. Zero means the cluster's default.
  // `ttl` is written for each outcome that has no time of its own, because a
  // stock cluster's hour for that outcome would otherwise win.
  std::chrono::seconds deadline{0};
  std::chrono::seconds ttl{0};
  std::chrono::seconds ttl_on_success{0};
  std::chrono::seconds ttl_on_failure{0};
  std::optional<Workspace> workspace = {};
  // The image of the steps that the compiler adds. It needs sh, cp and awk.
  std::string shell_image = "busybox:1.37.0";
};

struct LoopOptions {
  std::string display_name = {};
  // How many iterations may run at once; 0 means all.
  int parallelism = 0;
  // The run fails if fewer iterations than this are left, once those in which
  // a task marked MayFail() failed have been dropped.
  int at_least = 0;
};

inline constexpr int kMaxRounds = 10'000;

struct RepeatOptions {
  // The most rounds that may run. It must be set, and is at most kMaxRounds.
  int at_most = 0;
  std::string display_name = {};
};

struct ExitOptions {
  // Of the scope.
  std::string display_name = {};
  // Of the exit task.
  Settings settings = {};
};

struct ImportOptions {
  // A cluster knows an import only by its URI, so by default it takes each to
  // be new, and runs the readers again. Set this to false if the object at a
  // URI never changes. A local run looks at the content instead.
  bool reimport = true;
  Dict metadata = {};
  bool download_to_workspace = false;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_OPTIONS_H_
