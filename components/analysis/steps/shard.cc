#include "penstock/components/analysis/steps/shard.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/formats/added_columns.h"
#include "penstock/runtime/analysis/formats/listing.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::analysis::internal {
namespace {

using Json = nlohmann::json;

// A cluster gives a task all its parameters as one argument of under 128 KiB.
constexpr size_t kMaxShardBytes = size_t{100} << 10;

absl::StatusOr<std::vector<ListedFile>> AllFiles(
    const std::vector<std::string>& locations) {
  if (locations.empty())
    return absl::InvalidArgumentError("'locations' is empty");
  std::vector<ListedFile> all;
  for (const std::string& location : locations) {
    if (!location.starts_with('/') && !IsUri(location)) {
      return absl::InvalidArgumentError(
          absl::StrCat("'", location,
                       "' must be an absolute path or a URI, since each task "
                       "has a folder of its own"));
    }
    const auto files = FilesAt(location);
    if (!files.ok()) return penstock::internal::At(location, files.status());
    all.insert(all.end(), files->begin(), files->end());
  }
  PENSTOCK_RETURN_IF_ERROR(CheckDistinct(all));
  for (const ListedFile& file : all) {
    if (!penstock::internal::IsUtf8(file.path)) {
      return absl::InvalidArgumentError(file.path + ": its name is not UTF-8");
    }
  }
  return all;
}

}  // namespace

absl::StatusOr<Json> MakeShards(const std::vector<std::string>& locations,
                                const Reading& reading, int64_t max_shards) {
  if (max_shards < 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("'max_shards' must be at least 1, not ", max_shards));
  }
  PENSTOCK_ASSIGN_OR_RETURN(const auto files, AllFiles(locations));
  // A wrong option fails here once, and not in every shard.
  PENSTOCK_RETURN_IF_ERROR(DatasetsOf(files, reading).status());

  Json empty = {{"format", reading.format},
                {"separator", reading.separator},
                {"decimal_mark", reading.decimal_mark},
                {"encoding", reading.encoding},
                {"quote", reading.quote},
                {"escape", reading.escape}};
  if (reading.skip_rows) empty["skip_rows"] = *reading.skip_rows;
  if (reading.missing_as_null) empty["missing_as_null"] = true;
  if (reading.nulls) empty["nulls"] = *reading.nulls;
  Json shards(std::min(files.size(), static_cast<size_t>(max_shards)), empty);
  for (size_t i = 0; i < files.size(); ++i) {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string version,
                              VersionOf(files[i].path));
    Json& shard = shards[i * shards.size() / files.size()];
    shard["files"].push_back(files[i].path);
    // Only a file whose folders give columns needs its depth. Its key is its
    // index.
    if (!PartitionsOf(files[i]).empty())
      shard["depths"][absl::StrCat(shard["files"].size() - 1)] = files[i].depth;
    shard["versions"].push_back(version);
  }
  for (const Json& shard : shards) {
    if (shard.dump().size() <= kMaxShardBytes) continue;
    return absl::ResourceExhaustedError(
        absl::StrCat("the names of a shard's ", shard["files"].size(),
                     " files take more than 100 KiB; raise 'max_shards'"));
  }
  return shards;
}

absl::StatusOr<std::vector<Dataset>> OpenShard(const Json& shard) {
  Reading reading = {shard.at("format"), shard.at("separator"),
                     shard.at("decimal_mark"), shard.at("encoding")};
  reading.quote = shard.value("quote", "");
  reading.missing_as_null = shard.value("missing_as_null", false);
  reading.escape = shard.value("escape", "");
  if (shard.contains("skip_rows"))
    reading.skip_rows = shard["skip_rows"].get<int64_t>();
  if (shard.contains("nulls"))
    reading.nulls = shard["nulls"].get<std::vector<std::string>>();
  const Json depths = shard.value("depths", Json::object());
  std::vector<ListedFile> files;
  for (const Json& path : shard.at("files"))
    files.push_back(
        {path.get<std::string>(), depths.value(absl::StrCat(files.size()), 0)});
  return DatasetsOf(files, reading);
}

absl::Status CheckAsListed(const Json& shard) {
  for (size_t i = 0; i < shard.at("files").size(); ++i) {
    const std::string file = shard["files"][i];
    PENSTOCK_ASSIGN_OR_RETURN(const std::string version, VersionOf(file));
    if (version != shard.at("versions").at(i).get<std::string>())
      return absl::AbortedError(
          file + ": it changed after the shards were listed; start a new run");
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal
