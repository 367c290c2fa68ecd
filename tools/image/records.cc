#include "penstock/tools/image/records.h"

#include <cstdint>
#include <optional>
#include <string>

#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/graph/json_text.h"

namespace penstock::image {

absl::StatusOr<Dict> ReadObject(const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text, internal::ReadFile(path));
  const std::optional<Json> json = internal::ParseJson(text);
  if (json && json->kind() == Json::Kind::kDict) return json->dict();
  return absl::InvalidArgumentError(path + ": not a JSON object");
}

absl::Status WriteObject(const std::string& path, const Dict& fields) {
  return internal::ReplaceFile(path, Json(fields).ToString());
}

absl::Status SaveSurvey(const Survey& survey, const std::string& path) {
  Dict entries;
  for (const auto& [name, entry] : survey.entries) {
    entries[name] = List{int64_t{entry.mode}, entry.user, entry.group};
  }
  return WriteObject(path, {{"has_recent_glibc", survey.has_recent_glibc},
                            {"entries", entries}});
}

absl::StatusOr<Survey> LoadSurvey(const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const Dict fields, ReadObject(path));
  Survey survey = {.has_recent_glibc = fields.at("has_recent_glibc").boolean()};
  for (const auto& [name, entry] : fields.at("entries").dict()) {
    const List& numbers = entry.list();
    survey.entries[name] = {static_cast<uint32_t>(numbers[0].integer()),
                            numbers[1].integer(), numbers[2].integer()};
  }
  return survey;
}

absl::Status SaveDigests(const Layer& layer, const std::string& path) {
  return WriteObject(path, {{"digest", layer.blob.digest},
                            {"size", layer.blob.size},
                            {"diff_id", layer.diff_id}});
}

absl::StatusOr<Layer> LoadLayer(const std::string& layer,
                                const std::string& digests) {
  PENSTOCK_ASSIGN_OR_RETURN(const Dict fields, ReadObject(digests));
  return Layer{
      .path = layer,
      .blob = {fields.at("digest").string(), fields.at("size").integer()},
      .diff_id = fields.at("diff_id").string()};
}

}  // namespace penstock::image
