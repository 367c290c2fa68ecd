#include "penstock/runtime/analysis/kernels/same_key.h"

#include <cstddef>
#include <string>

#include "gtest/gtest.h"

namespace penstock::analysis::internal {
namespace {

TEST(SameKeyTest, SeesEveryByteAtEveryLength) {
  for (size_t size = 0; size < 40; ++size) {
    const std::string key(size, 'a');
    EXPECT_TRUE(SameKey(key, std::string(size, 'a'))) << size;
    EXPECT_FALSE(SameKey(key, key + 'a')) << size;
    for (size_t at = 0; at < size; ++at) {
      std::string other = key;
      other[at] = 'b';
      EXPECT_FALSE(SameKey(key, other)) << other;
    }
  }
}

}  // namespace

}  // namespace penstock::analysis::internal
