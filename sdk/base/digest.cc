#include "penstock/sdk/base/digest.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "xxhash.h"

namespace penstock::internal {
namespace {

std::string InHexadecimal(XXH128_hash_t hash) {
  return absl::StrCat(absl::Hex(hash.high64, absl::kZeroPad16),
                      absl::Hex(hash.low64, absl::kZeroPad16));
}

}  // namespace

std::string Digest(std::string_view bytes) {
  return InHexadecimal(XXH3_128bits(bytes.data(), bytes.size()));
}

uint64_t Checksum(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string ShortDigest(std::string_view bytes) {
  return absl::StrCat(absl::Hex(Checksum(bytes), absl::kZeroPad16));
}

struct Digester::State {
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash{
      XXH3_createState(), &XXH3_freeState};
};

Digester::Digester() : state_(std::make_unique<State>()) {
  XXH3_128bits_reset(state_->hash.get());
}

Digester::~Digester() = default;

void Digester::Add(std::string_view bytes) {
  XXH3_128bits_update(state_->hash.get(), bytes.data(), bytes.size());
}

std::string Digester::Finish() const {
  return InHexadecimal(XXH3_128bits_digest(state_->hash.get()));
}

}  // namespace penstock::internal
