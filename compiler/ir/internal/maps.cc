#include "penstock/compiler/ir/internal/maps.h"

#include <cstdint>
#include <span>

#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"

namespace penstock::ir::internal {
namespace {

namespace ml = ml_pipelines;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

struct Accessor {
  const FieldDescriptor* field;
  void (*list)(const Message&, Entries<Message>&);
  Message& (*add)(Message&, const std::string&);
};

template <typename Owner, auto kGet, auto kMutable>
Accessor Access(std::string_view name) {
  return {Owner::descriptor()->FindFieldByName(name),
          [](const Message& message, Entries<Message>& entries) {
            const auto& map = (static_cast<const Owner&>(message).*kGet)();
            entries.reserve(map.size());
            for (const auto& [key, value] : map)
              entries.emplace_back(key, &value);
          },
          [](Message& message, const std::string& key) -> Message& {
            return (*(static_cast<Owner&>(message).*kMutable)())[key];
          }};
}

// The maps that grow with a pipeline. Others are left to protobuf.
const Accessor* FindAccessor(const FieldDescriptor& field) {
#define PENSTOCK_MAP(Owner, name) \
  Access<ml::Owner, &ml::Owner::name, &ml::Owner::mutable_##name>(#name)
  static const Accessor kAccessors[] = {
      PENSTOCK_MAP(TaskInputsSpec, parameters),
      PENSTOCK_MAP(TaskInputsSpec, artifacts),
      PENSTOCK_MAP(ComponentInputsSpec, parameters),
      PENSTOCK_MAP(ComponentInputsSpec, artifacts),
      PENSTOCK_MAP(ComponentOutputsSpec, parameters),
      PENSTOCK_MAP(ComponentOutputsSpec, artifacts),
      PENSTOCK_MAP(DagSpec, tasks),
      PENSTOCK_MAP(DagOutputsSpec, parameters),
      PENSTOCK_MAP(DagOutputsSpec, artifacts),
      PENSTOCK_MAP(PipelineSpec, components),
      PENSTOCK_MAP(PipelineDeploymentConfig, executors),
      PENSTOCK_MAP(PlatformSpec, platforms),
      PENSTOCK_MAP(PlatformDeploymentConfig, executors),
  };
#undef PENSTOCK_MAP
  const auto* found = std::ranges::find(kAccessors, &field, &Accessor::field);
  return found == std::end(kAccessors) ? nullptr : found;
}

struct RankedKey {
  uint64_t rank;
  size_t position;
};

// Reads the 8 bytes at `offset` as a number that sorts as they do.
uint64_t RankAt(std::string_view key, size_t offset) {
  uint64_t rank = 0;
  for (size_t i = offset; i < offset + sizeof rank; ++i) {
    rank = rank << 8 | (i < key.size() ? static_cast<uint8_t>(key[i]) : 0);
  }
  return rank;
}

// Sorts keys that agree up to `offset` by their next 8 bytes, and then each run
// of ties by the bytes after those. So a key is read once for 8 of its bytes,
// and not once for each comparison.
void SortFrom(size_t offset, std::span<RankedKey> ranked,
              const std::vector<std::string_view>& keys) {
  constexpr size_t kMaxRankedBytes = 64;
  if (offset == kMaxRankedBytes) {
    std::ranges::sort(ranked, {},
                      [&](RankedKey key) { return keys[key.position]; });
    return;
  }
  for (RankedKey& key : ranked) key.rank = RankAt(keys[key.position], offset);
  if (!std::ranges::is_sorted(ranked, {}, &RankedKey::rank)) {
    std::ranges::sort(ranked, {}, &RankedKey::rank);
  }
  while (!ranked.empty()) {
    size_t ties = 1;
    while (ties < ranked.size() && ranked[ties].rank == ranked[0].rank) ++ties;
    if (ties > 1) SortFrom(offset + sizeof(uint64_t), ranked.first(ties), keys);
    ranked = ranked.subspan(ties);
  }
}

}  // namespace

std::vector<size_t> SortedOrder(const std::vector<std::string_view>& keys) {
  std::vector<RankedKey> ranked(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) ranked[i].position = i;
  SortFrom(0, ranked, keys);
  std::vector<size_t> order(keys.size());
  std::ranges::transform(ranked, order.begin(), &RankedKey::position);
  return order;
}

Entries<Message> SortedEntries(const Message& message,
                               const FieldDescriptor& field) {
  Entries<Message> entries;
  if (const Accessor* accessor = FindAccessor(field)) {
    accessor->list(message, entries);
  } else {
    const auto& reflection = *message.GetReflection();
    std::string unused;  // Only a field that is a Cord would be copied here.
    for (int i = 0; i < reflection.FieldSize(message, &field); ++i) {
      const Message& entry = reflection.GetRepeatedMessage(message, &field, i);
      entries.emplace_back(entry.GetReflection()->GetStringReference(
                               entry, field.message_type()->map_key(), &unused),
                           &entry.GetReflection()->GetMessage(
                               entry, field.message_type()->map_value()));
    }
  }
  SortByKey(entries);
  return entries;
}

Message& AddEntry(Message& message, const FieldDescriptor& field,
                  const std::string& key) {
  if (const Accessor* accessor = FindAccessor(field)) {
    return accessor->add(message, key);
  }
  Message* entry = message.GetReflection()->AddMessage(&message, &field);
  entry->GetReflection()->SetString(entry, field.message_type()->map_key(),
                                    key);
  return *entry->GetReflection()->MutableMessage(
      entry, field.message_type()->map_value());
}

}  // namespace penstock::ir::internal
