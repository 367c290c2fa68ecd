// The handles that a preprocessing function works with.
//
//   void Preprocess(Inputs& in, Outputs& out) {
//     auto x = in.Number("x");
//     auto shifted = x - Min(x);
//     out.Add("scaled", shifted / Max(shifted));
//   }
//
// The function only records a graph. Handles are immutable and cheap to copy.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_COLUMNS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_COLUMNS_H_

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

NodePtr MakeInput(std::string_view name, Type type);
NodePtr MakeLiteral(double value);
NodePtr MakeLiteral(int64_t value);
NodePtr MakeLiteral(bool value);
NodePtr MakeLiteral(std::string_view value);

struct Named {
  std::string name;
  NodePtr node;
};

// Whether a C++ value can stand for a column of T.
template <typename V, typename T>
concept LiteralOf =
    (std::same_as<T, bool> && std::same_as<V, bool>) ||
    (std::same_as<T, int64_t> && std::integral<V> && !std::same_as<V, bool>) ||
    (std::same_as<T, double> && std::is_arithmetic_v<V> &&
     !std::same_as<V, bool>) ||
    (std::same_as<T, std::string> && std::convertible_to<V, std::string_view>);

}  // namespace internal

// A value of T for each row. A literal, or a statistic such as Mean(x), is a
// column that has the same value in every row.
template <typename T>
class Column {
 public:
  template <internal::LiteralOf<T> V>
  Column(const V& value)  // NOLINT(google-explicit-constructor)
      : node_(internal::MakeLiteral(
            std::conditional_t<std::same_as<T, std::string>, std::string_view,
                               T>(value))) {}

  // For Penstock's own use.
  explicit Column(internal::NodePtr node) : node_(std::move(node)) {}
  const internal::NodePtr& internal_node() const { return node_; }

 private:
  internal::NodePtr node_;
};

// A result with many rows, such as a vocabulary, that mappers look values up
// in. `Layout` says which arrays it has; tables.h lists the layouts.
template <typename Layout>
class Table {
 public:
  // For Penstock's own use.
  explicit Table(internal::NodePtr node) : node_(std::move(node)) {}
  const internal::NodePtr& internal_node() const { return node_; }

 private:
  internal::NodePtr node_;
};

// The columns of the data, by name. Only those that an output needs are read.
class Inputs {
 public:
  template <typename T>
  Column<T> Get(std::string_view name) const {
    return Column<T>(internal::MakeInput(name, internal::kTypeOf<T>));
  }

  Column<double> Number(std::string_view name) const {
    return Get<double>(name);
  }
  Column<int64_t> Integer(std::string_view name) const {
    return Get<int64_t>(name);
  }
  Column<bool> Boolean(std::string_view name) const { return Get<bool>(name); }
  Column<std::string> Text(std::string_view name) const {
    return Get<std::string>(name);
  }
  Column<std::vector<double>> Numbers(std::string_view name) const {
    return Get<std::vector<double>>(name);
  }
  Column<std::vector<int64_t>> Integers(std::string_view name) const {
    return Get<std::vector<int64_t>>(name);
  }
  Column<std::vector<std::string>> Texts(std::string_view name) const {
    return Get<std::vector<std::string>>(name);
  }
};

class Outputs {
 public:
  // A column of the transformed data.
  template <typename T>
  void Add(std::string name, const Column<T>& column) {
    columns_.push_back({std::move(name), column.internal_node()});
  }

  // Stores a statistic or a table in the fitted transform, to be read with
  // FittedTransform::Kept().
  template <typename T>
  void Keep(std::string name, const Column<T>& statistic) {
    kept_.push_back({std::move(name), statistic.internal_node()});
  }
  template <typename Layout>
  void Keep(std::string name, const Table<Layout>& table) {
    kept_.push_back({std::move(name), table.internal_node()});
  }

 private:
  friend class Plan;

  std::vector<internal::Named> columns_;
  std::vector<internal::Named> kept_;
};

using Function = std::function<void(Inputs&, Outputs&)>;

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_COLUMNS_H_
