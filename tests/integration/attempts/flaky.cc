// A component whose attempts end as its input says. Each prints its index.

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "tests/integration/attempts/flaky.body.h"

absl::Status RunFlaky(const FlakyArgs& in, FlakyResults& out) {
  const char* const variable = std::getenv("KFP_RETRY_INDEX");
  const int index = variable == nullptr ? 0 : std::stoi(variable);
  std::cout << index << std::flush;
  if (!std::filesystem::create_directory(out.model.path)) {
    return absl::AlreadyExistsError("an earlier attempt's output is there");
  }
  std::filesystem::create_directory(out.model.path + "/part");
  const char end = in.script.at(index);
  if (end == 'c') std::raise(SIGKILL);
  if (end == 't') {
    kill(getppid(), SIGTERM);
    for (;;) pause();
  }
  return end == 'f' ? absl::UnavailableError("not yet") : absl::OkStatus();
}
