// Event files and fitted transforms. Checksums are mended first, or no mutation
// would get past them.

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/tensorboard/reader.h"
#include "penstock/runtime/tensorboard/records/record.h"
#include "penstock/runtime/tensorboard/writer.h"
#include "tests/fuzz/targets.h"

namespace penstock::fuzz {
namespace {

namespace tb = tensorboard;
using analysis::FittedTransform;
using analysis::Kind;

// What follows the last whole record stays as it is, for the reader to call
// damage.
std::string WithGoodChecksums(std::string_view input) {
  constexpr size_t kHeader = 12, kFrame = 16;
  std::string file;
  while (input.size() >= kFrame) {
    uint64_t length = 0;
    std::memcpy(&length, input.data(), sizeof length);
    if (length > input.size() - kFrame) break;
    const size_t start = tb::internal::BeginRecord(file);
    file += input.substr(kHeader, length);
    tb::internal::EndRecord(file, start);
    input.remove_prefix(kFrame + length);
  }
  return file.append(input);
}

std::vector<std::string> EventSeeds() {
  const std::string folder = Scratch() + "/seed";
  tb::Writer writer(folder, {.resume_at_step = 1});
  const uint8_t pixel[] = {1, 2, 3};
  const float sample[] = {0.5};
  writer.Scalar("loss", 2, 0.5);
  writer.Histogram("weights", 2, {-1, 0, 3});
  writer.Image("image", 3, {.width = 1, .height = 1, .bytes = pixel});
  writer.Audio("sound", 3, {.frames_per_second = 8000, .samples = sample});
  writer.Text("note", 4, "text");
  writer.Hyperparameters({{"rate", 0.1}, {"loss", "l2"}, {"bias", true}});
  Require(writer.Flush().ok(), folder);
  const std::string file =
      Contents(std::filesystem::directory_iterator(folder)->path());
  Require(WithGoodChecksums(file) == file, "mending spoils a good file");
  return {file};
}

void FeedEvents(std::string_view input) {
  const std::string path = Scratch() + "/events.out.tfevents.1";
  std::filesystem::remove(path);
  std::ofstream(path) << WithGoodChecksums(input);
  const auto decode = [](const tb::Value& value) {
    DecodeHistogram(value).IgnoreError();
    DecodeContents(value).IgnoreError();
    DecodeTensor(value).IgnoreError();
    DecodeHyperparameters(value).IgnoreError();
  };
  tb::Reader(path).Read(decode).IgnoreError();
}

constexpr analysis::internal::Format kFitted = {"PENSTOCK-TRANSFORM\n", 2,
                                                "fitted transform"};

std::vector<std::string> FittedSeeds() {
  const std::string file = Contents("tests/formats/testdata/v2/fitted");
  const std::string seed(Unseal(kFitted, file).value());
  // FeedFitted checks nothing about input that does not load.
  const auto fitted = FittedTransform::FromBytes(Seal(kFitted, seed));
  Require(fitted.ok(), fitted.status().message());
  return {seed};
}

template <typename T>
void Set(analysis::Row& row, const analysis::Field& input, const T& value) {
  if (input.type.list) {
    row.Set(input.name, std::vector<std::optional<T>>{value, {}, value});
  } else {
    row.Set(input.name, value);
  }
}

// What loads can be saved and loaded again, and serves or refuses a row.
void FeedFitted(std::string_view input) {
  const auto fitted = FittedTransform::FromBytes(Seal(kFitted, input));
  if (!fitted.ok()) return;
  const auto again = FittedTransform::FromBytes(fitted->ToBytes());
  Require(again.ok(), again.status().message());
  Require(again->ToBytes() == fitted->ToBytes(), "saving changes a transform");
  analysis::Row row(*fitted);
  for (const analysis::Field& field : fitted->inputs()) {
    const Kind kind = field.type.kind;
    if (kind == Kind::kNumber) Set(row, field, 2.5);
    if (kind == Kind::kInteger) Set(row, field, int64_t{1});
    if (kind == Kind::kBoolean) Set(row, field, true);
    if (kind == Kind::kTime) Set(row, field, absl::UnixEpoch());
    if (kind == Kind::kText) Set(row, field, std::string("a b"));
  }
  row.Run().IgnoreError();
  for (const analysis::Field& field : fitted->inputs()) row.SetNull(field.name);
  row.Run().IgnoreError();
}

}  // namespace

std::vector<Target> BinaryTargets() {
  return {{"events", EventSeeds, FeedEvents},
          {"fitted", FittedSeeds, FeedFitted},
          ParquetTarget()};
}

}  // namespace penstock::fuzz
