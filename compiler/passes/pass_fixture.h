// The fixture for the tests of one pass:
//
//   TEST_F(OrderStepsTest, Waits) {
//     Add("b").After(Add("a"));
//     RunThrough("OrderSteps");
//     EXPECT_THAT(Dump(), HasSubstr("waits for a"));
//   }

#ifndef PENSTOCK_COMPILER_PASSES_PASS_FIXTURE_H_
#define PENSTOCK_COMPILER_PASSES_PASS_FIXTURE_H_

#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/plan/plan.h"
#include "penstock/compiler/test_components.h"
#include "penstock/sdk/pipeline.h"

namespace penstock::internal {

class PassFixture : public testing::Test {
 protected:
  // Adds a task that has no ports.
  Call::Task Add(const std::string& name);

  // Runs the passes on `p`, up to and including the one named `last`. The test
  // fails if an earlier pass reports anything.
  void RunThrough(std::string_view last);

  // Returns what the last pass reported, in order, each as "error: ...",
  // "warning: ..." or "note: ...".
  std::vector<std::string> Reported() const;

  // Returns the dump of the plan, after a newline that suits a raw string.
  std::string Dump() const;

  // Throws if no step has the name.
  StepId IdOf(std::string_view name) const;
  const PlanStep& StepNamed(std::string_view name) const {
    return plan.steps[IdOf(name)];
  }

  Pipeline p{"test"};
  Diagnostics diagnostics;
  PipelinePlan plan{*GraphOf(p), diagnostics};
};

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_PASS_FIXTURE_H_
