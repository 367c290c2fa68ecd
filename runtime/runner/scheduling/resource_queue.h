// Decides which of the ready tasks run together, by what they ask for.
//
// The oldest task that fits starts first, so younger tasks use the room that a
// large one cannot use yet. But once a task would fit if no younger one were
// running, what it needs is kept for it. It thus waits for older tasks, and
// then only for the younger ones that are running at that time.
//
// With 4 CPUs, say that A has 2, B wants 4, and many later tasks want 1. Those
// run in pairs for as long as A does. After that no more of them start, and B
// follows the last pair.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_RESOURCE_QUEUE_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_RESOURCE_QUEUE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "penstock/runtime/runner/scheduling/resources.h"
#include "penstock/runtime/runner/workflow/templates.h"

namespace penstock::runner::internal {

class ResourceQueue {
 public:
  // A task's place in line. An older task has a lower one.
  using Ticket = uint64_t;

  struct Grant {
    TaskId task = 0;
    // It has no value if the capacity has none.
    std::optional<std::vector<std::string>> gpus;
  };

  // At most `jobs` tasks run at once. One that asks for no CPUs counts as one
  // job's share of them.
  ResourceQueue(Capacity capacity, int jobs);

  Ticket NewTicket() { return next_ticket_++; }

  // Lines up a task, which holds nothing while it waits. If it asks for more
  // than there is, it will run alone. A released ticket may be used again.
  void Add(Ticket ticket, TaskId task, const ResourceRequest& request);

  // Returns a task that may start now. It holds its resources until Release().
  std::optional<Grant> Take();
  void Release(Ticket ticket);

  // Removes the waiting tasks for which `leaves` returns true.
  void RemoveIf(absl::FunctionRef<bool(TaskId)> leaves);

  size_t waiting() const { return waiting_.size(); }

 private:
  // These are jobs, millionths of a CPU, bytes and GPUs. Whole numbers add up
  // without error.
  using Amounts = std::array<int64_t, 4>;

  struct Claim {
    TaskId task = 0;
    Amounts amounts = {};
    size_t gpus = 0;
  };

  Grant GrantTo(Ticket ticket);

  const Capacity capacity_;
  const Amounts total_;
  Amounts free_;
  Ticket next_ticket_ = 0;
  std::map<Ticket, Claim> waiting_;
  std::map<Ticket, Claim> running_;
  // For each GPU, the task that has it.
  std::vector<std::optional<Ticket>> gpu_holders_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_RESOURCE_QUEUE_H_
