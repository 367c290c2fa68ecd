#include "penstock/runtime/runner/scheduling/resource_queue.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace penstock::runner::internal {
namespace {

constexpr double kPartsOfCpu = 1e6;

int64_t WholeAmount(double amount) {
  return std::llround(std::min(amount, 1e18));
}

template <typename Amounts>
bool FitsIn(const Amounts& wanted, const Amounts& room) {
  return std::ranges::equal(wanted, room, std::less_equal());
}

// No amount falls below zero.
template <typename Amounts>
void Deduct(const Amounts& taken, Amounts& room) {
  for (size_t i = 0; i < room.size(); ++i)
    room[i] = std::max<int64_t>(room[i] - taken[i], 0);
}

}  // namespace

ResourceQueue::ResourceQueue(Capacity capacity, int jobs)
    : capacity_(std::move(capacity)),
      total_{jobs, WholeAmount(capacity_.cpus * kPartsOfCpu),
             WholeAmount(capacity_.memory_bytes),
             static_cast<int64_t>(capacity_.gpu_count())},
      free_(total_),
      gpu_holders_(capacity_.gpu_count()) {}

void ResourceQueue::Add(Ticket ticket, TaskId task,
                        const ResourceRequest& request) {
  const size_t gpus = std::min(request.gpus, capacity_.gpu_count());
  Claim claim{task, total_, gpus};
  if (DescribeExcess(request, capacity_).empty()) {
    const int64_t share = total_[1] / total_[0];
    claim.amounts = {
        1, request.cpus > 0 ? WholeAmount(request.cpus * kPartsOfCpu) : share,
        WholeAmount(request.memory_bytes), static_cast<int64_t>(gpus)};
  }
  waiting_.emplace(ticket, claim);
}

std::optional<ResourceQueue::Grant> ResourceQueue::Take() {
  // This is what is free, and not kept for an older task.
  Amounts open = free_;
  // This is what would be free if only older tasks were running.
  Amounts after_elders = total_;
  auto elder = running_.begin();
  for (const auto& [ticket, claim] : waiting_) {
    if (open[0] == 0) break;
    if (FitsIn(claim.amounts, open)) return GrantTo(ticket);
    for (; elder != running_.end() && elder->first < ticket; ++elder)
      Deduct(elder->second.amounts, after_elders);
    if (FitsIn(claim.amounts, after_elders)) {
      Deduct(claim.amounts, open);
      Deduct(claim.amounts, after_elders);
    }
  }
  return std::nullopt;
}

ResourceQueue::Grant ResourceQueue::GrantTo(Ticket ticket) {
  const Claim& claim =
      running_.insert(waiting_.extract(ticket)).position->second;
  Deduct(claim.amounts, free_);
  Grant grant{claim.task};
  if (!capacity_.gpus) return grant;
  std::vector<std::string>& gpus = grant.gpus.emplace();
  for (size_t i = 0; gpus.size() < claim.gpus; ++i) {
    if (gpu_holders_[i]) continue;
    gpu_holders_[i] = ticket;
    gpus.push_back((*capacity_.gpus)[i]);
  }
  return grant;
}

void ResourceQueue::Release(Ticket ticket) {
  const auto ended = running_.extract(ticket);
  std::ranges::transform(free_, ended.mapped().amounts, free_.begin(),
                         std::plus());
  for (std::optional<Ticket>& holder : gpu_holders_) {
    if (holder == ticket) holder.reset();
  }
}

void ResourceQueue::RemoveIf(absl::FunctionRef<bool(TaskId)> leaves) {
  std::erase_if(waiting_,
                [&](const auto& entry) { return leaves(entry.second.task); });
}

}  // namespace penstock::runner::internal
