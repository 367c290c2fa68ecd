// Logs COUNT scalars in one of three ways, and prints the cost.

#include <time.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "crc32c/crc32c.h"
#include "penstock/runtime/tensorboard/writer.h"
#include "penstock/tests/benchmarks/print_cost.h"

namespace {

constexpr std::string_view kTag = "train/loss";

// The least that any logger does: a record of our size, with no lock, no check
// and no encoding.
bool Floor(const std::string& folder, int64_t count) {
  constexpr size_t kRecord = 50;
  constexpr size_t kHeader = 12;
  constexpr size_t kPayload = kRecord - kHeader - sizeof(uint32_t);
  std::FILE* const file = std::fopen((folder + "/floor").c_str(), "w");
  if (file == nullptr) return false;
  std::vector<char> buffer((size_t{256} << 10) / kRecord * kRecord);
  size_t size = 0;
  bool ok = true;
  for (int64_t step = 0; step < count; ++step) {
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const double wall_time = now.tv_sec + now.tv_nsec * 1e-9;
    const auto value = static_cast<float>(step);
    char* const payload = &buffer[size + kHeader];
    std::memcpy(payload, &wall_time, sizeof wall_time);
    std::memcpy(payload + 8, &step, sizeof step);
    std::memcpy(payload + 16, &value, sizeof value);
    const uint32_t crc =
        std::rotr(crc32c::Crc32c(payload, kPayload), 15) + 0xa282ead8;
    std::memcpy(payload + kPayload, &crc, sizeof crc);
    size += kRecord;
    if (size == buffer.size() || step == count - 1) {
      ok &= std::fwrite(buffer.data(), 1, size, file) == size;
      size = 0;
    }
  }
  return std::fclose(file) == 0 && ok;
}

bool WithWriter(const std::string& folder, int64_t count) {
  penstock::tensorboard::Writer writer(folder);
  for (int64_t step = 0; step < count; ++step) writer.Scalar(kTag, step, step);
  return writer.Flush().ok();
}

bool WithOneCall(const std::string& folder, int64_t count) {
  for (int64_t step = 0; step < count; ++step) {
    if (!penstock::tensorboard::LogScalar(folder, kTag, step, step).ok())
      return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view way = argc == 4 ? argv[1] : "";
  const auto log = way == "floor"      ? Floor
                   : way == "writer"   ? WithWriter
                   : way == "one-call" ? WithOneCall
                                       : nullptr;
  if (log == nullptr) {
    std::cerr << "usage: write_events floor|writer|one-call DIR COUNT\n";
    return 2;
  }
  if (!penstock::PrintCost([&] { return log(argv[2], std::stoll(argv[3])); })) {
    std::cerr << "cannot write to " << argv[2] << "\n";
    return 1;
  }
}
