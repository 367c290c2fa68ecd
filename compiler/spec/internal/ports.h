// The inputs and outputs of a v1 spec: as they are declared, and as their use
// in the command settles them.
//
// Raw {{$.inputs...}} or {{$.outputs...}} text counts as a use. A port of a
// value type is a parameter, but a file for inputPath, inputUri or outputUri.
// An input of an artifact type is open if inputValue reads it. An open input
// that is not used arrives as its argument comes, unless the command takes the
// executor input: then an unused open port is a file. The outputs named
// "MLPipeline UI metadata" and "MLPipeline Metrics" are always files.
//
// An input with a default is optional. A default of another type is ignored,
// with a warning unless it is empty, null or None. If a list has a dict as its
// default, or the reverse, the input becomes open and keeps the default's text.

#ifndef PENSTOCK_COMPILER_SPEC_INTERNAL_PORTS_H_
#define PENSTOCK_COMPILER_SPEC_INTERNAL_PORTS_H_

#include <map>
#include <string>
#include <vector>

#include "penstock/compiler/spec/internal/declared_types.h"
#include "penstock/compiler/spec/internal/spec_reader.h"
#include "penstock/sdk/component.h"

namespace penstock::internal {

// Public v1 specs are read leniently. The spec of a body in C++ is written for
// Penstock, so it is held to stricter rules.
enum class Dialect { kV1, kBody };

// Fills the ports of `component` with their declared types, or those of
// `overrides`. They have no delivery yet.
void ReadPorts(const SpecReader& reader, const YamlNode& spec, Dialect dialect,
               const TypeTable& declared,
               const std::map<std::string, std::string>& overrides,
               Component& component);

// What a command does with a port.
struct PortUse {
  // It takes the input's value, or writes the output as a parameter.
  bool value = false;
  // It takes the input's path or URI, or needs the output to be an artifact.
  bool file = false;
  // It writes the output to a path, which serves a parameter or an artifact.
  bool path = false;
};

struct PortUses {
  std::vector<PortUse> inputs;
  std::vector<PortUse> outputs;
  // The command can reach every port through {{$}}.
  bool executor_input = false;
};

// Gives each port its delivery and its final type. Ports past the end of
// `uses` are unused.
void SettlePorts(const SpecReader& reader, PortUses uses, Component& component);

// Reports ports that would have one name in the IR, and a second checkpoint.
void CheckPortKeys(const SpecReader& reader, const Component& component);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_INTERNAL_PORTS_H_
