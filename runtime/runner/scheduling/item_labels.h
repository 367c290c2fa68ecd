// Says in a few words which item an iteration of a loop has.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_ITEM_LABELS_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_ITEM_LABELS_H_

#include <cstddef>
#include <set>
#include <string>
#include <unordered_set>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/labels.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// The two halves of a label, while it is put together from the outside in.
struct LabelParts {
  void Add(const Task& task) {
    if (task.role == GroupRole::kRound) AddItem(RoundItem(task.name));
    if (task.role != GroupRole::kUsers || task.is_hidden) return;
    absl::StrAppend(&names, names.empty() ? "" : "/", task.title);
  }
  void AddItem(const std::string& item) {
    absl::StrAppend(&items, items.empty() || item.empty() ? "" : ",", item);
  }

  std::string names;
  std::string items;
};

class ItemLabels {
 public:
  // Both must outlive it.
  ItemLabels(const Iterator& iterator, const Payload& items);

  // Returns "rate=0.1", or for a dict those of its fields in which the items
  // differ, as in "layers=2,rate=0.1". The index stands in for what is long,
  // and is added if an earlier call gave the same text.
  std::string Of(size_t index);

 private:
  const Json& ItemAt(size_t index) const;

  const Iterator& iterator_;
  const Payload& items_;
  // The dotted names of the fields that are left out.
  std::set<std::string> shared_fields_;
  std::unordered_set<size_t> hashes_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_ITEM_LABELS_H_
