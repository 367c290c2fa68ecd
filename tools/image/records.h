// The JSON files in which one step of making an image leaves its result for a
// later step, or for a later build.

#ifndef PENSTOCK_TOOLS_IMAGE_RECORDS_H_
#define PENSTOCK_TOOLS_IMAGE_RECORDS_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/sdk/json.h"
#include "penstock/tools/image/base.h"
#include "penstock/tools/image/oci.h"

namespace penstock::image {

absl::StatusOr<Dict> ReadObject(const std::string& path);
absl::Status WriteObject(const std::string& path, const Dict& fields);

absl::Status SaveSurvey(const Survey& survey, const std::string& path);
absl::StatusOr<Survey> LoadSurvey(const std::string& path);

absl::Status SaveDigests(const Layer& layer, const std::string& path);
// `digests` is the file that SaveDigests() wrote for the file `layer`.
absl::StatusOr<Layer> LoadLayer(const std::string& layer,
                                const std::string& digests);

}  // namespace penstock::image

#endif  // PENSTOCK_TOOLS_IMAGE_RECORDS_H_
