#include "penstock/compiler/passes/pass_fixture.h"

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/dump.h"

namespace penstock::internal {

Call::Task PassFixture::Add(const std::string& name) {
  return p.Add(Call{test::Exit(0, name)});
}

void PassFixture::RunThrough(std::string_view last) {
  for (const NamedPass& pass : Passes()) {
    ASSERT_EQ(diagnostics.ToString(), "") << "before " << pass.name;
    pass.run(plan);
    if (pass.name == last) return;
  }
  FAIL() << "there is no pass " << last;
}

std::vector<std::string> PassFixture::Reported() const {
  std::vector<std::string> lines;
  for (const Diagnostic& found : diagnostics.Sorted()) {
    lines.push_back((found.severity == Severity::kError     ? "error: "
                     : found.severity == Severity::kWarning ? "warning: "
                                                            : "note: ") +
                    found.message);
  }
  return lines;
}

std::string PassFixture::Dump() const { return "\n" + DumpPlan(plan); }

StepId PassFixture::IdOf(std::string_view name) const {
  for (const StepId id : plan.steps.ids()) {
    if (plan.steps[id].name == name) return id;
  }
  throw std::out_of_range("no step is named " + std::string(name) + Dump());
}

}  // namespace penstock::internal
