// The main() of the program NAME_plan that penstock_analysis makes.

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/status/status.h"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/steps/analyze.h"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/plan.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

struct Request {
  std::string data;
  std::string setting;
  Reading reading;
  bool dot = false;
  std::optional<int> rounds_for;
};

// For the rule: the number of rounds in a sharded fit, as rounds.h counts them.
// `phases` is the rule's attribute, or negative if it has none.
absl::Status PrintRounds(int phases) {
  const UserFunction function = FunctionNamedInPenstockAnalysisMacro();
  if (Adapts(function) != (phases >= 0)) {
    return absl::InvalidArgumentError(
        Adapts(function)
            ? "the function takes a Context, so its phases cannot be counted "
              "without data; give its penstock_analysis rule `max_phases`"
            : "`max_phases` is only for a function that takes a Context");
  }
  if (!Adapts(function)) {
    PENSTOCK_ASSIGN_OR_RETURN(const Plan plan, PlanFor(function, Context()));
    phases = static_cast<int>(plan.phases().size());
  }
  std::cout << phases + (Adapts(function) ? 1 : 0) << '\n';
  return absl::OkStatus();
}

absl::Status PrintPlan(const Request& request) {
  // `bazel run` starts a program among its runfiles.
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  if (folder && chdir(folder) != 0) return absl::ErrnoToStatus(errno, folder);
  std::vector<Dataset> datasets;
  if (!request.data.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(
        datasets,
        DatasetsOf(InputArtifact{.path = request.data}, request.reading));
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      const Plan plan, PlanFor(FunctionNamedInPenstockAnalysisMacro(), datasets,
                               request.setting));
  if (std::cout << (request.dot ? plan.ToDot() : plan.ToText()) << std::flush)
    return absl::OkStatus();
  return absl::DataLossError("cannot write to standard output");
}

}  // namespace
}  // namespace penstock::analysis::internal

int main(int argc, char** argv) {
  penstock::analysis::internal::Request request;
  CLI::App app("Prints the phases of a preprocessing function.");
  app.add_option("DATA", request.data,
                 "A file or folder, for a function that takes a Context");
  app.add_flag("--dot", request.dot, "Print a graph for Graphviz");
  app.add_option("--internal-rounds-for", request.rounds_for)->group("");
  app.option_defaults()->group("As the component's inputs");
  app.add_option("--setting", request.setting);
  app.add_option("--format", request.reading.format);
  app.add_option("--separator", request.reading.separator);
  app.add_option("--decimal-mark", request.reading.decimal_mark);
  app.add_option("--encoding", request.reading.encoding);
  app.add_option("--skip-rows", request.reading.skip_rows);
  app.add_option("--quote", request.reading.quote);
  app.add_option("--escape", request.reading.escape);
  app.add_flag("--missing-as-null", request.reading.missing_as_null);
  app.add_option("--null", request.reading.nulls)->allow_extra_args(false);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  const absl::Status status =
      request.rounds_for
          ? penstock::analysis::internal::PrintRounds(*request.rounds_for)
          : PrintPlan(request);
  if (!status.ok()) std::cerr << "error: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
