// Digests from which nobody can guess a value without the user's key.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_KEYED_DIGEST_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_KEYED_DIGEST_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace penstock::runner::internal {

using DigestKey = std::array<uint8_t, 16>;

// Returns the key in penstock/digest-key under $XDG_STATE_HOME, or else under
// ~/.local/state, so that no copy of a root holds it. If there is none, it
// makes one, and stores that if `may_store` and if it can. A key that is not
// stored only makes tasks run again.
DigestKey UsersDigestKey(bool may_store);

// Returns SipHash-2-4, as 16 hexadecimal digits.
std::string KeyedDigest(const DigestKey& key, std::string_view bytes);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_KEYED_DIGEST_H_
