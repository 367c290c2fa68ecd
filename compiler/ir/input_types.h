// The types of a pipeline's inputs, with their structs and enums.
//
// The IR knows only STRUCT, LIST and STRING. So the rest travels as JSON Schema
// in the last line of the input's description, which every SDK and server keeps
// and none interprets. Here that line is broken in three:
//
//   Penstock type: {"$ref":"#/$defs/Trial","$defs":{"Trial":{"type":"object",
//   "properties":{"rate":{"type":"number"},"layers":{"type":"integer",
//   "default":2}},"required":["rate"],"additionalProperties":false}}}

#ifndef PENSTOCK_COMPILER_IR_INPUT_TYPES_H_
#define PENSTOCK_COMPILER_IR_INPUT_TYPES_H_

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "nlohmann/json_fwd.hpp"
#include "penstock/sdk/types.h"

namespace penstock::ir {

struct Document;

struct TypedInput {
  // As the user wrote it, without the line of the type.
  std::string description;
  // Its `declared` has the fields or enumerators, if the IR describes them.
  Type type;
};

// Returns each parameter of a run, by its name. Fails if the line of a type is
// damaged.
absl::StatusOr<std::map<std::string, TypedInput>> TypedInputs(
    const Document& document);

// These add the line for `type` to a description, and take it out again. A type
// that holds no struct or enum gets no line.
std::string WithTypeLine(std::string_view description, const Type& type);
std::string WithoutTypeLine(std::string_view description);

// Returns the value of the input `name` with the defaults of its fields filled
// in. An error reads as "trials[2].rate: 'fast' is not a number".
absl::StatusOr<nlohmann::json> ConformInput(const std::string& name,
                                            const Type& type,
                                            const nlohmann::json& value);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_INPUT_TYPES_H_
