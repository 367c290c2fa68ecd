// The names of tasks for people. A task's path has every group that the
// compiler made, and only the numbers of its iterations. Its label has the
// groups that the user named, and ends with the items and rounds:
//
//   exit-scope-1/exit-handler-2/tune/for-loop-6[1]/train tune/train[rate=0.1]

#ifndef PENSTOCK_RUNTIME_RUNNER_LABELS_H_
#define PENSTOCK_RUNTIME_RUNNER_LABELS_H_

#include <string>
#include <string_view>

namespace penstock::runner {

// Whether `wanted`, which a user typed, names the task or something that holds
// it. It may be whole parts of the path, such as "for-loop-6[1]/train", or of
// the label, with any of its items: "train", "tune[rate=0.1]" or "[rate=0.1]".
bool Selects(std::string_view wanted, std::string_view path,
             std::string_view label);

// Returns the label of a task whose items are not known, such as
// "tune/train[1]".
std::string LabelOfPath(std::string_view path);

namespace internal {

// What a group is for, as told by the name that a compiler gives it.
enum class GroupRole { kUsers, kStructure, kRepeat, kRound };

// `outer` is the role of the nearest group around it that is not kStructure.
GroupRole RoleOfGroup(std::string_view name, GroupRole outer);

// Returns "round=3" for the group of that round.
std::string RoundItem(std::string_view name);

// Joins the parts of a label. `items` may be empty.
std::string MakeLabel(std::string_view names, std::string_view items);

}  // namespace internal

}  // namespace penstock::runner

#endif  // PENSTOCK_RUNTIME_RUNNER_LABELS_H_
