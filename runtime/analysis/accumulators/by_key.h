// The base of accumulators that keep a state for each distinct key.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_BY_KEY_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_BY_KEY_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/accumulators/key_finder.h"
#include "penstock/runtime/analysis/accumulators/keys.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/large_vectors.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {

// Keys and their states: `states[id]` belongs to key `id`. A key whose state is
// empty counts as absent.
template <typename State>
struct Entries {
  KeyList keys;
  std::vector<State> states;
};

// `State` is one of the structs in states.h. Text that comes as dictionary
// codes is accumulated by code, with no hashing. It meets the hash table only
// when it is merged, once for each entry of the dictionary.
template <typename State>
class ByKey : public Accumulator {
 public:
  explicit ByKey(Kind key_kind) : key_kind_(key_kind) {}

  Kind key_kind() const { return key_kind_; }

  size_t KeyCount() const override {
    return distinct_.keys.size() + loose_.keys.size();
  }

  void EndChunk() override {
    finder_ = {};
    index_ = {};
  }

  absl::Status Merge(Accumulator& other) override {
    const auto& later = static_cast<ByKey&>(other);
    PENSTOCK_RETURN_IF_ERROR(Settle());
    PENSTOCK_RETURN_IF_ERROR(Absorb(later.distinct_));
    return Absorb(later.loose_);
  }

  void Save(Encoder& out) override {
    for (const Entries<State>* entries : {&distinct_, &loose_}) {
      entries->keys.Save(out);
      PutStructs(entries->states, out);
    }
  }

  void Load(Decoder& in) override {
    for (Entries<State>* entries : {&distinct_, &loose_}) {
      entries->keys.Load(in);
      entries->states = GetStructs<State>(in);
      if (entries->states.size() != entries->keys.size()) in.Fail();
    }
  }

  // Returns the entries, with each key once. It frees the hash table, which is
  // made again if it is needed.
  absl::StatusOr<Entries<State>*> Distinct() {
    PENSTOCK_RETURN_IF_ERROR(Settle());
    index_ = {};
    return &distinct_;
  }

 protected:
  // Value i of a batch belongs to states[ids[i]].
  struct Places {
    State* states;
    const uint32_t* ids;
  };

  // Finds a state for each key of a batch in the quickest way. Equal keys may
  // get different states, which Distinct() merges.
  absl::StatusOr<Places> Find(const Cells& keys) {
    if (!keys.codes) return FindByValue(keys);
    if (loose_.states.size() > kMaxLoose) PENSTOCK_RETURN_IF_ERROR(Settle());
    const uint32_t* ids = finder_.ByCode(keys, loose_.keys);
    loose_.states.resize(loose_.keys.size());
    return Places{loose_.states.data(), ids};
  }

  // Works like Find(), but equal keys get equal ids throughout a chunk.
  absl::StatusOr<Places> FindByValue(const Cells& keys) {
    PENSTOCK_ASSIGN_OR_RETURN(
        const uint32_t* ids,
        finder_.ByValue(keys, key_kind_, index_, distinct_.keys));
    ResizeLarge(distinct_.states, distinct_.keys.size());
    return Places{distinct_.states.data(), ids};
  }

 private:
  // `loose_` is merged when it has this many entries. It would otherwise grow
  // without end when the dictionary keeps changing.
  static constexpr size_t kMaxLoose = size_t{1} << 18;

  absl::Status Settle() {
    if (loose_.states.empty()) return absl::OkStatus();
    finder_.ForgetCodes();
    return Absorb(std::exchange(loose_, {}));
  }

  absl::Status Absorb(const Entries<State>& from) {
    std::array<uint32_t, 512> ids;
    for (size_t first = 0; first < from.states.size(); first += ids.size()) {
      const size_t count = std::min(ids.size(), from.states.size() - first);
      PENSTOCK_RETURN_IF_ERROR(
          index_.Insert(from.keys, first, {ids.data(), count}, distinct_.keys));
      ResizeLarge(distinct_.states, distinct_.keys.size());
      State* const states = distinct_.states.data();
      const State* const later = from.states.data() + first;
      for (size_t i = 0; i < count; ++i) __builtin_prefetch(&states[ids[i]]);
      for (size_t i = 0; i < count; ++i) states[ids[i]].Merge(later[i]);
    }
    return absl::OkStatus();
  }

  Kind key_kind_;
  Entries<State> distinct_;
  KeyListIndex index_;
  // The entries that were found by code. A key may be here several times, and
  // in `distinct_` too.
  Entries<State> loose_;
  KeyFinder finder_;
};

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_BY_KEY_H_
