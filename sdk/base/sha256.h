// SHA-256, by which registries and object stores name what they hold.

#ifndef PENSTOCK_SDK_BASE_SHA256_H_
#define PENSTOCK_SDK_BASE_SHA256_H_

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace penstock::internal {

// Returns the digest as 64 hexadecimal digits.
std::string Sha256(std::string_view bytes);

// Computes Sha256() of bytes that arrive in pieces.
class Sha256Digester {
 public:
  Sha256Digester();

  void Add(std::string_view bytes);

  // Returns the digest. Nothing may be added after it.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_SHA256_H_
