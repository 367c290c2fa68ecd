// Compares runs of generated programs with their direct evaluation.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "CLI/CLI.hpp"
#include "penstock/tests/differential/build.h"
#include "penstock/tests/differential/compare.h"
#include "penstock/tests/differential/generate.h"
#include "penstock/tests/differential/on_cluster.h"

namespace penstock::differential {
namespace {

int RunOnModel(int first, int count, const std::string& record_folder) {
  int warned = 0;
  int different = 0;
  for (int seed = first; seed < first + count; ++seed) {
    const Program program = Generate(seed, Dialect::kCluster);
    const ClusterTrial trial = record_folder.empty()
                                   ? TryOnModel(program, seed)
                                   : TryOnModel(program, seed, record_folder);
    if (!trial.warning.empty()) {
      ++warned;
      std::cerr << "seed " << seed << ": warning: " << trial.warning << "\n";
    } else if (!trial.differences.empty()) {
      ++different;
      std::cerr << "seed " << seed << ", " << trial.differences;
    } else if (!record_folder.empty()) {
      std::cout << trial.record << "\n";
    }
  }
  std::cerr << count - warned - different << " of " << count - warned
            << " agree, and " << warned << " more have a warning\n";
  return different == 0 ? 0 : 1;
}

int Main(int argc, char** argv) {
  int first = 0;
  int count = 1000;
  bool python = false;
  bool print = false;
  bool on_model = false;
  std::string record_folder;
  std::string ir_file;
  std::string scratch;
  CLI::App app("Compares runs of generated programs with their evaluation.");
  app.add_option("--first", first, "The first seed");
  app.add_option("--count", count, "How many programs")->capture_default_str();
  app.add_flag("--python", python, "Keeps to what the Python SDK can say");
  app.add_option("--ir", ir_file, "Runs this IR in place of ours")
      ->check(CLI::ExistingFile);
  CLI::Option* model = app.add_flag(
      "--model", on_model,
      "Runs each twice on the model of a cluster, and not locally");
  app.add_option("--record", record_folder,
                 "Prints a line of JSON with each program's runs on the model, "
                 "for a real cluster on which it imports from this URI")
      ->needs(model);
  CLI::App& mode = *app.add_option_group("mode")->require_option(1);
  mode.add_flag("--print", print, "Prints each program as a line of JSON");
  mode.add_option("--scratch", scratch,
                  "Runs them here, and keeps the runs that differ");
  CLI11_PARSE(app, argc, argv);

  std::ifstream file(ir_file);
  const std::string given(std::istreambuf_iterator<char>(file), {});
  if (!print) EnterScratchFolder(scratch);
  if (on_model) return RunOnModel(first, count, record_folder);
  int different = 0;
  for (int seed = first; seed < first + count; ++seed) {
    const Program program =
        Generate(seed, python ? Dialect::kPython : Dialect::kPenstock);
    if (print) {
      std::cout << ToJson(program) << "\n";
      continue;
    }
    const absl::StatusOr<std::string> ir =
        ir_file.empty() ? BuildIr(program) : given;
    const std::string lines =
        ir.ok() ? Compare(program, *ir) : std::string(ir.status().message());
    if (lines.empty()) continue;
    ++different;
    std::cout << "seed " << seed << ":\n" << lines << std::flush;
  }
  if (!print) std::cout << count - different << " of " << count << " agree\n";
  return different == 0 ? 0 : 1;
}

}  // namespace
}  // namespace penstock::differential

int main(int argc, char** argv) {
  return penstock::differential::Main(argc, argv);
}
