#include "penstock/runtime/tensorboard/internal/media.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/content.h"

namespace penstock::tensorboard::internal {
namespace {

absl::Status CheckPixels(const Pixels& pixels) {
  if (pixels.width > 0 && pixels.height > 0 && pixels.channels >= 1 &&
      pixels.channels <= 4 &&
      pixels.bytes.size() ==
          size_t{1} * pixels.width * pixels.height * pixels.channels) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(pixels.bytes.size(), " bytes are no image of width ",
                   pixels.width, ", height ", pixels.height, " and ",
                   pixels.channels, " channels (1 to 4)"));
}

template <typename T>
void AppendRaw(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

absl::StatusOr<std::string> EncodePng(const Pixels& pixels) {
  if (absl::Status status = CheckPixels(pixels); !status.ok()) return status;
  constexpr png_uint_32 kFormats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA,
                                      PNG_FORMAT_RGB, PNG_FORMAT_RGBA};
  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  image.width = pixels.width;
  image.height = pixels.height;
  image.format = kFormats[pixels.channels - 1];
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  if (!png_image_write_to_memory(&image, png.data(), &size, 0,
                                 pixels.bytes.data(), 0, nullptr)) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot encode a PNG: ", image.message));
  }
  png.resize(size);
  return png;
}

absl::StatusOr<std::string> EncodeSpriteSheet(
    std::span<const Pixels> thumbnails) {
  constexpr size_t kLongestSide = 8192;  // The projector's limit.
  const Pixels& first = thumbnails.front();
  for (const Pixels& thumbnail : thumbnails) {
    if (absl::Status status = CheckPixels(thumbnail); !status.ok())
      return status;
    if (thumbnail.width != first.width || thumbnail.height != first.height ||
        thumbnail.channels != first.channels) {
      return absl::InvalidArgumentError("the thumbnails differ in shape");
    }
  }
  const auto across =
      static_cast<size_t>(std::ceil(std::sqrt(thumbnails.size())));
  if (across * std::max(first.width, first.height) > kLongestSide) {
    return absl::InvalidArgumentError(
        absl::StrCat("a grid of the thumbnails has a side of over ",
                     kLongestSide, " pixels"));
  }
  const size_t height = first.height;
  const size_t row_bytes = first.bytes.size() / height;
  std::vector<uint8_t> sheet(across * across * first.bytes.size());
  for (size_t i = 0; i < thumbnails.size(); ++i) {
    for (size_t y = 0; y < height; ++y) {
      std::copy_n(&thumbnails[i].bytes[y * row_bytes], row_bytes,
                  &sheet[((i / across * height + y) * across + i % across) *
                         row_bytes]);
    }
  }
  return EncodePng({.width = static_cast<int>(across) * first.width,
                    .height = static_cast<int>(across) * first.height,
                    .channels = first.channels,
                    .bytes = sheet});
}

bool IsImageFile(std::string_view bytes) {
  return bytes.starts_with("\x89PNG") || bytes.starts_with("\xff\xd8\xff") ||
         bytes.starts_with("GIF8");
}

absl::StatusOr<std::string> EncodeWav(const Sound& sound) {
  if (sound.frames_per_second < 1 || sound.frames_per_second > 10'000'000 ||
      sound.channels < 1 || sound.channels > 32 ||
      sound.samples.size() % sound.channels != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        sound.samples.size(), " samples are no sound of ", sound.channels,
        " channels (1 to 32) at ", sound.frames_per_second,
        " frames a second (1 to 10,000,000)"));
  }
  const int frame_bytes = 2 * sound.channels;
  const size_t data_bytes = 2 * sound.samples.size();
  std::string wav = "RIFF";
  AppendRaw<uint32_t>(wav, 36 + data_bytes);
  wav += "WAVEfmt ";
  AppendRaw<uint32_t>(wav, 16);  // The size of this chunk.
  AppendRaw<uint16_t>(wav, 1);   // Integer samples.
  AppendRaw<uint16_t>(wav, sound.channels);
  AppendRaw<uint32_t>(wav, sound.frames_per_second);
  AppendRaw<uint32_t>(wav, sound.frames_per_second * frame_bytes);
  AppendRaw<uint16_t>(wav, frame_bytes);
  AppendRaw<uint16_t>(wav, 16);  // Bits in a sample.
  wav += "data";
  AppendRaw<uint32_t>(wav, data_bytes);
  wav.reserve(wav.size() + data_bytes);
  for (const float sample : sound.samples) {
    const float clipped =
        std::isnan(sample) ? 0 : std::clamp(sample, -1.f, 1.f);
    AppendRaw<int16_t>(wav, std::lrint(clipped * 32767));
  }
  return wav;
}

std::string Fenced(std::string_view text) {
  size_t longest = 2;
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  return absl::StrCat(fence, "\n", text, "\n", fence);
}

}  // namespace penstock::tensorboard::internal
