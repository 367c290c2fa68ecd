// A pipeline as nested boxes and arrows, labelled in a user's words.
//
//   std::cout << ToDot(Draw(compiled.document()));

#ifndef PENSTOCK_TOOLS_REPORT_DRAWING_DRAWING_H_
#define PENSTOCK_TOOLS_REPORT_DRAWING_DRAWING_H_

#include <string>
#include <vector>

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::graph {

// The first use of a DAG is always drawn in full. Further uses are, outermost
// first, until they have added this many boxes and arrows; the rest are folded.
inline constexpr int kMaxRepeatedParts = 5000;

// One use of a task of the IR. Boxes refer to each other by their positions.
struct Box {
  enum class Kind { kTask, kImporter, kGroup, kBranch, kLoop };

  Kind kind = Kind::kTask;
  // The task's key in its DAG. With its ancestors' keys, that identifies it.
  std::string name;
  // Lines of plain text, each of at most 200 bytes, with no control characters.
  std::vector<std::string> label;
  // Whether it starts even if what it waits for has failed.
  bool runs_after_failure = false;
  // The position of the enclosing box, or -1 for the pipeline itself.
  int parent = -1;
  // The boxes inside this one, each after those that it waits for. A folded DAG
  // has none.
  std::vector<int> children;
  // The siblings that it waits for.
  std::vector<int> after;
};

// The first box is the pipeline, and every box comes after its parent.
using Drawing = std::vector<Box>;

// `document` must have passed ir::Verify().
Drawing Draw(const ir::Document& document);

}  // namespace penstock::graph

#endif  // PENSTOCK_TOOLS_REPORT_DRAWING_DRAWING_H_
