#include "penstock/runtime/analysis/times/zone_guard.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

bool GivesTimes(const Node& node) {
  return node.type && node.type->kind == Kind::kTime;
}

// Whether the node's parameters are a TimeReading.
bool ReadsTimes(const Node& node) {
  return GivesTimes(node) &&
         (node.role == Node::Role::kInput ||
          (node.role == Node::Role::kMapper && node.name == "ToTime"));
}

// Returns the readers from which the times among `nodes` come.
std::vector<const Node*> ReadersBehind(std::span<const NodePtr> nodes) {
  std::vector<const Node*> readers;
  absl::flat_hash_set<std::string_view> seen;
  std::vector<NodePtr> waiting(nodes.begin(), nodes.end());
  while (!waiting.empty()) {
    const NodePtr node = std::move(waiting.back());
    waiting.pop_back();
    if (!GivesTimes(*node) || !seen.insert(node->digest).second) continue;
    if (ReadsTimes(*node)) readers.push_back(node.get());
    waiting.insert(waiting.end(), node->inputs.begin(), node->inputs.end());
  }
  return readers;
}

// Returns the zone of a calendar field, or nothing for any other node.
std::optional<Zone> CalendarZone(const Node& node) {
  if (node.inputs.size() != 2 || !node.inputs[1]->constant) return std::nullopt;
  return Zone::FromTable(*node.inputs[1]->constant);
}

class ZoneGuard {
 public:
  // `node` comes after its inputs.
  void See(const Node& node) {
    if (ReadsTimes(node))
      readings_[node.digest] = TimeReading::Load(node.parameters).value();
    const std::vector<const Node*> readers = ReadersBehind(node.inputs);
    if (readers.empty()) return;
    const std::optional<Zone> calendar = CalendarZone(node);
    const bool meets_zone =
        (calendar && !calendar->IsUtc()) ||
        std::ranges::any_of(readers, [&](const Node* reader) {
          return !readings_.at(reader->digest).zone.IsUtc();
        });
    for (const Node* reader : readers) {
      TimeReading& reading = readings_.at(reader->digest);
      if (!reading.zone.name().empty()) continue;
      reading.refuses_bare |= meets_zone;
      reading.refuses_offsets |= calendar && calendar->name().empty();
    }
  }

  bool idle() const { return readings_.empty(); }

  NodePtr Guarded(const NodePtr& node) {
    if (const auto done = guarded_.find(node); done != guarded_.end())
      return done->second;
    Node copy = *node;
    for (NodePtr& input : copy.inputs) input = Guarded(input);
    if (ReadsTimes(*node)) copy.parameters = readings_.at(node->digest).Save();
    const bool same =
        copy.inputs == node->inputs && copy.parameters == node->parameters;
    if (same) return guarded_[node] = node;
    return guarded_[node] = Remake(std::move(copy));
  }

 private:
  // By the digest of the reader.
  absl::flat_hash_map<std::string, TimeReading> readings_;
  absl::flat_hash_map<NodePtr, NodePtr> guarded_;
};

}  // namespace

std::vector<Zone> GivenZones(const NodePtr& node) {
  std::vector<Zone> zones;
  for (const Node* reader : ReadersBehind({&node, 1})) {
    Zone zone = TimeReading::Load(reader->parameters).value().zone;
    if (!zone.name().empty() && std::ranges::find(zones, zone) == zones.end())
      zones.push_back(std::move(zone));
  }
  return zones;
}

absl::Status GuardZones(std::span<NodePtr* const> roots) {
  std::vector<NodePtr> old_roots;
  for (const NodePtr* root : roots) old_roots.push_back(*root);
  ZoneGuard guard;
  absl::flat_hash_set<std::pair<std::string_view, bool>> columns;
  for (const NodePtr& node : InOrder(old_roots)) {
    if (node->role == Node::Role::kInput && GivesTimes(*node) &&
        !columns.emplace(node->name, node->type->list).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("the column ", Quoted(node->name),
                       " is read as a time with two sets of options"));
    }
    guard.See(*node);
  }
  if (guard.idle()) return absl::OkStatus();
  for (NodePtr* root : roots) *root = guard.Guarded(*root);
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal
