// Prints what the reader decodes from each value of a log folder that is no
// scalar: a line with its tag, its kind and its parts, between tabs.

#include <iostream>
#include <string>
#include <variant>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "penstock/runtime/tensorboard/reader.h"
#include "penstock/runtime/tensorboard/value.h"

namespace {

namespace tb = penstock::tensorboard;

void Dump(const tb::Value& value) {
  std::cout << value.tag << "\t" << value.plugin;
  if (const auto buckets = tb::DecodeHistogram(value); buckets.ok()) {
    for (const auto& [left, right, count] : *buckets) {
      std::cout << "\t" << left << " " << right << " " << count;
    }
  } else if (const auto files = tb::DecodeContents(value); files.ok()) {
    for (const std::string& file : *files) {
      std::cout << "\t" << absl::BytesToHexString(file);
    }
  } else if (const auto all = tb::DecodeHyperparameters(value); all.ok()) {
    for (const auto& [name, setting] : *all) {
      std::cout << "\t" << name << "=";
      std::visit([](const auto& held) { std::cout << held; }, setting);
    }
  } else if (const auto tensor = tb::DecodeTensor(value); tensor.ok()) {
    for (const double number : tensor->numbers) std::cout << "\t" << number;
  }
  std::cout << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const absl::Status status = tb::Reader(argv[1]).Read(Dump);
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
}
