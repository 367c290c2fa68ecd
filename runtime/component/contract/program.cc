#include "penstock/runtime/component/contract/program.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/contract/cluster.h"
#include "penstock/runtime/component/contract/flags.h"
#include "penstock/runtime/component/contract/port_flags.h"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::internal {
namespace {

constexpr int kBadUsage = 2;

bool IsStartedAsTask(int argc, const char* const* argv) {
  for (int i = 1; i < argc; i += 2) {
    const std::string_view flag = argv[i];
    if (flag == kExecutorInputFlag || flag == kExecutorInputFileFlag) {
      return true;
    }
  }
  return false;
}

void PrintFault(std::string_view message) {
  std::fprintf(stderr, "error: %s\n", std::string(message).c_str());
}

absl::StatusOr<std::string> NewOutputFolder(const std::string& program) {
  const char* const variable = std::getenv("TMPDIR");
  const bool is_set = variable != nullptr && *variable != '\0';
  std::error_code ignored;
  const std::filesystem::path parent =
      std::filesystem::absolute(is_set ? variable : "/tmp", ignored);
  std::string folder = parent / (program + "-XXXXXX");
  if (mkdtemp(folder.data()) != nullptr) return folder;
  return absl::ErrnoToStatus(errno,
                             "cannot create a folder in " + parent.string());
}

// Prints a line for each output, and writes the values that have a file.
absl::Status ShowResults(const ProgramSpec& spec, const HandRun& run) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string text,
      ReadFile(run.output_file, std::numeric_limits<size_t>::max()));
  const auto output =
      nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  for (const PortFlag& flag : spec.flags) {
    std::string shown;
    if (flag.kind == PortFlag::kOutputValue) {
      const auto& value = Member(output, {"parameterValues", flag.key});
      shown = value.is_string() ? value.get<std::string>() : value.dump();
      if (const auto file = run.value_files.find(flag.key);
          file != run.value_files.end()) {
        PENSTOCK_RETURN_IF_ERROR(ReplaceFile(file->second, shown));
      }
    } else if (flag.kind == PortFlag::kOutputPath) {
      const auto& artifact =
          Member(output, {"artifacts", flag.key, "artifacts"}).at(0);
      shown = artifact.at("uri").get<std::string>();
      if (std::error_code ignored; !std::filesystem::exists(shown, ignored)) {
        shown = "(no file)";
      }
      if (const auto& metadata = Member(artifact, {"metadata"});
          !metadata.empty()) {
        shown += " " + metadata.dump();
      }
    } else {
      continue;
    }
    const std::string line = std::string(flag.key) + ": " + shown + "\n";
    std::fwrite(line.data(), 1, line.size(), stdout);
  }
  if (std::fflush(stdout) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot print the results");
}

int RunByHand(const ProgramSpec& spec, int argc, const char* const* argv,
              int (*run_task)(int, const char* const*)) {
  const std::string program = std::filesystem::path(argv[0]).filename();
  const TypedFlags typed = SplitFlags(spec, {argv + 1, argv + argc});
  if (typed.asks_for_help) {
    std::printf("Usage: %s [--FLAG VALUE]...\n\n%s", program.c_str(),
                spec.help);
    return 0;
  }
  const absl::StatusOr<std::string> folder = NewOutputFolder(program);
  if (!folder.ok()) {
    PrintFault(folder.status().message());
    return 1;
  }
  const HandRun run = PlanHandRun(spec, typed, *folder);
  int status = kBadUsage;
  for (const std::string& fault : run.faults) PrintFault(fault);
  if (run.faults.empty()) {
    // A shell in a pod has the variables that would make this a cluster's task.
    setenv(kLocalRunVariable, "1", /*overwrite=*/1);
    const char* const words[] = {argv[0], kExecutorInputFlag,
                                 run.executor_input.c_str(), nullptr};
    status = run_task(3, words);
  } else {
    std::fprintf(stderr, "See %s --help.\n", program.c_str());
  }
  if (status == 0) {
    if (const absl::Status shown = ShowResults(spec, run); !shown.ok()) {
      PrintFault(shown.message());
      status = 1;
    }
  }
  // The two folders go only if the body has left nothing in them.
  for (const std::string& path :
       {run.output_file, run.own_checkpoint, *folder}) {
    std::remove(path.c_str());
  }
  return status;
}

}  // namespace

int ProgramMain(const ProgramSpec& spec, int argc, const char* const* argv,
                int (*run_task)(int argc, const char* const* argv)) {
  if (IsStartedAsTask(argc, argv)) return run_task(argc, argv);
  return RunByHand(spec, argc, argv, run_task);
}

}  // namespace penstock::internal
