// What can be done for a compiled pipeline that is used as a step. Its groups
// stay as they are, but its importers and retries are made to work.

#ifndef PENSTOCK_COMPILER_LOWERING_FIT_PIPELINE_H_
#define PENSTOCK_COMPILER_LOWERING_FIT_PIPELINE_H_

#include <string>

#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// A cluster gives all importers of one URI the same artifact, and no step can
// take that twice. This tells the importer of the task `name` from the others.
void NameImporter(const std::string& name,
                  ml_pipelines::PipelineDeploymentConfig::ImporterSpec& spec);

// `pipeline` is what the task `step` runs.
void FitPipeline(const PipelinePlan& plan, StepId step, ir::Document& pipeline);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_FIT_PIPELINE_H_
