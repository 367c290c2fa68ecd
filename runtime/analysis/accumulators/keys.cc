#include "penstock/runtime/analysis/accumulators/keys.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace penstock::analysis::internal::analyzers {
namespace {

constexpr size_t kMaxKeys = size_t{1} << 30;
// A key's slot is prefetched this many keys before it is looked up.
constexpr size_t kAhead = 16;

template <typename T>
uint64_t ReadAt(std::string_view text, size_t offset) {
  T value;
  std::memcpy(&value, text.data() + offset, sizeof value);
  return uint64_t{value} << (8 * offset);
}

// Returns the first 8 bytes of `text`, padded with zeros. It uses overlapping
// reads, since a copy of unknown size would be a call to memcpy.
uint64_t HeadOf(std::string_view text) {
  const size_t size = text.size();
  if (size >= 8) return ReadAt<uint64_t>(text, 0);
  if (size >= 4)
    return ReadAt<uint32_t>(text, 0) | ReadAt<uint32_t>(text, size - 4);
  if (size >= 2)
    return ReadAt<uint16_t>(text, 0) | ReadAt<uint16_t>(text, size - 2);
  return size == 1 ? ReadAt<uint8_t>(text, 0) : 0;
}

}  // namespace

void KeyList::CopyTo(size_t id, Array& array) const {
  array.type().kind == Kind::kText ? array.AddText(Text(id))
                                   : array.AddInteger(Integer(id));
}

uint32_t KeyList::Store(std::string_view long_text) {
  text_.append(long_text);
  ends_.push_back(text_.size());
  return static_cast<uint32_t>(kShort + ends_.size() - 1);
}

void KeyList::Add(std::string_view text) {
  Key& key = keys_.emplace_back();
  key.head = HeadOf(text);
  key.hash = static_cast<uint32_t>(XXH3_64bits(text.data(), text.size()));
  key.place =
      text.size() <= kShort ? static_cast<uint32_t>(text.size()) : Store(text);
}

void KeyList::Add(const KeyList& from, size_t id) {
  Key& key = keys_.emplace_back(from.keys_[id]);
  if (key.place > kShort) key.place = Store(from.Text(id));
}

void KeyList::Clear() {
  keys_.clear();
  text_.clear();
  ends_.resize(1);
}

void KeyList::Save(Encoder& out) const {
  out.Put<uint64_t>(size());
  for (size_t id = 0; id < size(); ++id) out.Put(Text(id));
}

void KeyList::Load(Decoder& in) {
  const size_t count = in.GetCount(sizeof(uint64_t));
  keys_.reserve(count);
  for (size_t id = 0; id < count; ++id) Add(in.GetText());
}

void KeyListIndex::Reserve(size_t keys, const KeyList& list) {
  if (2 * keys <= slots_.size()) return;
  // The list has all the hashes, so the old slots can go first.
  slots_ = std::vector<uint32_t>();
  slots_.resize(std::bit_ceil(2 * keys));
  uint32_t* const slots = slots_.data();
  const auto mask = static_cast<uint32_t>(slots_.size() - 1);
  for (uint32_t id = 0; id < list.size(); ++id) {
    if (id + kAhead < list.size())
      __builtin_prefetch(&slots[list.keys_[id + kAhead].hash & mask]);
    const uint32_t hash = list.keys_[id].hash;
    uint32_t place = hash & mask;
    while (slots[place] != 0) place = (place + 1) & mask;
    slots[place] = (hash & ~mask) | (id + 1);
  }
}

absl::Status KeyListIndex::Insert(const KeyList& from, size_t first,
                                  std::span<uint32_t> ids, KeyList& list) {
  if (list.size() + ids.size() > kMaxKeys) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "there are too many distinct values: the limit is about ", kMaxKeys));
  }
  Reserve(list.size() + ids.size(), list);
  uint32_t* const slots = slots_.data();
  const auto mask = static_cast<uint32_t>(slots_.size() - 1);
  const KeyList::Key* const wanted = from.keys_.data() + first;
  const size_t known = from.size() - first;

  for (size_t i = 0; i < ids.size(); ++i) {
    if (i + 2 * kAhead < known) {
      __builtin_prefetch(&slots[wanted[i + 2 * kAhead].hash & mask]);
      const uint32_t slot = slots[wanted[i + kAhead].hash & mask] & mask;
      __builtin_prefetch(list.keys_.data() + slot - (slot != 0));
    }
    const KeyList::Key key = wanted[i];
    const auto holds = [&](uint32_t id) {
      const KeyList::Key& other = list.keys_[id];
      return other.head == key.head &&
             (key.place <= KeyList::kShort
                  ? other.place == key.place
                  : list.Text(id) == from.Text(first + i));
    };
    for (uint32_t place = key.hash & mask;; place = (place + 1) & mask) {
      const uint32_t slot = slots[place];
      if (slot == 0) {
        ids[i] = static_cast<uint32_t>(list.size());
        slots[place] = (key.hash & ~mask) | (ids[i] + 1);
        list.Add(from, first + i);
        break;
      }
      if (((slot ^ key.hash) & ~mask) == 0 && holds((slot & mask) - 1)) {
        ids[i] = (slot & mask) - 1;
        break;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal::analyzers
