// Encodes pictures, sound and text in the forms that TensorBoard displays.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_MEDIA_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_MEDIA_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "penstock/runtime/tensorboard/content.h"

namespace penstock::tensorboard::internal {

absl::StatusOr<std::string> EncodePng(const Pixels& pixels);

// Returns a square PNG with `thumbnails` laid out row by row. There must be at
// least one.
absl::StatusOr<std::string> EncodeSpriteSheet(
    std::span<const Pixels> thumbnails);

// Whether `bytes` start as a PNG, JPEG or GIF file does.
bool IsImageFile(std::string_view bytes);

// Returns a WAV file with 16-bit samples.
absl::StatusOr<std::string> EncodeWav(const Sound& sound);

// Returns Markdown that shows `text` as it is.
std::string Fenced(std::string_view text);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_MEDIA_H_
