#include "penstock/sdk/base/sha256.h"

#include <openssl/evp.h>

#include "absl/strings/escaping.h"

namespace penstock::internal {

std::string Sha256(std::string_view bytes) {
  Sha256Digester digester;
  digester.Add(bytes);
  return digester.Finish();
}

Sha256Digester::Sha256Digester() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit(context_.get(), EVP_sha256());
}

void Sha256Digester::Add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Sha256Digester::Finish() {
  std::string digest(32, '\0');
  EVP_DigestFinal(context_.get(),
                  reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return absl::BytesToHexString(digest);
}

}  // namespace penstock::internal
