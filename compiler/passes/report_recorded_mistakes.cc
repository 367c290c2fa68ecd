#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {

void ReportRecordedMistakes(PipelinePlan& plan) {
  for (const Mistake& mistake : plan.graph.mistakes) {
    Diagnostic& error = plan.Error(mistake.site, mistake.message);
    if (!mistake.choices.empty()) {
      error.AddNote(DidYouMean(mistake.name, mistake.choices));
    }
  }
}

}  // namespace penstock::internal
