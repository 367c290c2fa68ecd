// Reads a component: a v1 component.yaml, the spec of a body in C++, or IR.
//
//   Diagnostics diagnostics;
//   auto train = LoadComponent("train.yaml", diagnostics);
//   if (train == nullptr) std::cerr << diagnostics.ToString();
//
// Any number of threads may load at once, each with its own Diagnostics.

#ifndef PENSTOCK_COMPILER_SPEC_LOAD_H_
#define PENSTOCK_COMPILER_SPEC_LOAD_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/component.h"

namespace penstock {

struct LoadOptions {
  // From "NAME", "inputs.NAME" or "outputs.NAME" to a type, as a spec would
  // write it, that replaces the port's own.
  std::map<std::string, std::string> types;
  // From the url, name or digest of a graph's child to a local file. Nothing is
  // ever fetched. An entry of `imports` is looked up here too.
  std::map<std::string, std::string> children;
  // Whether a local run may start the commands outside a container.
  bool on_host = false;
  // For a body in C++: the NAME of its command, /penstock/bin/NAME, which by
  // default follows from the component's name, and the path of its binary.
  std::string program_name;
  std::string program_path;
  // If set, this is called with the path of each file of types that is read.
  std::function<void(const std::string&)> on_import;
};

// Returns null if it adds an error to `diagnostics`.
std::shared_ptr<const Component> LoadComponent(const std::string& path,
                                               Diagnostics& diagnostics,
                                               const LoadOptions& options = {});

// Does the same for a text. `file` is for diagnostics, and names a nameless
// spec.
std::shared_ptr<const Component> ParseComponent(
    std::string_view text, const std::string& file, Diagnostics& diagnostics,
    const LoadOptions& options = {});

// Whether the file declares types for specs to import, and no component.
bool IsTypesFile(const std::string& path);

// Returns the structs and enums that a file of types declares or imports, in
// the order of their names, or nothing if it adds an error.
std::optional<std::vector<Type>> LoadTypes(const std::string& path,
                                           Diagnostics& diagnostics,
                                           const LoadOptions& options = {});

}  // namespace penstock

#endif  // PENSTOCK_COMPILER_SPEC_LOAD_H_
