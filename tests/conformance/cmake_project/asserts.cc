// Uses the parts of abseil that NDEBUG changes, and then fails an assertion.

#include <cassert>
#include <iostream>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/cord_buffer.h"
#include "absl/synchronization/mutex.h"

int main([[maybe_unused]] int argc, char** /*argv*/) {
  absl::Mutex mutex;
  const absl::MutexLock lock(mutex);
  // A table grows in abseil's library, and is searched by code of its headers.
  absl::flat_hash_map<std::string, int> counts;
  absl::Cord text;
  for (int i = 0; i < 3000; ++i) {
    ++counts[std::to_string(i % 1000)];
    absl::CordBuffer buffer = text.GetAppendBuffer(1);
    buffer.available()[0] = 'x';
    buffer.IncreaseLengthBy(1);
    text.Append(std::move(buffer));
  }
  absl::Status status = absl::UnknownError("");
  status.SetPayload("text", text);
  std::cout << counts.size() << " " << counts.at("999") << " "
            << status.GetPayload("text").value_or(absl::Cord()).size() << "\n"
            << std::flush;
  assert(argc == 2);
}
