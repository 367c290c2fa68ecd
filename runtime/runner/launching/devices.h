// The variables through which a process sees only its own GPUs.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_DEVICES_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_DEVICES_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace penstock::runner::internal {

inline constexpr char kVisibleDevices[] = "CUDA_VISIBLE_DEVICES";

// Whether `name` is a device's number, or its UUID such as "GPU-8932f937".
bool IsDeviceName(std::string_view name);

// Reads a value of kVisibleDevices. As for CUDA, the list ends at the first
// entry that is no device, so "-1" has none.
std::vector<std::string> ParseDeviceList(std::string_view text);

// Changes a process's own variables so that it sees only `gpus`. If they choose
// devices already, they choose among `gpus`, as they would in a pod.
void ShowOnlyDevices(const std::vector<std::string>& gpus,
                     std::map<std::string, std::string>& variables);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_DEVICES_H_
