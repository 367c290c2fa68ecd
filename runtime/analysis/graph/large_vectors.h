// Growth for vectors that may hold many megabytes, such as those of a
// vocabulary.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_LARGE_VECTORS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_LARGE_VECTORS_H_

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace penstock::analysis::internal {

// Makes room for `size` items in a vector or a string, and at least doubles its
// room if it has to grow. It asks the system for pages of 2 MiB, which spare
// most page faults, and most misses of the TLB in a hash table.
template <typename Vector>
void ReserveLarge(Vector& items, size_t size) {
  if (size <= items.capacity()) return;
  Vector larger;
  larger.reserve(std::max(size, 2 * items.capacity()));
  constexpr size_t kHugePage = size_t{2} << 20;
  auto* const begin = reinterpret_cast<char*>(larger.data());
  const size_t bytes = larger.capacity() * sizeof(typename Vector::value_type);
  const size_t lead = -reinterpret_cast<uintptr_t>(begin) % kHugePage;
  // A system that refuses gives ordinary pages.
  if (bytes >= lead + kHugePage)
    madvise(begin + lead, (bytes - lead) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  larger.insert(larger.end(), items.begin(), items.end());
  items = std::move(larger);
}

template <typename Vector>
void ResizeLarge(Vector& items, size_t size) {
  ReserveLarge(items, size);
  items.resize(size);
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_LARGE_VECTORS_H_
