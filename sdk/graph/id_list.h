// Lists that only one kind of id can index.
//
//   IdVector<StepId, std::string> names;
//   const StepId train = names.Add("train");
//   for (const StepId id : names.ids()) std::cout << names[id];

#ifndef PENSTOCK_SDK_GRAPH_ID_LIST_H_
#define PENSTOCK_SDK_GRAPH_ID_LIST_H_

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

namespace penstock::internal {

// The first `count` ids of a kind, for a `for` loop.
template <typename IdType>
class IdRange {
 public:
  struct Iterator {
    IdType operator*() const { return IdType(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;

    size_t index;
  };

  explicit IdRange(size_t count) : count_(count) {}

  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  size_t count_;
};

template <typename IdType, typename Storage>
class IdList {
 public:
  IdList() = default;
  explicit IdList(Storage items) : items_(std::move(items)) {}
  // Makes `count` items that have their default value.
  explicit IdList(size_t count) : items_(count) {}

  // Appends `item`, and returns its id.
  IdType Add(typename Storage::value_type item) {
    items_.push_back(std::move(item));
    return IdType(items_.size() - 1);
  }

  decltype(auto) operator[](IdType id) { return items_.at(id.index()); }
  decltype(auto) operator[](IdType id) const { return items_.at(id.index()); }

  // The ids of the items so far. A loop over them may add more.
  IdRange<IdType> ids() const { return IdRange<IdType>(items_.size()); }
  bool contains(IdType id) const { return id.index() < items_.size(); }

  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  Storage items_;
};

template <typename IdType, typename T>
using IdVector = IdList<IdType, std::vector<T>>;

// References to its items stay valid when more are added.
template <typename IdType, typename T>
using IdDeque = IdList<IdType, std::deque<T>>;

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_ID_LIST_H_
