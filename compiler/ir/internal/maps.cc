#include "penstock/compiler/ir/internal/maps.h"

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

}  // namespace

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
  std::sort(entries.begin(), entries.end());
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
