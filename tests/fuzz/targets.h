// What the fuzzer feeds: each format that Penstock parses itself.

#ifndef PENSTOCK_TESTS_FUZZ_TARGETS_H_
#define PENSTOCK_TESTS_FUZZ_TARGETS_H_

#include <string>
#include <string_view>
#include <vector>

namespace penstock::fuzz {

struct Target {
  std::string name;
  // Good inputs to start from.
  std::vector<std::string> (*seeds)();
  // Refusing the input is fine. A crash, a hang or a failed Require() is not.
  void (*feed)(std::string_view input);
};

std::vector<Target> TextTargets();
std::vector<Target> BinaryTargets();
Target ParquetTarget();

// Aborts with `detail` unless the property holds.
void Require(bool holds, std::string_view detail);

// A folder of this process's own.
const std::string& Scratch();

// The content of a file, by its path in the workspace.
std::string Contents(const std::string& path);

}  // namespace penstock::fuzz

#endif  // PENSTOCK_TESTS_FUZZ_TARGETS_H_
