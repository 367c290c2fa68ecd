#include "penstock/runtime/component/contract/spec_data.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/contract/values.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::internal {
namespace {

void KeepFirstFault(const std::string& path, const absl::Status& status,
                    std::string& fault) {
  if (status.ok() || !fault.empty()) return;
  fault = path + " " + std::string(status.message());
}

std::string ItemPath(const std::string& list, size_t index) {
  return list + "[" + std::to_string(index) + "]";
}

}  // namespace

void DataReader::Check(const absl::Status& status) const {
  KeepFirstFault(path_, status, fault_);
}

void DataReader::Read(std::string& value) const { Check(Decode(json_, value)); }
void DataReader::Read(int64_t& value) const { Check(Decode(json_, value)); }
void DataReader::Read(double& value) const { Check(Decode(json_, value)); }
void DataReader::Read(bool& value) const { Check(Decode(json_, value)); }
void DataReader::Read(nlohmann::json& value) const {
  Check(Decode(json_, value));
}

size_t DataReader::CountItems() const {
  if (json_.is_array()) return json_.size();
  Check(WrongKind(json_, "a list"));
  return 0;
}

DataReader DataReader::Item(size_t index) const {
  return {json_[index], ItemPath(path_, index), fault_};
}

size_t DataReader::IndexAmong(
    const std::vector<std::string_view>& names) const {
  if (json_.is_string()) {
    const auto found =
        std::ranges::find(names, json_.get_ref<const std::string&>());
    if (found != names.end()) return found - names.begin();
  }
  Check(WrongKind(json_, "one of " + absl::StrJoin(names, ", ")));
  return 0;
}

bool DataReader::HasOnlyFields(std::string_view type,
                               const std::vector<std::string>& names) const {
  if (!json_.is_object()) {
    Check(
        WrongKind(json_, "an object with the fields of " + std::string(type)));
    return false;
  }
  for (const auto& [key, value] : json_.items()) {
    if (std::ranges::count(names, key) > 0) continue;
    const std::string way_out = DidYouMean(key, names);
    Check(Invalid("has the field ", Quoted(key), ", which ", type, " lacks",
                  way_out.empty() ? "" : "; ", way_out));
    return false;
  }
  return true;
}

std::optional<DataReader> DataReader::Field(const char* name,
                                            bool is_required) const {
  const DataReader field(Member(json_, {name}), path_ + "." + name, fault_);
  if (!field.json_.is_null()) return field;
  if (is_required) field.Check(Invalid("is missing"));
  return std::nullopt;
}

void DataWriter::Write(const std::string& value) const {
  KeepFirstFault(path_, CheckRepresentable(json_ = value), fault_);
}
void DataWriter::Write(int64_t value) const {
  KeepFirstFault(path_, CheckRepresentable(json_ = value), fault_);
}
void DataWriter::Write(double value) const {
  KeepFirstFault(path_, CheckRepresentable(json_ = value), fault_);
}
void DataWriter::Write(bool value) const { json_ = value; }

void DataWriter::Write(const nlohmann::json& value) const {
  // Copying recurses without a limit, so the depth is checked first.
  const absl::Status status = CheckRepresentable(value);
  KeepFirstFault(path_, status.ok() ? Decode(value, json_) : status, fault_);
}

void DataWriter::WriteEnumerator(std::string_view name, int number) const {
  json_ = name;
  if (!name.empty()) return;
  KeepFirstFault(path_, Invalid("is ", number, ", which is no enumerator"),
                 fault_);
}

void DataWriter::StartList() const { json_ = nlohmann::json::array(); }

DataWriter DataWriter::AddItem() const {
  const std::string path = ItemPath(path_, json_.size());
  return {json_.emplace_back(), path, fault_};
}

void DataWriter::StartStruct() const { json_ = nlohmann::json::object(); }

DataWriter DataWriter::AddField(const char* name) const {
  return {json_[name], path_ + "." + name, fault_};
}

absl::Status DecodeData(const nlohmann::json& json, std::string_view name,
                        const DataSink& sink) {
  if (json.is_null()) return Invalid("is missing");
  std::string fault;
  sink(DataReader(json, std::string(name), fault));
  return fault.empty() ? absl::OkStatus() : Invalid("is wrong: ", fault);
}

absl::Status EncodeData(const DataSource& source, std::string_view name,
                        nlohmann::json& json) {
  std::string fault;
  if (!source(DataWriter(json, std::string(name), fault))) {
    return Invalid("was never set");
  }
  return fault.empty() ? absl::OkStatus() : Invalid("is wrong: ", fault);
}

}  // namespace penstock::internal
