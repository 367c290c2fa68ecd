// Reflective access to map fields whose values are messages. Protobuf's own
// keeps a deep copy of each map that it touches, at every level of nesting.

#ifndef PENSTOCK_COMPILER_IR_INTERNAL_MAPS_H_
#define PENSTOCK_COMPILER_IR_INTERNAL_MAPS_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "google/protobuf/map.h"
#include "google/protobuf/message.h"

namespace penstock::ir::internal {

template <typename T>
using Entries = std::vector<std::pair<std::string_view, const T*>>;

// Returns the positions of `keys`, in the order of their text. For many keys
// that lie all over the heap, it is several times as fast as std::sort.
std::vector<size_t> SortedOrder(const std::vector<std::string_view>& keys);

template <typename T>
void SortByKey(Entries<T>& entries) {
  constexpr size_t kFewEntries = 64;
  if (entries.size() <= kFewEntries) {
    return std::sort(entries.begin(), entries.end());
  }
  std::vector<std::string_view> keys;
  keys.reserve(entries.size());
  for (const auto& [key, value] : entries) keys.push_back(key);
  const Entries<T> unsorted = entries;
  std::ranges::transform(SortedOrder(keys), entries.begin(),
                         [&](size_t position) { return unsorted[position]; });
}

// Sorted by key.
template <typename T>
Entries<T> SortedEntries(const google::protobuf::Map<std::string, T>& map) {
  Entries<T> entries;
  entries.reserve(map.size());
  for (const auto& [key, value] : map) entries.emplace_back(key, &value);
  SortByKey(entries);
  return entries;
}

Entries<google::protobuf::Message> SortedEntries(
    const google::protobuf::Message& message,
    const google::protobuf::FieldDescriptor& field);

// Adds `key`, and returns its value.
google::protobuf::Message& AddEntry(
    google::protobuf::Message& message,
    const google::protobuf::FieldDescriptor& field, const std::string& key);

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_INTERNAL_MAPS_H_
