// The OCI image layout: layers, a configuration and a manifest in one tar file.
// It also has the list of files that `docker load` reads.

#ifndef PENSTOCK_TOOLS_IMAGE_OCI_H_
#define PENSTOCK_TOOLS_IMAGE_OCI_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/tools/image/layout.h"
#include "penstock/tools/image/tar.h"

namespace penstock::image {

struct Layer {
  std::string path;
  Blob blob;
  // The digest of the layer before it was compressed.
  std::string diff_id;
};

absl::StatusOr<Layer> WriteLayer(const Tree& tree, const std::string& path);

// Returns REPOSITORY@sha256:DIGEST. The digest does not depend on `repository`,
// which starts with a registry's host and has no tag. The image keeps the
// layers and the settings of `base`, if there is one.
absl::StatusOr<std::string> WriteImage(const std::string& repository,
                                       const std::vector<Layer>& layers,
                                       const std::string& path,
                                       const StoredImage* base = nullptr);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_OCI_H_
