// fuzz TARGET [LIBFUZZER_FLAG...] [FOLDER...]   mutates seeds, and the folders'
// files fuzz TARGET FILE...                           tries these inputs again

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/files.h"
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*feed)(const uint8_t*, size_t));

namespace {

// GCC has only the kind of coverage hook that libFuzzer has dropped, so the
// linker sends its calls here, and they count edges in libFuzzer's spare table.
constexpr size_t kEdges = 1 << 16;
[[gnu::section("__libfuzzer_extra_counters")]] uint8_t edges[kEdges];
uintptr_t last_block = 0;

}  // namespace

extern "C" {
[[gnu::no_sanitize_coverage, gnu::no_sanitize("address", "undefined")]] void
__wrap___sanitizer_cov_trace_pc() {
  const auto block = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  ++edges[(block ^ last_block) % kEdges];
  last_block = block >> 1;
}
[[gnu::no_sanitize_coverage]] void __sanitizer_cov_trace_cmpf(float, float) {}
[[gnu::no_sanitize_coverage]] void __sanitizer_cov_trace_cmpd(double, double) {}
}

namespace penstock::fuzz {

void Require(bool holds, std::string_view detail) {
  if (holds) return;
  std::cerr << "broken: " << detail << "\n";
  std::abort();
}

const std::string& Scratch() {
  static const std::string folder = [] {
    std::string name = std::filesystem::temp_directory_path() / "fuzz-XXXXXX";
    Require(mkdtemp(name.data()) != nullptr, name);
    return name;
  }();
  return folder;
}

std::string Contents(const std::string& path) {
  return internal::ReadFile(path).value();
}

namespace {

void (*feed)(std::string_view) = nullptr;

int FeedOne(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  feed(input);
  // In a build without coverage, libFuzzer would see no use in any seed.
  if (last_block == 0) edges[std::hash<std::string_view>()(input) % 256] = 1;
  return 0;
}

int Fuzz(const Target& target, std::vector<char*> words) {
  feed = target.feed;
  std::string corpus = Scratch() + "/corpus";
  std::atexit([] { std::filesystem::remove_all(Scratch()); });
  const auto is_file = [](const char* word) {
    return std::filesystem::is_regular_file(word);
  };
  if (std::none_of(words.begin() + 1, words.end(), is_file)) {
    int number = 0;
    for (const std::string& seed : target.seeds()) {
      const std::string path = corpus + "/" + std::to_string(++number);
      Require(internal::ReplaceFile(path, seed).ok(), path);
    }
    // libFuzzer writes to the first folder only.
    words.insert(words.begin() + 1, corpus.data());
  }
  int argc = static_cast<int>(words.size());
  words.push_back(nullptr);
  char** argv = words.data();
  return LLVMFuzzerRunDriver(&argc, &argv, FeedOne);
}

}  // namespace
}  // namespace penstock::fuzz

int main(int argc, char** argv) {
  namespace fuzz = penstock::fuzz;
  std::string names;
  for (const auto& targets : {fuzz::TextTargets(), fuzz::BinaryTargets()}) {
    for (const fuzz::Target& target : targets) {
      if (argc > 1 && target.name == argv[1]) {
        return fuzz::Fuzz(target, {argv + 1, argv + argc});
      }
      names += " " + target.name;
    }
  }
  std::cerr << "usage: fuzz TARGET [ARGUMENT...]; the targets are" << names
            << "\n";
  return 2;
}
