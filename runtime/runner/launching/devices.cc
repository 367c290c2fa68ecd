#include "penstock/runtime/runner/launching/devices.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace penstock::runner::internal {

bool IsDeviceName(std::string_view name) {
  if (name.starts_with("GPU-") || name.starts_with("MIG-")) {
    return std::ranges::all_of(name, [](char c) {
      return absl::ascii_isalnum(c) || c == '-' || c == '/';
    });
  }
  // With a leading zero, one device would have two names.
  return !name.empty() && std::ranges::all_of(name, absl::ascii_isdigit) &&
         (name == "0" || name.front() != '0');
}

std::vector<std::string> ParseDeviceList(std::string_view text) {
  std::vector<std::string> devices;
  for (std::string_view name : absl::StrSplit(text, ',')) {
    name = absl::StripAsciiWhitespace(name);
    if (!IsDeviceName(name)) break;
    if (std::ranges::count(devices, name) == 0) devices.emplace_back(name);
  }
  return devices;
}

void ShowOnlyDevices(const std::vector<std::string>& gpus,
                     std::map<std::string, std::string>& variables) {
  std::vector<std::string> shown = gpus;
  if (const auto own = variables.find(kVisibleDevices);
      own != variables.end()) {
    shown.clear();
    for (const std::string& name : ParseDeviceList(own->second)) {
      size_t index = std::ranges::find(gpus, name) - gpus.begin();
      if (size_t number = 0; absl::SimpleAtoi(name, &number)) index = number;
      if (index >= gpus.size()) break;
      shown.push_back(gpus[index]);
    }
  }
  variables[kVisibleDevices] = absl::StrJoin(shown, ",");
  if (shown.empty()) return;
  // A number must mean the same device to all tasks. CUDA counts the fastest
  // first, but nvidia-smi and container engines go by the bus. An inherited
  // list keeps the order that it was written for.
  constexpr char kOrder[] = "CUDA_DEVICE_ORDER";
  const char* order = std::getenv(kOrder);
  if (order == nullptr) {
    order = std::getenv(kVisibleDevices) ? "FASTEST_FIRST" : "PCI_BUS_ID";
  }
  variables[kOrder] = order;
}

}  // namespace penstock::runner::internal
