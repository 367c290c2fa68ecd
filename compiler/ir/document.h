// All that an IR file holds.

#ifndef PENSTOCK_COMPILER_IR_DOCUMENT_H_
#define PENSTOCK_COMPILER_IR_DOCUMENT_H_

#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"

namespace penstock::ir {

inline constexpr char kSchemaVersion[] = "2.1.0";
// The key of Kubernetes settings in PlatformSpec.platforms.
inline constexpr char kKubernetesPlatform[] = "kubernetes";

struct Document {
  // The field `deployment_spec` of this stays empty: `deployment` has it,
  // typed.
  ml_pipelines::PipelineSpec spec;
  // What a file has under `deploymentSpec`.
  ml_pipelines::PipelineDeploymentConfig deployment;
  // A file's second document; empty if it has none.
  ml_pipelines::PlatformSpec platform;

  bool operator==(const Document& other) const;
};

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_DOCUMENT_H_
