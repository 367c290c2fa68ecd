// Measures a piece of work from inside its process.

#ifndef PENSTOCK_TESTS_BENCHMARKS_PRINT_COST_H_
#define PENSTOCK_TESTS_BENCHMARKS_PRINT_COST_H_

#include <chrono>
#include <ctime>
#include <fstream>
#include <iostream>
#include <string>

namespace penstock {

// Calls `work` and returns its result. Prints the seconds that it took, the CPU
// seconds of all threads, and the peak memory in KiB.
template <typename Work>
auto PrintCost(Work work) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  auto result = work();
  const double cpu =
      static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const std::chrono::duration<double> wall =
      std::chrono::steady_clock::now() - start;

  // getrusage would count the memory of the process that started this one.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status && word != "VmHWM:") status >> word;
  status >> word;
  std::cout << wall.count() << " " << cpu << " " << word << "\n";
  return result;
}

}  // namespace penstock

#endif  // PENSTOCK_TESTS_BENCHMARKS_PRINT_COST_H_
