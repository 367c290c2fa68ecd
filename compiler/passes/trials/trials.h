// How the IR lets a task fail without failing the run.
//
// A backend fails a group if any task in it fails, and collects only from a
// task that ran in every iteration. So a task marked MayFail() always succeeds
// there. It gives a Boolean, called a flag, and if that is false, its other
// outputs are placeholders. The loop
//
//   p.ParallelFor(rates, [&](auto rate) {
//     auto fit = p.Add(Train{.rate = rate}).MayFail();
//     return p.Add(Score{.model = fit.model()}).score();
//   }, {.at_least = 2});
//
// becomes the following, where `a <── b` means that b waits for a:
//
//   trials { loop { train <── gate { score, if the flag; stand-in, if not } }
//              <── at-least <── keep }
//
// The gate exports the outputs of `score`, or else the placeholders of the
// stand-in. The loop collects those and the flags, and `keep` picks the scores
// whose flags are true.

#ifndef PENSTOCK_COMPILER_PASSES_TRIALS_TRIALS_H_
#define PENSTOCK_COMPILER_PASSES_TRIALS_TRIALS_H_

#include <map>
#include <set>
#include <vector>

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// The flags that must all be true for a value to exist, or for a step to run.
// They are outputs of the steps of one scope.
using Needs = std::set<ChannelId>;

struct FailureTrace {
  // What each step needs of its siblings, if it needs anything.
  std::map<StepId, Needs> steps;
  // What each loop needs of an iteration in order to keep it, if anything.
  std::map<StepId, Needs> iterations;
};

// Works out what each step and iteration needs, and makes groups export the
// flags for that. Reports the uses of a missing value that have no meaning.
FailureTrace TraceFailures(PipelinePlan& plan);

// Returns the channels of each step's outputs.
IdVector<StepId, std::vector<ChannelId>> OutputChannels(
    const PipelinePlan& plan);

// Makes all readers of the output `id` read another step's. `replace` gets a
// new channel for the old output, and returns the channel of the other.
template <typename Replace>
void Redirect(PipelinePlan& plan, ChannelId id, const Replace& replace) {
  Channel& channel = plan.channels[id];
  const Channel& other = plan.channels[replace(
      plan.AddOutputChannel(channel.step, channel.port, channel.type))];
  channel.step = other.step;
  channel.port = other.port;
}

// Adds a connector to `scope` that tells whether all of `needs` are true.
ChannelId AllOf(PipelinePlan& plan, const Needs& needs, ScopeId scope);

// Puts each of `steps` into a gate. The plan then needs Rewire, as below.
void SkipSteps(PipelinePlan& plan, const std::map<StepId, Needs>& steps);

// Takes the iterations that lack a need out of the results of their loops, and
// checks `at_least`. Each such loop must be alone in a group.
void DropIterations(PipelinePlan& plan,
                    const std::map<StepId, Needs>& iterations);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_TRIALS_TRIALS_H_
