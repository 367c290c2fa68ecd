// Reads an image in the OCI layout, from a tar file or a folder.

#ifndef PENSTOCK_TOOLS_IMAGE_LAYOUT_H_
#define PENSTOCK_TOOLS_IMAGE_LAYOUT_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::image {

struct StoredBlob {
  std::string media_type;
  std::string digest;
  std::string_view bytes;
};

// The bytes are mapped from the files, and stay valid while the image or a copy
// of it lives.
struct StoredImage {
  StoredBlob manifest;
  StoredBlob config;
  std::vector<StoredBlob> layers;
  std::vector<std::shared_ptr<void>> mappings;
};

// Returns the layout's first image for Linux on x86-64. Errors name `path`.
absl::StatusOr<StoredImage> ReadImage(const std::string& path);

// Returns where a layout keeps the blob with this digest.
std::string BlobPath(std::string_view digest);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_LAYOUT_H_
