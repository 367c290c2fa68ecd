// The plain model of a component: its ports, and what runs. Get one from a
// generated class's Definition(), or from compiler/spec/load.h.

#ifndef PENSTOCK_SDK_COMPONENT_H_
#define PENSTOCK_SDK_COMPONENT_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "penstock/sdk/json.h"
#include "penstock/sdk/types.h"

namespace penstock {
namespace internal {
struct Implementation;
}  // namespace internal

// An input or an output.
struct Port {
  // How the data reaches the component's command, or leaves it.
  enum class Delivery {
    kValue,   // As a parameter.
    kFile,    // As an artifact.
    kBoth,    // An input that is read both ways.
    kEither,  // As the argument comes, or as the consumers need it.
  };

  // As the spec has it, such as "Log dir URI".
  std::string name;
  // As the IR has it, such as "log_dir_uri".
  std::string key;
  std::string description;
  // What may be connected. The compiler adds a step between a value and a file
  // where the delivery needs one.
  Type type;
  Delivery delivery = Delivery::kValue;

  // These are for inputs. One that has a default is optional.
  bool optional = false;
  std::optional<Json> default_value;
  // If there are any, the only values allowed.
  List choices;

  // Where the spec declares it, counting from 1.
  int line = 0;
  int column = 0;
};

// Immutable once shared, so any number of threads may use one.
struct Component {
  std::string name;
  std::string description;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::shared_ptr<const internal::Implementation> implementation;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_COMPONENT_H_
