#include "penstock/runtime/runner/launching/machine.h"

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

using Names = std::vector<std::string>;

class MachineTest : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::remove_all(root_);
    unsetenv("CUDA_VISIBLE_DEVICES");
    Write("/proc/meminfo", "MemTotal:       8 kB\nMemFree:        2 kB\n");
  }

  void Write(const std::string& path, const std::string& text) {
    ASSERT_TRUE(penstock::internal::ReplaceFile(root_ + path, text).ok());
  }

  Capacity Find(const CapacityChoice& choice = {}) {
    return FindCapacity(choice, root_).value();
  }

  std::string Refusal(const Names& gpus) {
    return std::string(FindCapacity({.gpus = gpus}, root_).status().message());
  }

  const std::string root_ = testing::TempDir() + "/machine";
};

TEST_F(MachineTest, TakesTheLeastLimitOnTheWayToAVersion2Cgroup) {
  EXPECT_EQ(Find().memory_bytes, 8192);
  Write("/proc/self/cgroup", "0::/user/job\n");
  Write("/proc/self/mountinfo",
        "30 2 0:26 / /c\\040g rw shared:4 - cgroup2 cgroup2 rw\n");
  Write("/c g/user/cpu.max", "50000 100000\n");
  Write("/c g/user/job/cpu.max", "max 100000\n");
  Write("/c g/user/memory.max", "max\n");
  Write("/c g/user/job/memory.max", "4096\n");
  Write("/c g/other/memory.max", "1\n");
  EXPECT_EQ(Find().cpus, 0.5);
  EXPECT_EQ(Find().memory_bytes, 4096);
  EXPECT_EQ(Find({.cpus = 64}).cpus, 64);
  EXPECT_EQ(Find({.memory_bytes = 10'000}).memory_bytes, 10'000);
}

TEST_F(MachineTest, ReadsAVersion1CgroupThatAContainerHasMounted) {
  Write("/proc/self/cgroup",
        "5:cpuset:/\n4:memory:/box/job\n3:cpu,cpuacct:/box/job\n0::/\n");
  Write("/proc/self/mountinfo",
        "37 36 0:33 /box /cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
        "38 36 0:34 /box/job /memory rw - cgroup cgroup rw,memory\n");
  Write("/cpu/cpu.cfs_quota_us", "-1\n");
  Write("/cpu/cpu.cfs_period_us", "100000\n");
  Write("/cpu/job/cpu.cfs_quota_us", "25000\n");
  Write("/cpu/job/cpu.cfs_period_us", "100000\n");
  Write("/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(Find().cpus, 0.25);
  EXPECT_EQ(Find().memory_bytes, 8192);
  Write("/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(Find().memory_bytes, 4096);
}

TEST_F(MachineTest, FindsGpusByTheirFilesUnlessTheVariableNamesThem) {
  EXPECT_EQ(Find().gpus, std::nullopt);
  for (const char* name : {"nvidia3", "nvidia5", "nvidiactl", "nvidia-uvm"})
    Write(std::string("/dev/") + name, "");
  EXPECT_EQ(Find().gpus, (Names{"0", "1"}));
  setenv("CUDA_VISIBLE_DEVICES", "2,GPU-8932f937,-1,0", 1);
  EXPECT_EQ(Find().gpus, (Names{"2", "GPU-8932f937"}));
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  EXPECT_EQ(Find().gpus, Names{});
}

TEST_F(MachineTest, RefusesGpusThatAreMisspeltRepeatedOrNotVisible) {
  EXPECT_TRUE(
      Refusal({"all"}).starts_with("--gpus has 'all', which is neither"));
  EXPECT_EQ(Refusal({"0", "0"}), "--gpus has '0' twice");
  setenv("CUDA_VISIBLE_DEVICES", "2,3", 1);
  EXPECT_EQ(Find({.gpus = Names{"3"}}).gpus, Names{"3"});
  EXPECT_EQ(Refusal({"0"}),
            "--gpus has '0', but CUDA_VISIBLE_DEVICES is '2,3'; choose among "
            "those, or unset the variable");
}

}  // namespace
}  // namespace penstock::runner::internal
