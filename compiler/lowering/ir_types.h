// Types and constants as the IR's messages.

#ifndef PENSTOCK_COMPILER_LOWERING_IR_TYPES_H_
#define PENSTOCK_COMPILER_LOWERING_IR_TYPES_H_

#include <string>

#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"
#include "penstock/sdk/component.h"

namespace penstock::internal {

void WriteValue(const Json& constant, google::protobuf::Value& value);
void WriteSchema(const Type& type, ml_pipelines::ArtifactTypeSchema& schema);

// Declares `port` under `key`, as `type` whatever the port's own is.
void DeclareInput(const std::string& key, const Type& type, const Port& port,
                  ml_pipelines::ComponentSpec& component);
void DeclareOutput(const std::string& key, const Type& type,
                   const std::string& description,
                   ml_pipelines::ComponentSpec& component);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_IR_TYPES_H_
