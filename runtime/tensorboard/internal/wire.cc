#include "penstock/runtime/tensorboard/internal/wire.h"

#include <cstddef>
#include <string>

namespace penstock::tensorboard::internal {

void WireEncoder::WidenLength(size_t length_at, size_t length) {
  std::string varint;
  WireEncoder(varint).Varint(length);
  out_.replace(length_at, 1, varint);
}

}  // namespace penstock::tensorboard::internal
