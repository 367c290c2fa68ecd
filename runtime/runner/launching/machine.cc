#include "penstock/runtime/runner/launching/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/runner/launching/devices.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

std::string KernelText(const std::string& path) {
  return penstock::internal::ReadFile(path).value_or("");
}

// Returns the positive numbers in `text`. A cgroup that has no limit has "max"
// or -1 in the place of one.
std::vector<double> PositiveNumbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \n"))) {
    if (double number = 0; absl::SimpleAtod(word, &number) && number > 0)
      numbers.push_back(number);
  }
  return numbers;
}

bool ListHas(std::string_view list, std::string_view item) {
  const std::vector<std::string_view> items = absl::StrSplit(list, ',');
  return std::ranges::count(items, item) > 0;
}

// Returns the folders of this process's cgroup and of those above it, in the
// hierarchy that has `controller`. That of version 2 names no controller.
std::vector<std::string> CgroupFolders(std::string_view memberships,
                                       std::string_view mounts,
                                       std::string_view controller) {
  std::string_view own;
  for (const std::string_view line : absl::StrSplit(memberships, '\n')) {
    // Such as "4:cpu,cpuacct:/batch/job", or "0::/batch/job".
    const std::vector<std::string_view> parts =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() == 3 && ListHas(parts[1], controller)) own = parts[2];
  }
  std::vector<std::string> folders;
  for (const std::string_view line : absl::StrSplit(mounts, '\n')) {
    // Such as "37 36 0:33 /batch /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu",
    // where the cgroup /batch is what is mounted.
    if (line.find(controller.empty() ? " - cgroup2 " : " - cgroup ") ==
        line.npos) {
      continue;
    }
    const std::vector<std::string_view> words = absl::StrSplit(line, ' ');
    std::string top;
    std::string folder;
    if (words.size() < 9 || !absl::CUnescape(words[3], &top) ||
        !absl::CUnescape(words[4], &folder) ||
        !(controller.empty() || ListHas(words.back(), controller))) {
      continue;
    }
    const std::string whole = absl::StrCat(own, "/");
    std::string_view below = whole;
    if (!absl::ConsumePrefix(&below, top == "/" ? top : top + "/")) continue;
    folders.push_back(folder);
    for (const std::string_view name :
         absl::StrSplit(below, '/', absl::SkipEmpty())) {
      folders.push_back(absl::StrCat(folders.back(), "/", name));
    }
  }
  return folders;
}

void ApplyCgroups(const std::string& root, Capacity& capacity) {
  const std::string memberships = KernelText(root + "/proc/self/cgroup");
  const std::string mounts = KernelText(root + "/proc/self/mountinfo");
  const auto limit_cpus = [&](const std::string& quota_and_period) {
    if (const auto times = PositiveNumbers(quota_and_period); times.size() == 2)
      capacity.cpus = std::min(capacity.cpus, times[0] / times[1]);
  };
  const auto limit_memory = [&](const std::string& file) {
    for (const double bytes : PositiveNumbers(KernelText(root + file)))
      capacity.memory_bytes = std::min(capacity.memory_bytes, bytes);
  };
  for (const std::string& folder : CgroupFolders(memberships, mounts, "")) {
    limit_cpus(KernelText(root + folder + "/cpu.max"));
    limit_memory(folder + "/memory.max");
    limit_memory(folder + "/memory.high");
  }
  for (const std::string& folder : CgroupFolders(memberships, mounts, "cpu")) {
    limit_cpus(KernelText(root + folder + "/cpu.cfs_quota_us") +
               KernelText(root + folder + "/cpu.cfs_period_us"));
  }
  for (const std::string& folder : CgroupFolders(memberships, mounts, "memory"))
    limit_memory(folder + "/memory.limit_in_bytes");
}

// CUDA numbers from 0 the devices that it can use, whatever their files' names.
std::vector<std::string> InstalledGpus(const std::string& root) {
  std::vector<std::string> gpus;
  std::error_code error;
  for (std::filesystem::directory_iterator file(root + "/dev", error), end;
       file != end; file.increment(error)) {
    const std::string name = file->path().filename();
    std::string_view rest = name;
    if (int number = 0; absl::ConsumePrefix(&rest, "nvidia") &&
                        absl::SimpleAtoi(rest, &number) &&
                        access(file->path().c_str(), R_OK | W_OK) == 0) {
      gpus.push_back(absl::StrCat(gpus.size()));
    }
  }
  return gpus;
}

absl::StatusOr<std::optional<std::vector<std::string>>> FindGpus(
    const std::optional<std::vector<std::string>>& chosen,
    const std::string& root) {
  using penstock::internal::Invalid;
  const char* const inherited = std::getenv(kVisibleDevices);
  const std::vector<std::string> visible =
      inherited != nullptr ? ParseDeviceList(inherited) : InstalledGpus(root);
  if (!chosen) {
    if (inherited == nullptr && visible.empty()) return std::nullopt;
    return visible;
  }
  for (const std::string& gpu : *chosen) {
    if (!IsDeviceName(gpu)) {
      return Invalid("--gpus has ", Quoted(gpu),
                     ", which is neither a number nor a UUID such as "
                     "GPU-8932f937; give a list such as 0,1, or none");
    }
    if (std::ranges::count(*chosen, gpu) > 1)
      return Invalid("--gpus has ", Quoted(gpu), " twice");
    if (inherited != nullptr && std::ranges::count(visible, gpu) == 0) {
      return Invalid("--gpus has ", Quoted(gpu), ", but ", kVisibleDevices,
                     " is ", Quoted(inherited),
                     "; choose among those, or unset the variable");
    }
  }
  return chosen;
}

}  // namespace

absl::StatusOr<Capacity> FindCapacity(const CapacityChoice& choice,
                                      const std::string& root) {
  if (!std::isfinite(choice.cpus) || choice.cpus < 0 ||
      choice.memory_bytes < 0) {
    return absl::InvalidArgumentError(
        "the CPUs and the memory must be finite, and cannot be negative");
  }
  cpu_set_t allowed;
  Capacity capacity{.cpus = static_cast<double>(
                        sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN))};
  // The file starts with a line such as "MemTotal: 24576000 kB".
  const auto kib = PositiveNumbers(KernelText(root + "/proc/meminfo"));
  if (!kib.empty()) capacity.memory_bytes = kib.front() * 1024;
  ApplyCgroups(root, capacity);
  if (choice.cpus > 0) capacity.cpus = choice.cpus;
  if (choice.memory_bytes > 0)
    capacity.memory_bytes = static_cast<double>(choice.memory_bytes);
  PENSTOCK_ASSIGN_OR_RETURN(capacity.gpus, FindGpus(choice.gpus, root));
  return capacity;
}

}  // namespace penstock::runner::internal
