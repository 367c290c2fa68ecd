#include "penstock/tools/image/oci.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/image/names.h"

namespace penstock::image {
namespace {

using Kind = Entry::Kind;
using nlohmann::json;

std::string MediaType(std::string_view kind) {
  return absl::StrCat("application/vnd.oci.image.", kind);
}

// Returns the blob's descriptor.
json AddBlob(const std::string& media_type, const Blob& blob,
             const Entry& entry, Tree& layout) {
  layout[BlobPath(blob.digest)] = entry;
  return {
      {"mediaType", media_type}, {"digest", blob.digest}, {"size", blob.size}};
}

json AddJson(std::string_view kind, const json& document, Tree& layout) {
  const std::string text = document.dump();
  return AddBlob(MediaType(kind), BlobOf(text), {Kind::kText, text}, layout);
}

// Docker's layers are OCI's under other names, which an OCI manifest must not
// use.
std::string LayerType(const std::string& type) {
  if (!type.starts_with("application/vnd.docker.")) return type;
  return MediaType(type.ends_with("gzip") ? "layer.v1.tar+gzip"
                                          : "layer.v1.tar");
}

// Throws a JSON exception if the configuration of `base` has the wrong form.
json Configuration(const StoredImage* base, const std::vector<Layer>& layers) {
  json config =
      base == nullptr ? json::object() : json::parse(base->config.bytes);
  config["architecture"] = "amd64";
  config["os"] = "linux";
  config["created"] = "1970-01-01T00:00:00Z";
  config["rootfs"]["type"] = "layers";
  for (const Layer& layer : layers) {
    config["rootfs"]["diff_ids"].push_back(layer.diff_id);
    // A history must account for every layer.
    if (config.contains("history")) {
      config["history"].push_back(
          {{"created", config["created"]}, {"created_by", "penstock_image"}});
    }
  }

  json& variables = config["config"]["Env"];
  for (json& variable : variables) {
    auto& text = variable.get_ref<std::string&>();
    if (!text.starts_with("PATH=")) continue;
    // A component must not hide a program of the base.
    text += ":/penstock/bin";
    return config;
  }
  variables.push_back(base == nullptr
                          ? "PATH=/penstock/bin"
                          : "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/"
                            "usr/bin:/sbin:/bin:/penstock/bin");
  return config;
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
                                       const std::string& path,
                                       const StoredImage* base) {
  PENSTOCK_RETURN_IF_ERROR(CheckRepository(repository));
  Tree layout;
  json descriptors = json::array();
  if (base != nullptr) {
    for (const StoredBlob& layer : base->layers) {
      descriptors.push_back(AddBlob(
          LayerType(layer.media_type), {layer.digest, std::ssize(layer.bytes)},
          {.kind = Kind::kBytes, .bytes = layer.bytes}, layout));
    }
  }
  for (const Layer& layer : layers) {
    descriptors.push_back(AddBlob(MediaType("layer.v1.tar+gzip"), layer.blob,
                                  {Kind::kCopy, layer.path}, layout));
  }
  json config;
  try {
    config = AddJson("config.v1+json", Configuration(base, layers), layout);
  } catch (const json::exception& error) {
    return internal::Invalid("the base's configuration is damaged: ",
                             error.what());
  }
  json manifest = AddJson("manifest.v1+json",
                          {{"schemaVersion", 2},
                           {"mediaType", MediaType("manifest.v1+json")},
                           {"config", config},
                           {"layers", descriptors}},
                          layout);
  const std::string digest = manifest.at("digest");

  // An engine names what it loads by this. Each image gets a tag of its own,
  // since one that loses its tag to a later one loses its repository too.
  const std::string name = absl::StrCat(repository, ":", TagFor(digest));
  manifest["annotations"] = {{"org.opencontainers.image.ref.name", name},
                             {"io.containerd.image.name", name}};
  const json index = {{"schemaVersion", 2},
                      {"mediaType", MediaType("index.v1+json")},
                      {"manifests", json::array({manifest})}};
  layout["index.json"] = {Kind::kText, index.dump()};

  const auto path_of = [](const json& descriptor) {
    return BlobPath(descriptor.at("digest").get<std::string>());
  };
  json for_docker = {{"Config", path_of(config)},
                     {"RepoTags", json::array({name})},
                     {"Layers", json::array()}};
  for (const json& layer : descriptors) {
    for_docker["Layers"].push_back(path_of(layer));
  }
  layout["manifest.json"] = {Kind::kText, json::array({for_docker}).dump()};
  layout["oci-layout"] = {Kind::kText, R"({"imageLayoutVersion":"1.0.0"})"};
  PENSTOCK_RETURN_IF_ERROR(WriteTar(layout, Compression::kNone, path).status());
  return absl::StrCat(repository, "@", digest);
}

}  // namespace penstock::image
