#include "penstock/runtime/runner/scheduling/resource_queue.h"

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "penstock/runtime/runner/scheduling/resources.h"

namespace penstock::runner::internal {
namespace {

using Ids = std::vector<TaskId>;
using Names = std::vector<std::string>;

// Each task's id is its ticket, so they count from 0.
void Add(ResourceQueue& queue, const ResourceRequest& request, int count = 1) {
  for (int i = 0; i < count; ++i) {
    const ResourceQueue::Ticket ticket = queue.NewTicket();
    queue.Add(ticket, ticket, request);
  }
}

Ids StartedAfter(ResourceQueue& queue, const Ids& ended = {}) {
  for (const TaskId task : ended) queue.Release(task);
  Ids started;
  while (const auto grant = queue.Take()) started.push_back(grant->task);
  return started;
}

TEST(ResourceQueueTest, TasksWithNoRequestFillTheJobs) {
  ResourceQueue queue({.cpus = 2}, 3);
  Add(queue, {}, 4);
  EXPECT_EQ(StartedAfter(queue), (Ids{0, 1, 2}));
}

TEST(ResourceQueueTest, TaskWithNoRequestKeepsOffRequestedCpus) {
  ResourceQueue queue({.cpus = 2}, 2);
  Add(queue, {.cpus = 2});
  Add(queue, {});
  EXPECT_EQ(StartedAfter(queue), Ids{0});
}

TEST(ResourceQueueTest, FractionsAddUpExactly) {
  ResourceQueue queue({.cpus = 0.3}, 9);
  Add(queue, {.cpus = 0.1}, 4);
  EXPECT_EQ(StartedAfter(queue), (Ids{0, 1, 2}));
}

TEST(ResourceQueueTest, SmallTasksPassALargeOneUntilOnlyTheyHoldItUp) {
  ResourceQueue queue({.cpus = 4}, 4);
  Add(queue, {.cpus = 2});
  Add(queue, {.cpus = 4});
  Add(queue, {.cpus = 1}, 100);
  EXPECT_EQ(StartedAfter(queue), (Ids{0, 2, 3}));
  EXPECT_EQ(StartedAfter(queue, {2}), Ids{4});
  EXPECT_EQ(StartedAfter(queue, {0, 3}), Ids{});
  EXPECT_EQ(StartedAfter(queue, {4}), Ids{1});
}

TEST(ResourceQueueTest, KeepsOnlyWhatTheLargeTaskNeeds) {
  ResourceQueue queue({.cpus = 4, .gpus = Names{"0", "1"}}, 4);
  Add(queue, {.gpus = 1});
  Add(queue, {.gpus = 2});
  Add(queue, {.gpus = 1}, 2);
  EXPECT_EQ(StartedAfter(queue), (Ids{0, 2}));
  Add(queue, {}, 3);
  EXPECT_EQ(StartedAfter(queue, {0}), (Ids{4, 5}));
  EXPECT_EQ(StartedAfter(queue, {2}), (Ids{1, 6}));
}

TEST(ResourceQueueTest, OversizedTaskRunsAloneWithOnlyTheGpusThatItAskedFor) {
  ResourceQueue queue({.memory_bytes = 8, .gpus = Names{"4", "7"}}, 4);
  Add(queue, {.memory_bytes = 9, .gpus = 1});
  Add(queue, {});
  Add(queue, {.gpus = 3});
  EXPECT_EQ(queue.Take().value().gpus, Names{"4"});
  EXPECT_EQ(StartedAfter(queue), Ids{});
  queue.Release(0);
  EXPECT_EQ(queue.Take().value().gpus, Names{});
  EXPECT_EQ(StartedAfter(queue), Ids{});
  queue.Release(1);
  EXPECT_EQ(queue.Take().value().gpus, (Names{"4", "7"}));
}

TEST(ResourceQueueTest, RandomTasksAllRunAndNeverExceedTheCapacity) {
  std::mt19937 random(17);
  ResourceQueue queue(
      {.cpus = 8, .memory_bytes = 16, .gpus = Names{"0", "1", "2"}}, 5);
  std::vector<ResourceRequest> requests(500);
  for (ResourceRequest& request : requests) {
    request = {static_cast<double>(1 + random() % 5),
               static_cast<double>(random() % 12), random() % 6 / 2};
    Add(queue, request);
  }
  std::map<TaskId, Names> running;
  for (size_t ended = 0; ended < requests.size(); ++ended) {
    while (const auto grant = queue.Take())
      running[grant->task] = grant->gpus.value();
    ResourceRequest sum;
    std::set<std::string> gpus;
    for (const auto& [task, names] : running) {
      sum.cpus += requests[task].cpus;
      sum.memory_bytes += requests[task].memory_bytes;
      sum.gpus += requests[task].gpus;
      gpus.insert(names.begin(), names.end());
    }
    ASSERT_LE(sum.cpus, 8);
    ASSERT_LE(sum.memory_bytes, 16);
    ASSERT_EQ(gpus.size(), sum.gpus);
    ASSERT_LE(running.size(), 5);
    ASSERT_FALSE(running.empty());
    const auto next = std::next(running.begin(), random() % running.size());
    queue.Release(running.extract(next).key());
  }
  EXPECT_EQ(queue.waiting(), 0);
}

TEST(ResourcesTest, LimitStandsInForAMissingRequest) {
  const ResourceRequest request =
      ParseRequest(
          {.cpu_request = "500m", .cpu_limit = "4", .memory_limit = "1Gi"})
          .value();
  EXPECT_EQ(request.cpus, 0.5);
  EXPECT_EQ(request.memory_bytes, 1 << 30);
}

TEST(ResourcesTest, NamesWhatIsWrongOrTooMuch) {
  EXPECT_EQ(
      ParseRequest({.memory_request = "lots"}).status().message(),
      "its memory request, 'lots', is not a quantity such as 500m or 2Gi");
  const auto excess = [](const ResourceSettings& settings) {
    return DescribeExcess(ParseRequest(settings).value(),
                          {.cpus = 2, .memory_bytes = 1 << 29});
  };
  EXPECT_EQ(excess({.cpu_limit = "2", .memory_limit = "512Mi"}), "");
  EXPECT_EQ(excess({.cpu_limit = "3", .memory_limit = "1.5Gi"}),
            "3 CPUs (the run has 2) and 1.5Gi of memory (the run has 512Mi)");
  EXPECT_EQ(
      excess({.accelerator_type = "NVIDIA_TESLA_T4", .accelerator_count = "1"}),
      "1 GPU (the run has 0)");
  EXPECT_EQ(
      excess({.accelerator_type = "google.com/tpu", .accelerator_count = "1"}),
      "'google.com/tpu' (the run has 0)");
}

}  // namespace
}  // namespace penstock::runner::internal
