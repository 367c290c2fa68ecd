// `penstock validate`: compares new data with that of a fit.

#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/formats/listing.h"
#include "penstock/runtime/analysis/formats/place.h"
#include "penstock/runtime/analysis/validate.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/data_flags.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {
namespace {

// A script can tell faulty data from a check that could not be made.
constexpr int kExitFaults = 3;

struct ValidateFlags {
  std::string fitted;
  std::string data;
  bool json = false;
  std::string html;
  DataFlags reading;
  analysis::ValidateOptions options;
};

absl::Status CheckPageIsNoInput(const ValidateFlags& flags) {
  const auto files = analysis::internal::FilesAt(flags.data);
  PENSTOCK_RETURN_IF_ERROR(internal::At(flags.data, files.status()));
  std::vector<std::string> inputs = {flags.fitted};
  for (const analysis::internal::ListedFile& file : *files)
    inputs.push_back(analysis::internal::LocalPath(file.path));
  return internal::CheckNotAnInput(flags.html, inputs);
}

// Returns whether the data has passed.
absl::StatusOr<bool> Report(const ValidateFlags& flags) {
  if (!flags.html.empty()) PENSTOCK_RETURN_IF_ERROR(CheckPageIsNoInput(flags));
  PENSTOCK_ASSIGN_OR_RETURN(const auto fitted,
                            analysis::FittedTransform::Load(flags.fitted));
  const auto result =
      Validate(fitted, {flags.reading.Open(flags.data)}, flags.options);
  // This is the error for a transform with no profile.
  if (absl::IsFailedPrecondition(result.status()))
    return internal::At(flags.fitted, result.status());
  if (!result.ok()) return result.status();
  std::cout << (flags.json ? result->ToJson() : result->ToText()) << std::flush;
  if (!flags.html.empty())
    PENSTOCK_RETURN_IF_ERROR(
        internal::WriteOutput(flags.html, result->ToHtml()));
  return result->passed();
}

int Run(const ValidateFlags& flags) {
  if (const absl::Status status = flags.reading.Check(); !status.ok()) {
    ExitStatus(status);
    return kExitBadUsage;
  }
  const absl::StatusOr<bool> passed = Report(flags);
  if (!passed.ok()) return ExitStatus(passed.status());
  return *passed ? 0 : kExitFaults;
}

// `share` holds the default.
Flag ShareFlag(std::string name, const std::string& help, double& share) {
  return {std::move(name), "SHARE", absl::StrCat(help, "; by default ", share),
          [&share](const std::string& text) {
            if (absl::SimpleAtod(text, &share) && share >= 0 && share <= 1)
              return absl::OkStatus();
            return absl::InvalidArgumentError("it takes a number from 0 to 1");
          }};
}

Verb ValidateVerb() {
  const auto flags = std::make_shared<ValidateFlags>();
  analysis::ValidateOptions& options = flags->options;
  Verb verb = {
      .name = "penstock validate",
      .help =
          "Compare new data with the data that a transform was fitted on. "
          "The exit status is 3 if it has faults.",
      .flags =
          {{"FITTED", "", "The file that a fit saved", &flags->fitted, true},
           {"DATA", "", "A file, a folder or a pattern, as a path or URI",
            &flags->data, true},
           {"--json", "", "Print the result as JSON", &flags->json},
           {"--html", "FILE", "Also write a page that draws both distributions",
            &flags->html},
           {"--ignore", "COLUMN[:FAULT]",
            "Skip a column, or one fault of it, as in day:drift",
            &options.ignore},
           ShareFlag("--max-null-change", "How far the share of nulls may move",
                     options.max_null_change),
           ShareFlag("--max-unknown", "The limit for unknown tokens",
                     options.max_unknown),
           ShareFlag("--max-out-of-range",
                     "The limit for values outside the range of training",
                     options.max_out_of_range),
           ShareFlag("--max-drift", "The limit for values that have moved",
                     options.max_drift),
           ShareFlag("--significance", "The accepted chance of a false alarm",
                     options.significance),
           {"--jobs", "N",
            "How many threads work; by default one for each core",
            &options.threads}},
      .run = [flags] { return Run(*flags); }};
  flags->reading.AddTo(verb, "DATA");
  return verb;
}

}  // namespace
}  // namespace penstock::cli

int main(int argc, char** argv) {
  return penstock::cli::RunProgram(penstock::cli::ValidateVerb(), argc, argv);
}
