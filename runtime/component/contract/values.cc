#include "penstock/runtime/component/contract/values.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/base/exact_integers.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::internal {
namespace {

using Json = nlohmann::json;

// With std::trunc, every component would have to load the maths library.
bool IsWhole(double number) {
  if (std::isnan(number)) return false;
  return std::abs(number) > double{kMaxExactInteger} ||
         static_cast<double>(static_cast<int64_t>(number)) == number;
}

absl::Status CheckIntegerRange(const Json& number) {
  const bool is_past =
      number.is_number_float()
          ? std::abs(number.get<double>()) > double{kMaxExactInteger}
          : IsInexactInteger(number);
  if (!is_past) return absl::OkStatus();
  return Invalid("holds ", number.dump(),
                 ", and a pipeline carries integers only up to 2^53");
}

absl::Status CheckUtf8(std::string_view text) {
  if (IsUtf8(text)) return absl::OkStatus();
  return Invalid("holds text that is not UTF-8; pass bytes as an artifact");
}

absl::Status CheckAtDepth(const Json& json, int depth) {
  if (depth > kMaxValueDepth) {
    return Invalid("is nested more than ", kMaxValueDepth, " levels deep");
  }
  if (json.is_string()) return CheckUtf8(json.get_ref<const std::string&>());
  if (json.is_number_integer()) return CheckIntegerRange(json);
  if (json.is_number_float() && !std::isfinite(json.get<double>())) {
    return Invalid("holds ", json.get<double>(),
                   ", and a pipeline carries only finite numbers");
  }
  if (json.is_binary() || json.is_discarded()) {
    return Invalid("holds a ", json.type_name(), " value, which is not JSON");
  }
  if (!json.is_structured()) return absl::OkStatus();
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object()) PENSTOCK_RETURN_IF_ERROR(CheckUtf8(item.key()));
    PENSTOCK_RETURN_IF_ERROR(CheckAtDepth(*item, depth + 1));
  }
  return absl::OkStatus();
}

bool IsDeeperThan(const Json& json, int levels) {
  if (!json.is_structured()) return false;
  for (const Json& item : json) {
    if (levels == 0 || IsDeeperThan(item, levels - 1)) return true;
  }
  return false;
}

// Decodes the field `key`. An absent field leaves `value` as it is, since
// protobuf's JSON leaves out a field that has its default.
template <typename T>
absl::Status DecodeField(const Json& object, std::string_view key, T& value) {
  const Json& field = Member(object, {key});
  if (field.is_null()) return absl::OkStatus();
  const absl::Status status = Decode(field, value);
  if (status.ok()) return status;
  return Invalid("has a field '", key, "' that ", status.message());
}

// Returns the path at which Kubeflow's launcher puts the artifact, or "" for an
// unknown scheme.
std::string PathOfUri(std::string_view uri) {
  if (uri.starts_with('/')) return std::string(uri);
  const size_t end = uri.find("://");
  if (end == std::string_view::npos) return "";
  const std::string_view scheme = uri.substr(0, end);
  std::string rest(uri.substr(end + 3));
  if (scheme == "gs") return "/gcs/" + rest;
  if (scheme == "s3" || scheme == "minio") {
    return "/" + std::string(scheme) + "/" + rest;
  }
  if (scheme != "oci") return "";
  for (char& c : rest) {
    if (c == '/') c = '_';
  }
  return "/oci/" + rest + "/models";
}

}  // namespace

absl::Status WrongKind(const Json& json, std::string_view wanted) {
  if (json.is_array()) return Invalid("is a list, not ", wanted);
  if (json.is_object()) return Invalid("is an object, not ", wanted);
  constexpr size_t kMaxShown = 60;
  std::string shown = json.dump(-1, ' ', /*ensure_ascii=*/true);
  if (shown.size() > kMaxShown) shown.replace(kMaxShown, shown.size(), "...");
  return Invalid("is ", shown, ", not ", wanted);
}

const Json& Member(const Json& json,
                   std::initializer_list<std::string_view> keys) {
  static const Json* const kNull = new Json;
  const Json* current = &json;
  for (const std::string_view key : keys) {
    const auto found = current->find(key);
    if (found == current->end()) return *kNull;
    current = &*found;
  }
  return *current;
}

absl::Status Decode(const Json& json, std::string& value) {
  if (!json.is_string()) return WrongKind(json, "a string");
  value = json.get<std::string>();
  return absl::OkStatus();
}

absl::Status Decode(const Json& json, int64_t& value) {
  if (!json.is_number() || !IsWhole(json.get<double>())) {
    return WrongKind(json, "an integer");
  }
  PENSTOCK_RETURN_IF_ERROR(CheckIntegerRange(json));
  value = json.get<int64_t>();
  return absl::OkStatus();
}

absl::Status Decode(const Json& json, double& value) {
  if (!json.is_number()) return WrongKind(json, "a number");
  value = json.get<double>();
  return absl::OkStatus();
}

absl::Status Decode(const Json& json, bool& value) {
  if (!json.is_boolean()) return WrongKind(json, "a Boolean");
  value = json.get<bool>();
  return absl::OkStatus();
}

absl::Status Decode(const Json& json, Json& value) {
  if (!json.is_structured()) return WrongKind(json, "a list or an object");
  if (IsDeeperThan(json, kMaxValueDepth)) {
    return Invalid("is nested more than ", kMaxValueDepth, " levels deep");
  }
  value = json;
  return absl::OkStatus();
}

absl::Status Decode(const Json& json, TaskStatus& value) {
  if (!json.is_object()) return WrongKind(json, "a final status");
  absl::Status status = DecodeField(json, "state", value.state);
  status.Update(DecodeField(json, "pipelineJobResourceName", value.run_name));
  status.Update(DecodeField(json, "pipelineTaskName", value.task_name));
  const Json& error = Member(json, {"error"});
  status.Update(DecodeField(error, "code", value.error_code));
  status.Update(DecodeField(error, "message", value.error_message));
  if (value.state.empty()) status.Update(Invalid("has no 'state'"));
  return status;
}

absl::Status Decode(const Json& json, InputArtifact& value) {
  if (!json.is_object()) return WrongKind(json, "an artifact");
  Json metadata = Json::object();
  PENSTOCK_RETURN_IF_ERROR(DecodeField(json, "uri", value.uri));
  PENSTOCK_RETURN_IF_ERROR(DecodeField(json, "customPath", value.path));
  PENSTOCK_RETURN_IF_ERROR(DecodeField(json, "metadata", metadata));
  for (const auto& [key, item] : metadata.items()) {
    value.metadata.SetJson(key, std::move(item));
  }
  if (!value.path.empty()) return absl::OkStatus();

  value.path = PathOfUri(value.uri);
  if (value.path.empty()) {
    return Invalid("has the URI '", value.uri,
                   "', which is neither an absolute path nor a gs://, s3://, "
                   "minio:// or oci:// address");
  }
  if (value.metadata.Number("_kfp_workspace").value_or(0) != 0) {
    value.path.insert(0, "/kfp-workspace/.artifacts");
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status Decode(const Json& json, std::vector<T>& values) {
  if (!json.is_array()) return WrongKind(json, "a list");
  values.clear();
  for (const Json& item : json) {
    T value{};
    if (const absl::Status status = Decode(item, value); !status.ok()) {
      return Invalid("has an item at index ", values.size(), " that ",
                     status.message());
    }
    values.push_back(std::move(value));
  }
  return absl::OkStatus();
}
template absl::Status Decode(const Json&, std::vector<std::string>&);
template absl::Status Decode(const Json&, std::vector<int64_t>&);
template absl::Status Decode(const Json&, std::vector<double>&);
template absl::Status Decode(const Json&, std::vector<bool>&);
template absl::Status Decode(const Json&, std::vector<InputArtifact>&);

absl::Status CheckRepresentable(const Json& json) {
  return CheckAtDepth(json, 0);
}

}  // namespace penstock::internal
