#include "penstock/runtime/runner/supplies/keyed_digest.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

// Returns "" if the user has no home.
std::string KeyFile() {
  constexpr char kName[] = "/penstock/digest-key";
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return absl::StrCat(state, kName);
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home != '/') return "";
  return absl::StrCat(home, "/.local/state", kName);
}

// If two runs do this at once, the first link wins.
void StoreKey(const DigestKey& key, const std::string& path) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(),
                                      ignored);
  std::string beside = path + ".XXXXXX";
  const int fd = mkostemp(beside.data(), O_CLOEXEC);
  if (fd < 0) return;
  if (write(fd, key.data(), key.size()) == std::ssize(key) && fsync(fd) == 0)
    std::filesystem::create_hard_link(beside, path, ignored);
  close(fd);
  unlink(beside.c_str());
}

// Reads up to 8 bytes, the least significant first.
uint64_t LittleEndianWord(std::string_view bytes) {
  uint64_t word = 0;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 8); ++i)
    word |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  return word;
}

void SipRounds(int count, std::array<uint64_t, 4>& v) {
  const auto mix = [&](int sum, int other, int bits) {
    v[sum] += v[other];
    v[other] = std::rotl(v[other], bits) ^ v[sum];
  };
  for (; count > 0; --count) {
    mix(0, 1, 13);
    mix(2, 3, 16);
    v[0] = std::rotl(v[0], 32);
    mix(0, 3, 21);
    mix(2, 1, 17);
    v[2] = std::rotl(v[2], 32);
  }
}

}  // namespace

DigestKey UsersDigestKey(bool may_store) {
  DigestKey key;
  std::random_device random;
  for (uint8_t& byte : key) byte = static_cast<uint8_t>(random());
  const std::string path = KeyFile();
  if (path.empty()) return key;
  if (may_store && access(path.c_str(), F_OK) != 0) StoreKey(key, path);
  const std::string stored = penstock::internal::ReadFile(path).value_or("");
  if (stored.size() == key.size()) std::ranges::copy(stored, key.begin());
  return key;
}

std::string KeyedDigest(const DigestKey& key, std::string_view bytes) {
  const std::string key_bytes(key.begin(), key.end());
  const uint64_t low = LittleEndianWord(key_bytes);
  const uint64_t high = LittleEndianWord(key_bytes.substr(8));
  std::array<uint64_t, 4> v = {
      low ^ 0x736f6d6570736575, high ^ 0x646f72616e646f6d,
      low ^ 0x6c7967656e657261, high ^ 0x7465646279746573};
  const auto absorb = [&](uint64_t word) {
    v[3] ^= word;
    SipRounds(2, v);
    v[0] ^= word;
  };
  const uint64_t length = bytes.size();
  for (; bytes.size() >= 8; bytes.remove_prefix(8))
    absorb(LittleEndianWord(bytes));
  absorb(LittleEndianWord(bytes) | (length << 56));
  v[2] ^= 0xff;
  SipRounds(4, v);
  return absl::StrCat(absl::Hex(v[0] ^ v[1] ^ v[2] ^ v[3], absl::kZeroPad16));
}

}  // namespace penstock::runner::internal
