// What the compiler finds out about a pipeline's structure, without the IR: for
// tools that draw, lint or run pipelines in their own way.
//
//   std::optional<Outline> outline = OutlineOf(pipeline, diagnostics);
//   for (int group : outline->Ancestors(*outline->Find("train"))) ...

#ifndef PENSTOCK_COMPILER_OUTLINE_H_
#define PENSTOCK_COMPILER_OUTLINE_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/pipeline.h"

namespace penstock {

// Steps refer to one another by their index in `steps`. A value is named like
// "rate" (an input), "train.model" or "for-loop-1.item".
struct Outline {
  enum class Kind {
    kPipeline,
    kTask,
    kImporter,
    kGroup,
    kLoop,
    kBranches,  // The branches of one If. A lone branch may go without.
    kBranch,
    kExitScope,  // A group for the body, and then the exit task.
  };

  struct Step {
    Kind kind;
    // The step's name in the IR, which no other step has.
    std::string name;
    Location location;
    // This is null unless the step is a task.
    std::shared_ptr<const Component> component;
    // Whether the compiler added it.
    bool is_added = false;

    // The pipeline has no parent, and has -1 here.
    int parent = -1;
    std::vector<int> children;
    // The siblings that it waits for.
    std::vector<int> dependencies;
    // The values that it reads or passes down, sorted.
    std::vector<std::string> inputs;
    // When the step runs, in CEL, or empty if it always does. The values that
    // the condition reads are sorted.
    std::string condition;
    std::vector<std::string> condition_inputs;
  };

  std::optional<int> Find(std::string_view name) const;

  // The groups that hold a step, from the pipeline inwards.
  std::vector<int> Ancestors(int step) const;

  // The values that the conditions of a step and its ancestors read, sorted.
  std::vector<std::string> ConditionInputs(int step) const;

  // The first is the pipeline.
  std::vector<Step> steps;
};

// Adds the pipeline's mistakes to `diagnostics`; nothing if one is an error.
std::optional<Outline> OutlineOf(const Pipeline& pipeline,
                                 Diagnostics& diagnostics);

}  // namespace penstock

#endif  // PENSTOCK_COMPILER_OUTLINE_H_
