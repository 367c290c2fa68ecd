#include "penstock/tools/cli/verbs/cluster/images.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/client/registry/reference.h"
#include "penstock/runtime/client/registry/registry.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/verbs/cluster/print.h"
#include "penstock/tools/image/layout.h"
#include "penstock/tools/image/names.h"

namespace penstock::cli {
namespace {

using client::ImageReference;
using client::Repository;

constexpr absl::Duration kPinTimeout = absl::Seconds(3);

// Returns the parts of an image's name, if its registry may be asked.
std::optional<ImageReference> Reachable(const std::string& text,
                                        const ShipFlags& flags) {
  std::optional<ImageReference> image = ImageReference::Parse(text);
  // These names stand for steps that the backend does by itself.
  if (!image || text.starts_with("argostub/") || !flags.MayAsk(image->host)) {
    return std::nullopt;
  }
  return image;
}

absl::StatusOr<Repository> Connect(
    const ImageReference& image, const ShipFlags& flags,
    const client::transport::Settings& settings) {
  return Repository::Connect(
      image,
      {.plain_http = std::ranges::count(flags.plain_http, image.host) > 0,
       .transport = settings});
}

absl::Status Push(const image::StoredImage& stored, const std::string& name,
                  Repository& repository) {
  // Some registries deny that a repository exists until it is written to, so
  // any failure leads to a push.
  if (repository.Resolve(stored.manifest.digest).ok()) return absl::OkStatus();
  const std::string tag = image::TagFor(stored.manifest.digest);
  Say(absl::StrCat("Pushing ", name, ":", tag));
  int layers = 0;
  size_t bytes = 0;
  for (const image::StoredBlob& layer : stored.layers) {
    PENSTOCK_ASSIGN_OR_RETURN(const bool is_sent,
                              repository.PushBlob(layer.digest, layer.bytes));
    if (!is_sent) continue;
    ++layers;
    bytes += layer.bytes.size();
  }
  PENSTOCK_RETURN_IF_ERROR(
      repository.PushBlob(stored.config.digest, stored.config.bytes).status());
  PENSTOCK_RETURN_IF_ERROR(repository.PushManifest(
      tag, stored.manifest.media_type, stored.manifest.bytes));
  Say(absl::StrFormat("Pushed %d of %d layers, %.1f MB", layers,
                      stored.layers.size(), static_cast<double>(bytes) / 1e6));
  return absl::OkStatus();
}

// Whether the executor's image was put on the nodes by hand, so that a
// registry's image of the same tag may be another.
bool IsNeverPulled(const ir::Document& document, const std::string& label) {
  const auto platform =
      document.platform.platforms().find(ir::kKubernetesPlatform);
  if (platform == document.platform.platforms().end()) return false;
  const auto& executors = platform->second.deployment_spec().executors();
  const auto found = executors.find(label);
  if (found == executors.end()) return false;
  nlohmann::json settings = ir::ToJson(found->second);
  return settings["imagePullPolicy"] == "Never" ||
         settings["image_pull_policy"] == "Never";
}

}  // namespace

absl::Status PushImage(const ir::Document& document, const ShipFlags& flags,
                       absl::Duration timeout) {
  if (flags.image_archive.empty()) return absl::OkStatus();
  PENSTOCK_ASSIGN_OR_RETURN(const image::StoredImage stored,
                            image::ReadImage(flags.image_archive));
  std::set<std::string> seen;
  for (const auto& [label, executor] : document.deployment.executors()) {
    const auto image = Reachable(executor.container().image(), flags);
    if (!image || image->digest != stored.manifest.digest) continue;
    const std::string name = absl::StrCat(image->host, "/", image->path);
    if (!seen.insert(name).second) continue;
    absl::StatusOr<Repository> repository =
        Connect(*image, flags, {.timeout = timeout});
    if (absl::IsUnavailable(repository.status())) {
      Say(absl::StrCat("warning: ", name,
                       " was not pushed, so the cluster must have it already: ",
                       repository.status().message()));
      continue;
    }
    PENSTOCK_RETURN_IF_ERROR(penstock::internal::At(
        "cannot push " + name, repository.ok() ? Push(stored, name, *repository)
                                               : repository.status()));
  }
  return absl::OkStatus();
}

void PinImages(ir::Document& document, const ShipFlags& flags) {
  std::map<std::string, std::string> pinned;
  std::set<std::string> silent_hosts;
  for (auto& [label, executor] : *document.deployment.mutable_executors()) {
    const std::string text = executor.container().image();
    const auto image = Reachable(text, flags);
    if (!image || !image->digest.empty() || IsNeverPulled(document, label)) {
      continue;
    }
    const auto [entry, is_new] = pinned.try_emplace(text, text);
    if (is_new && !silent_hosts.contains(image->host)) {
      absl::StatusOr<Repository> repository =
          Connect(*image, flags, {.timeout = kPinTimeout, .retries = 0});
      if (!repository.ok()) {
        silent_hosts.insert(image->host);
      } else if (const auto digest = repository->Resolve(image->tag);
                 digest.ok()) {
        absl::StrAppend(&entry->second, "@", *digest);
      }
    }
    executor.mutable_container()->set_image(entry->second);
  }
}

}  // namespace penstock::cli
