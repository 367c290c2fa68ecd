// A folder of a user's, in which a test edits files and runs shell steps.

#ifndef PENSTOCK_TESTS_INTEGRATION_LOCAL_PROJECT_H_
#define PENSTOCK_TESTS_INTEGRATION_LOCAL_PROJECT_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/run.h"

namespace penstock::test {

// What its script prints is its output `value`. The script also has the
// variables `out`, which is the path of its output artifact, `word`, which is
// the pipeline's parameter, and one for each of its inputs.
struct ShellStep {
  std::string name;
  std::string script;
  // Each is `data`, the pipeline's input artifact, or the name of a step.
  std::vector<std::string> inputs;
  std::vector<std::string> after;
  bool has_outputs = true;
  bool is_exit_task = false;
  bool takes_word = false;
  int retries = 0;
  // If it is set, the step is this C++ component, which gets the arguments of
  // `sh`.
  std::string program;
};

nlohmann::json PipelineOf(const std::vector<ShellStep>& steps);

struct Ran {
  // Returns a step's `value` without its last newline.
  std::string Value(const std::string& step = "step") const;
  std::string Note(const std::string& step = "step") const {
    return tasks.at(step).cache_note;
  }
  bool IsCached(const std::string& step = "step") const {
    return tasks.at(step).state == runner::State::kCached;
  }

  runner::RunResult result;
  std::map<std::string, runner::TaskRecord> tasks;
  std::vector<std::string> notes;
};

// While it lives, the working directory is a new folder, which has the programs
// `probe` and `static_cat` and the libraries libanswer1.so and libanswer2.so in
// its folder `bin`. It also has the file data.txt.
class Project {
 public:
  Project();
  ~Project();

  // `data` is data.txt and `word` is "one", unless `options` has them.
  Ran Run(const std::vector<ShellStep>& steps);
  Ran Run(const std::string& script) {
    return Run({ShellStep{"step", script}});
  }

  runner::RunOptions options = {.on_host = true};

 private:
  const std::filesystem::path outside_;
  std::string folder_;
};

// Runs a command of the shell, which must succeed.
void Shell(const std::string& command);

// This changes the file in place. It creates missing folders.
void WriteFile(const std::string& path, const std::string& text);
// Returns "missing" if it cannot be read.
std::string FileText(const std::string& path);

}  // namespace penstock::test

#endif  // PENSTOCK_TESTS_INTEGRATION_LOCAL_PROJECT_H_
