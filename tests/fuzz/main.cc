// Mutates a target's seeds, and the files in the folders:
//
//   fuzz TARGET [LIBFUZZER_FLAG...] [FOLDER...]
//
// Tries some inputs again:
//
//   fuzz TARGET FILE...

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

#include "penstock/sdk/base/files.h"
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*feed)(const uint8_t*, size_t));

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

// In a build without coverage libFuzzer would see no use in any seed, and stop.
// These counters give it a few inputs to keep.
[[gnu::section("__libfuzzer_extra_counters"), gnu::used,
  gnu::retain]] uint8_t counters[256];

int FeedOne(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  feed(input);
  if (!__has_feature(coverage_sanitizer)) {
    counters[std::hash<std::string_view>()(input) % std::size(counters)] = 1;
  }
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
  if (argc == 2 && std::string_view(argv[1]) == "--list") {
    std::cout << names << "\n";
    return 0;
  }
  std::cerr << "usage: fuzz TARGET [ARGUMENT...]; the targets are" << names
            << "\n";
  return 2;
}
