#include "penstock/sdk/graph/equality.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/implementation.h"
#include "penstock/sdk/json.h"

namespace penstock::internal {
namespace {

// Each Members() lists what is compared. The structured bindings stop compiling
// when a struct gains a member, which definition.h then needs as well.
auto Members(const Port& port) {
  const auto& [name, key, description, type, delivery, optional, default_value,
               choices, line, column] = port;
  return std::tie(name, key, description, type, delivery, optional,
                  default_value, choices);
}

auto Members(const Word& word) {
  const auto& [kind, text, port, items, else_items] = word;
  return std::tie(kind, text, port, items, else_items);
}

auto Members(const Container::FileOutput& output) {
  const auto& [port, path] = output;
  return std::tie(port, path);
}

auto Members(const Container& container) {
  const auto& [image, command, args, env, file_outputs, resources, passthroughs,
               program_name, program_path] = container;
  return std::tie(image, command, args, env, file_outputs, resources,
                  passthroughs, program_name, program_path);
}

auto Members(const GraphArgument& argument) {
  const auto& [kind, constant, text, task, port, operands] = argument;
  return std::tie(kind, constant, text, task, port, operands);
}

auto Members(const GraphTask& task) {
  const auto& [name, component, arguments, condition, retries, caching] = task;
  return std::tie(name, component, arguments, condition, retries, caching);
}

auto Members(const Implementation& implementation) {
  const auto& [kind, container, tasks, results, ir, on_host] = implementation;
  return std::tie(kind, container, tasks, results, ir, on_host);
}

auto Members(const Component& component) {
  const auto& [name, description, inputs, outputs, implementation] = component;
  return std::tie(name, description, inputs, outputs, implementation);
}

// The overloads are members of a class so that each can call all the others.
struct Same {
  template <typename T>
  bool operator()(const T& a, const T& b) const {
    if constexpr (requires { Members(a); }) {
      return (*this)(Members(a), Members(b));
    } else {
      return a == b;
    }
  }

  bool operator()(const Json& a, const Json& b) const {
    return a == b && a.ToString() == b.ToString();
  }

  template <typename... T>
  bool operator()(const std::tuple<T...>& a, const std::tuple<T...>& b) const {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return ((*this)(std::get<kIndex>(a), std::get<kIndex>(b)) && ...);
    }(std::index_sequence_for<T...>());
  }

  template <typename T>
  bool operator()(const std::vector<T>& a, const std::vector<T>& b) const {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), *this);
  }

  template <typename T>
  bool operator()(const std::map<std::string, T>& a,
                  const std::map<std::string, T>& b) const {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [&](const auto& x, const auto& y) {
                        return x.first == y.first &&
                               (*this)(x.second, y.second);
                      });
  }

  template <typename T>
  bool operator()(const std::optional<T>& a, const std::optional<T>& b) const {
    return a && b ? (*this)(*a, *b) : !a && !b;
  }

  template <typename T>
  bool operator()(const std::shared_ptr<T>& a,
                  const std::shared_ptr<T>& b) const {
    return a == b || (a && b && (*this)(*a, *b));
  }
};

}  // namespace

bool SameComponent(const Component& a, const Component& b) {
  return Same()(a, b);
}

}  // namespace penstock::internal
