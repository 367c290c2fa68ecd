#include "penstock/runtime/runner/provenance/inputs.h"

namespace penstock::runner::internal {

Ports InputValues(const Component& root, const Bindings& arguments) {
  Ports values;
  for (const auto& [name, input] : root.input_parameters) {
    PayloadPtr value = Find(arguments.parameters, name);
    if (value == nullptr) value = input.default_value;
    if (value != nullptr) values.parameters[name] = value->parameter;
  }
  for (const auto& [name, input] : root.input_artifacts) {
    if (const PayloadPtr value = Find(arguments.artifacts, name))
      values.artifacts[name] = {value->artifacts, input.is_list};
  }
  return values;
}

}  // namespace penstock::runner::internal
