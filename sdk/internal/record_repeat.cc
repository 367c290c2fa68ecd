// Records Repeat as groups and branches, since the IR has no such loop.
//
// A run of n rounds is the first half of them, and then an If: where the test
// holds it gives that half's result, and otherwise it runs the second half.
// Each half is made in the same way. So there are n - 1 tests, scopes nest only
// as deep as the logarithm of n, and that is also how many tests follow the
// round that converged. Argo refuses a depth of 100, and a cluster spends pods
// on every test, so neither n nested branches nor n in a row would do.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/internal/nodes.h"
#include "penstock/sdk/internal/recorder.h"

namespace penstock::internal {
namespace {

class RoundRecorder {
 public:
  RoundRecorder(const GraphPtr& graph, const Rounds& rounds, Site site)
      : graph_(graph), rounds_(rounds), site_(site) {}

  // Adds `count` rounds to the current scope, and returns the step that has the
  // results of the last one that runs.
  NodeRef Record(int first, int count, const std::vector<ExprPtr>& state) {
    if (count == 1) {
      return RecordGroup(
          graph_, "round-" + std::to_string(first),
          [&] { return rounds_.body(state, first); }, site_);
    }
    const int half = count / 2;
    const NodeRef earlier = Record(first, half, state);
    const std::vector<ExprPtr> so_far = ResultsOf(earlier);
    const ExprPtr test = rounds_.until(so_far);
    NodeRef choice = RecordChoice(graph_, site_);
    AddWait(choice, earlier, site_);
    RecordBranch(choice, test, [&] { return Return(so_far); }, "done", site_);
    RecordBranch(
        choice, nullptr,
        [&] {
          return Return(ResultsOf(Record(first + half, count - half, so_far)));
        },
        "from round " + std::to_string(first + half), site_);
    return choice;
  }

  std::vector<ExprPtr> ResultsOf(const NodeRef& step) const {
    std::vector<ExprPtr> results;
    for (const OutputId output : IdRange<OutputId>(rounds_.result_count)) {
      results.push_back(OutputOf(step, output));
    }
    return results;
  }

 private:
  // A branch can give only a list of artifacts that it makes, so a loop in it
  // hands on the items of any other.
  std::vector<BodyResult> Return(const std::vector<ExprPtr>& values) {
    std::vector<BodyResult> results;
    for (ExprPtr value : values) {
      if (value->type.kind == Type::Kind::kArtifactList &&
          value->scope_depth < graph_->nodes[graph_->scope].depth) {
        const auto hand_on = [](ExprPtr item, const ExprPtr&) {
          return std::vector<BodyResult>{{std::move(item)}};
        };
        value = OutputOf(
            RecordLoop(graph_, value, /*is_indexed=*/false, hand_on, {}, site_),
            kSoleOutput);
      }
      results.push_back({std::move(value)});
    }
    return results;
  }

  const GraphPtr& graph_;
  const Rounds& rounds_;
  Site site_;
};

}  // namespace

NodeRef RecordRepeat(const GraphPtr& graph, const Rounds& rounds,
                     const RepeatOptions& options, Site site) {
  const bool is_valid = options.at_most >= 1 && options.at_most <= kMaxRounds;
  if (!is_valid) {
    graph->mistakes.push_back({site, "Repeat needs an at_most from 1 to " +
                                         std::to_string(kMaxRounds) + ", not " +
                                         std::to_string(options.at_most)});
  }
  graph->has_rounds = true;
  std::vector<ExprPtr> start;
  for (const BodyResult& part : rounds.start) start.push_back(part.value);
  RoundRecorder recorder(graph, rounds, site);
  NodeRef group = RecordGroup(
      graph, "repeat",
      [&] {
        std::vector<BodyResult> results;
        for (ExprPtr& value : recorder.ResultsOf(
                 recorder.Record(1, is_valid ? options.at_most : 1, start))) {
          results.push_back({std::move(value)});
        }
        return results;
      },
      site);
  SetDisplayName(group, options.display_name);
  return group;
}

}  // namespace penstock::internal
