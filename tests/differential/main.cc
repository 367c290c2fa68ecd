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

namespace penstock::differential {
namespace {

int Main(int argc, char** argv) {
  int first = 0;
  int count = 1000;
  bool python = false;
  bool print = false;
  std::string ir_file;
  std::string scratch;
  CLI::App app("Compares runs of generated programs with their evaluation.");
  app.add_option("--first", first, "The first seed");
  app.add_option("--count", count, "How many programs")->capture_default_str();
  app.add_flag("--python", python, "Keeps to what the Python SDK can say");
  app.add_option("--ir", ir_file, "Runs this IR in place of ours")
      ->check(CLI::ExistingFile);
  CLI::App& mode = *app.add_option_group("mode")->require_option(1);
  mode.add_flag("--print", print, "Prints each program as a line of JSON");
  mode.add_option("--scratch", scratch,
                  "Runs them here, and keeps the runs that differ");
  CLI11_PARSE(app, argc, argv);

  std::ifstream file(ir_file);
  const std::string given(std::istreambuf_iterator<char>(file), {});
  if (!print) EnterScratchFolder(scratch);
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
