// Digests of bytes, by XXH3. They are stored in files and appear in names, so
// their values must never change. They are no defence against forgery.

#ifndef PENSTOCK_SDK_BASE_DIGEST_H_
#define PENSTOCK_SDK_BASE_DIGEST_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace penstock::internal {

// Returns XXH3-128 as 32 hexadecimal digits.
std::string Digest(std::string_view bytes);

// Returns XXH3-64, as a number or as 16 hexadecimal digits.
uint64_t Checksum(std::string_view bytes);
std::string ShortDigest(std::string_view bytes);

// Computes Digest() of bytes that arrive in pieces.
class Digester {
 public:
  Digester();
  ~Digester();

  void Add(std::string_view bytes);

  // Returns the digest of all that was added so far.
  std::string Finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_DIGEST_H_
