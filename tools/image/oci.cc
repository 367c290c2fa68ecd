#include "penstock/tools/image/oci.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/json.h"
#include "re2/re2.h"

namespace penstock::image {
namespace {

using Kind = Entry::Kind;

absl::Status CheckRepository(const std::string& repository) {
  constexpr size_t kMaxLength = 255;
  // A repository must start with a host, since container engines disagree on
  // what a name without one means.
  constexpr std::string_view kHost =
      R"(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+|[a-z0-9.-]+:\d+)";
  constexpr std::string_view kPart = R"([a-z0-9]+((\.|__?|-+)[a-z0-9]+)*)";
  if (repository.size() <= kMaxLength &&
      RE2::FullMatch(repository,
                     absl::StrCat("(", kHost, ")(/", kPart, ")+"))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the repository ", Quoted(repository),
      " is not like 'registry.example/team/sweep': a host and a path in lower "
      "case, of at most ",
      kMaxLength, " characters, with no scheme, tag or digest"));
}

std::string MediaType(std::string_view kind) {
  return absl::StrCat("application/vnd.oci.image.", kind);
}

// Returns the blob's descriptor.
Dict AddBlob(std::string_view kind, const Blob& blob, const Entry& entry,
             Tree& layout) {
  layout["blobs/" + absl::StrReplaceAll(blob.digest, {{":", "/"}})] = entry;
  return {{"mediaType", MediaType(kind)},
          {"digest", blob.digest},
          {"size", blob.size}};
}

Dict AddJson(std::string_view kind, const Dict& fields, Tree& layout) {
  const std::string text = Json(fields).ToString();
  return AddBlob(kind, BlobOf(text), {Kind::kText, text}, layout);
}

}  // namespace

absl::StatusOr<Layer> WriteLayer(const Tree& tree, const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const Blob packed,
                            WriteTar(tree, Compression::kGzip, path));
  PENSTOCK_ASSIGN_OR_RETURN(const Blob plain,
                            WriteTar(tree, Compression::kNone, ""));
  return Layer{path, packed, plain.digest};
}

absl::StatusOr<std::string> WriteImage(const std::string& repository,
                                       const std::vector<Layer>& layers,
                                       const std::string& path) {
  PENSTOCK_RETURN_IF_ERROR(CheckRepository(repository));
  Tree layout;
  List descriptors;
  List diff_ids;
  for (const Layer& layer : layers) {
    descriptors.emplace_back(AddBlob("layer.v1.tar+gzip", layer.blob,
                                     {Kind::kCopy, layer.path}, layout));
    diff_ids.emplace_back(layer.diff_id);
  }
  const Dict config =
      AddJson("config.v1+json",
              {{"architecture", "amd64"},
               {"os", "linux"},
               {"created", "1970-01-01T00:00:00Z"},
               {"config", Dict{{"Env", List{"PATH=/penstock/bin"}}}},
               {"rootfs", Dict{{"type", "layers"}, {"diff_ids", diff_ids}}}},
              layout);
  Dict manifest = AddJson("manifest.v1+json",
                          {{"schemaVersion", 2},
                           {"mediaType", MediaType("manifest.v1+json")},
                           {"config", config},
                           {"layers", descriptors}},
                          layout);
  const std::string digest = manifest.at("digest").string();

  // An engine names what it loads by this. Each image gets a tag of its own,
  // since one that loses its tag to a later one loses its repository too.
  manifest["annotations"] = Dict{
      {"org.opencontainers.image.ref.name",
       absl::StrCat(repository, ":", digest.substr(digest.find(':') + 1, 12))}};
  const Json index = Dict{{"schemaVersion", 2},
                          {"mediaType", MediaType("index.v1+json")},
                          {"manifests", List{Json(manifest)}}};
  layout["index.json"] = {Kind::kText, index.ToString()};
  layout["oci-layout"] = {Kind::kText, R"({"imageLayoutVersion":"1.0.0"})"};
  PENSTOCK_RETURN_IF_ERROR(WriteTar(layout, Compression::kNone, path).status());
  return absl::StrCat(repository, "@", digest);
}

}  // namespace penstock::image
