#include "penstock/runtime/analysis/formats/parquet/snappy.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "arrow/util/compression.h"
#include "gtest/gtest.h"

namespace penstock::analysis::internal {
namespace {

using Bytes = std::vector<uint8_t>;

std::optional<Bytes> Decoded(const Bytes& in, size_t size) {
  Bytes out(size);
  if (!DecodeSnappy(in, out)) return std::nullopt;
  return out;
}

TEST(SnappyTest, TakesTheFormsThatTheLibraryNeverWrites) {
  // A literal with a length of 4 bytes, and a copy with a distance of 4 bytes.
  EXPECT_EQ(Decoded({7, 63 << 2, 1, 0, 0, 0, 8, 9, 4 << 2 | 3, 2, 0, 0, 0}, 7),
            Bytes({8, 9, 8, 9, 8, 9, 8}));
}

TEST(SnappyTest, AgreesWithTheLibraryOnGoodAndDamagedBlocks) {
  const auto library =
      arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    Bytes text = {0};
    const size_t longest = 2 << round % 9;
    for (size_t pieces = random() % 60; pieces > 0; --pieces) {
      const size_t distance = 1 + random() % text.size();
      const bool repeats = random() % 2 == 0;
      for (size_t left = random() % longest; left > 0; --left)
        text.push_back(repeats ? text[text.size() - distance]
                               : static_cast<uint8_t>(random()));
    }
    const auto size = static_cast<int64_t>(text.size());
    Bytes block(library->MaxCompressedLen(size, text.data()));
    block.resize(
        library->Compress(size, text.data(), std::ssize(block), block.data())
            .ValueOrDie());
    ASSERT_EQ(Decoded(block, text.size()), text);
    ASSERT_EQ(Decoded(block, text.size() + 1), std::nullopt);

    for (int fault = 0; fault < 30; ++fault) {
      Bytes damaged(block.begin(), block.end() - (fault == 0));
      damaged[random() % damaged.size()] = fault % 3 == 0 ? 0 : random();
      Bytes out(text.size());
      const bool valid = library
                             ->Decompress(std::ssize(damaged), damaged.data(),
                                          size, out.data())
                             .ValueOr(-1) == size;
      ASSERT_EQ(Decoded(damaged, text.size()),
                valid ? std::optional(out) : std::nullopt);
    }
  }
}

}  // namespace
}  // namespace penstock::analysis::internal
