#include "penstock/runtime/analysis/accumulators/key_finder.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {

absl::StatusOr<const uint32_t*> KeyFinder::ByValue(const Cells& cells,
                                                   Kind kind,
                                                   KeyListIndex& index,
                                                   KeyList& list) {
  batch_.Clear();
  batch_.AddEach(cells, kind);
  uint32_t* ids = ids_.Get<uint32_t>(cells.size);
  PENSTOCK_RETURN_IF_ERROR(index.Insert(batch_, 0, {ids, cells.size}, list));
  return ids;
}

void KeyFinder::ForgetCodes() {
  for (const uint32_t code : used_codes_) by_code_[code] = 0;
  used_codes_.clear();
}

const uint32_t* KeyFinder::ByCode(const Cells& cells, KeyList& list) {
  if (cells.dictionary_id != dictionary_id_) {
    ForgetCodes();
    dictionary_id_ = cells.dictionary_id;
  }
  if (by_code_.size() < cells.dictionary_size)
    by_code_.resize(cells.dictionary_size);
  const size_t size = cells.size;
  const int32_t* const codes = cells.codes;
  uint32_t* const by_code = by_code_.data();
  uint32_t* const ids = ids_.Get<uint32_t>(size);

  if (used_codes_.size() < cells.dictionary_size) {
    // Whether a code is new is hard to predict, so they are collected first,
    // without a branch.
    uint32_t* const fresh = ids;
    size_t count = 0;
    for (size_t i = 0; i < size; ++i) {
      const int32_t code = codes[i];
      fresh[count] = code;
      count += by_code[code] == 0;
    }
    // The batch may have a new code several times.
    const auto known = static_cast<uint32_t>(list.size());
    uint32_t added = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint32_t code = fresh[i];
      if (by_code[code] != 0) continue;
      fresh[added++] = code;
      by_code[code] = known + added;
    }
    constexpr size_t kUsualEntries = 1 << 17;
    if (known == 0)
      list.Reserve(std::min(cells.dictionary_size, kUsualEntries));
    list.AddEach(cells.values<std::string_view>(), {fresh, added});
    used_codes_.insert(used_codes_.end(), fresh, fresh + added);
  }
  for (size_t i = 0; i < size; ++i) ids[i] = by_code[codes[i]] - 1;
  return ids;
}

}  // namespace penstock::analysis::internal::analyzers
