#include "penstock/runtime/runner/scheduling/resources.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/quantity.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// This keeps a count within an int. No machine has as many of anything.
constexpr double kHugeCount = 1e9;

absl::StatusOr<double> RequestedQuantity(std::string_view what,
                                         const std::string& request,
                                         const std::string& limit) {
  const std::string& text = request.empty() ? limit : request;
  if (text.empty()) return 0;
  if (const std::optional<double> amount = ir::ParseQuantity(text))
    return *amount;
  return penstock::internal::Invalid(
      "its ", what, request.empty() ? " limit, " : " request, ", Quoted(text),
      ", is not a quantity such as 500m or 2Gi");
}

std::string MemoryQuantity(double bytes) {
  const bool is_large = bytes >= 1 << 30;
  const double units = bytes / (is_large ? 1 << 30 : 1 << 20);
  return absl::StrCat(std::round(units * 100) / 100, is_large ? "Gi" : "Mi");
}

}  // namespace

absl::StatusOr<ResourceRequest> ParseRequest(const ResourceSettings& settings) {
  ResourceRequest request;
  PENSTOCK_ASSIGN_OR_RETURN(
      request.cpus,
      RequestedQuantity("CPU", settings.cpu_request, settings.cpu_limit));
  PENSTOCK_ASSIGN_OR_RETURN(request.memory_bytes,
                            RequestedQuantity("memory", settings.memory_request,
                                              settings.memory_limit));
  // A cluster too gives an accelerator only for a type and a count together.
  const std::string& type = settings.accelerator_type;
  if (type.empty() || settings.accelerator_count.empty()) return request;
  const std::optional<double> count =
      ir::ParseQuantity(settings.accelerator_count);
  if (!count || *count != std::floor(*count)) {
    return penstock::internal::Invalid("its accelerator count, ",
                                       Quoted(settings.accelerator_count),
                                       ", is not a whole number such as 1");
  }
  if (absl::StrContainsIgnoreCase(type, "gpu") ||
      absl::StrContainsIgnoreCase(type, "nvidia")) {
    request.gpus = static_cast<size_t>(std::min(*count, kHugeCount));
  } else if (*count > 0) {
    request.other_accelerator = type;
  }
  return request;
}

std::string DescribeExcess(const ResourceRequest& request,
                           const Capacity& capacity) {
  std::vector<std::string> parts;
  const auto add = [&](const auto& asked, std::string_view unit,
                       const auto& present) {
    parts.push_back(absl::StrCat(asked, unit, " (the run has ", present, ")"));
  };
  if (request.cpus > capacity.cpus)
    add(request.cpus, request.cpus == 1 ? " CPU" : " CPUs", capacity.cpus);
  if (request.memory_bytes > capacity.memory_bytes) {
    add(MemoryQuantity(request.memory_bytes), " of memory",
        MemoryQuantity(capacity.memory_bytes));
  }
  if (request.gpus > capacity.gpu_count()) {
    add(request.gpus, request.gpus == 1 ? " GPU" : " GPUs",
        capacity.gpu_count());
  }
  if (!request.other_accelerator.empty())
    add(Quoted(request.other_accelerator), "", 0);
  return absl::StrJoin(parts, " and ");
}

int DefaultJobs(const Capacity& capacity) {
  const double most = std::max(std::ceil(capacity.cpus),
                               static_cast<double>(capacity.gpu_count()));
  return static_cast<int>(std::clamp(most, 1.0, kHugeCount));
}

}  // namespace penstock::runner::internal
