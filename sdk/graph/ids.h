// The types that name the parts of a pipeline. Each is a position in one kind
// of list, and the C++ compiler refuses one kind in the place of another. No
// id means "none": what may be missing is a std::optional.

#ifndef PENSTOCK_SDK_GRAPH_IDS_H_
#define PENSTOCK_SDK_GRAPH_IDS_H_

#include <compare>
#include <cstddef>
#include <cstdint>

namespace penstock::internal {

// `Tag` only tells the kinds of id apart.
template <typename Tag>
class Id {
 public:
  constexpr explicit Id(size_t index) : index_(static_cast<uint32_t>(index)) {}

  constexpr size_t index() const { return index_; }

  friend constexpr auto operator<=>(const Id&, const Id&) = default;

 private:
  uint32_t index_;
};

// A node of the recorded graph, and the step that the compiler makes of it.
using StepId = Id<struct StepTag>;

// A step that holds other steps: the pipeline, a group, a loop or a branch. A
// scope serves wherever a step does, but not the other way round.
class ScopeId : public StepId {
 public:
  constexpr explicit ScopeId(StepId step) : StepId(step) {}
};

// The pipeline itself, which holds every other step.
inline constexpr ScopeId kRootScope{StepId(0)};

// An input port of a component or of the pipeline.
using InputId = Id<struct InputTag>;

// An output port of a component, or one of the values that a scope returns.
using OutputId = Id<struct OutputTag>;

// The output of a step that has only one, such as an importer.
inline constexpr OutputId kSoleOutput{0};

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_IDS_H_
