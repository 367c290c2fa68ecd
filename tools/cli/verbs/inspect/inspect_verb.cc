#include "penstock/tools/cli/verbs/inspect/inspect_verb.h"

#include <cstddef>
#include <iostream>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/inspect.h"
#include "penstock/sdk/base/status.h"

namespace penstock::cli {
namespace {

struct InspectFlags {
  std::string fitted;
  bool json = false;
  int top = static_cast<int>(analysis::InspectOptions().top);
};

absl::Status Inspect(const InspectFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto fitted,
                            analysis::FittedTransform::Load(flags.fitted));
  const absl::StatusOr<std::string> text =
      flags.json
          ? InspectAsJson(fitted)
          : InspectAsText(fitted, {.top = static_cast<size_t>(flags.top)});
  if (text.ok()) std::cout << *text;
  return internal::At(flags.fitted, text.status());
}

}  // namespace

Verb InspectVerb() {
  const auto flags = std::make_shared<InspectFlags>();
  return {
      .name = "inspect",
      .help = "Show the inputs, outputs and statistics of a fitted transform",
      .flags = {{"FITTED", "", "The file that a fit saved", &flags->fitted,
                 true},
                {"--json", "", "Print all of it as JSON", &flags->json},
                {"--top", "N", "The rows to show of each table; by default 10",
                 &flags->top}},
      .run = [flags] { return ExitStatus(Inspect(*flags)); }};
}

}  // namespace penstock::cli
