// Converts between JSON and the plain C++ form of the structs and enums that a
// spec declares. The generated code has all that this needs:
//
//   constexpr std::string_view ToString(Optimizer value);  // Or "" if bad.
//
//   struct TrialData {
//     static constexpr std::string_view kSpecName = "Trial";
//     template <typename Self, typename Visitor>
//     static void VisitFields(Self& self, Visitor visit) {
//       visit("rate", self.rate, /*is_required=*/true);
//     }
//   };
//
// The templates only walk a value, so their users need no JSON library.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_SPEC_DATA_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_SPEC_DATA_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json_fwd.hpp"

namespace penstock::internal {

template <typename T>
concept StructData = requires { T::kSpecName; };

template <typename T>
inline constexpr bool kIsSpecData = std::is_enum_v<T> || StructData<T>;
template <typename T>
inline constexpr bool kIsSpecData<std::vector<T>> = kIsSpecData<T>;

// A spec's struct or enum, or a list of them.
template <typename T>
concept SpecData = kIsSpecData<T>;

// Reads one part of a value. The readers of all its parts share `fault`, which
// keeps the first: "trial.layers is 1.5, not an integer".
class DataReader {
 public:
  DataReader(const nlohmann::json& json, std::string path, std::string& fault)
      : json_(json), path_(std::move(path)), fault_(fault) {}

  void Read(std::string& value) const;
  void Read(int64_t& value) const;
  void Read(double& value) const;
  void Read(bool& value) const;
  void Read(nlohmann::json& value) const;

  template <typename T>
  void Read(std::optional<T>& value) const {
    Read(value.emplace());
  }

  template <typename T>
  void Read(std::vector<T>& values) const {
    values.clear();
    for (size_t i = 0, count = CountItems(); i < count; ++i) {
      T value{};
      Item(i).Read(value);
      values.push_back(std::move(value));
    }
  }

  template <typename T>
    requires std::is_enum_v<T>
  void Read(T& value) const {
    std::vector<std::string_view> names;
    while (!ToString(static_cast<T>(names.size())).empty()) {
      names.push_back(ToString(static_cast<T>(names.size())));
    }
    value = static_cast<T>(IndexAmong(names));
  }

  // A field that is missing or null keeps the default that T gives it.
  template <StructData T>
  void Read(T& value) const {
    value = T();
    std::vector<std::string> names;
    T::VisitFields(value, [&](const char* name, auto&, bool) {
      names.emplace_back(name);
    });
    if (!HasOnlyFields(T::kSpecName, names)) return;
    T::VisitFields(value, [&](const char* name, auto& field, bool is_required) {
      if (const auto reader = Field(name, is_required)) reader->Read(field);
    });
  }

 private:
  void Check(const absl::Status& status) const;
  size_t CountItems() const;
  DataReader Item(size_t index) const;
  size_t IndexAmong(const std::vector<std::string_view>& names) const;
  bool HasOnlyFields(std::string_view type,
                     const std::vector<std::string>& names) const;
  std::optional<DataReader> Field(const char* name, bool is_required) const;

  const nlohmann::json& json_;
  std::string path_;
  std::string& fault_;
};

// Writes one part of a value, and reports what a pipeline cannot carry.
class DataWriter {
 public:
  DataWriter(nlohmann::json& json, std::string path, std::string& fault)
      : json_(json), path_(std::move(path)), fault_(fault) {}

  void Write(const std::string& value) const;
  void Write(int64_t value) const;
  void Write(double value) const;
  void Write(bool value) const;
  void Write(const nlohmann::json& value) const;

  template <typename T>
  void Write(const std::vector<T>& values) const {
    StartList();
    for (const T& value : values) AddItem().Write(value);
  }

  template <typename T>
    requires std::is_enum_v<T>
  void Write(T value) const {
    WriteEnumerator(ToString(value), static_cast<int>(value));
  }

  template <StructData T>
  void Write(const T& value) const {
    StartStruct();
    T::VisitFields(value, [&](const char* name, const auto& field, bool) {
      WriteField(name, field);
    });
  }

 private:
  template <typename T>
  void WriteField(const char* name, const T& field) const {
    AddField(name).Write(field);
  }
  template <typename T>
  void WriteField(const char* name, const std::optional<T>& field) const {
    if (field) WriteField(name, *field);
  }

  void WriteEnumerator(std::string_view name, int number) const;
  void StartList() const;
  DataWriter AddItem() const;
  void StartStruct() const;
  DataWriter AddField(const char* name) const;

  nlohmann::json& json_;
  std::string path_;
  std::string& fault_;
};

using DataSink = std::function<void(const DataReader&)>;
// Returns false if there is nothing to write.
using DataSource = std::function<bool(const DataWriter&)>;

// These refer to their argument, which must outlive the result.
template <SpecData T>
DataSink SinkFor(T& value) {
  return [&value](const DataReader& reader) { reader.Read(value); };
}
template <typename Result>
DataSource SourceFor(const Result& result) {
  return [&result](const DataWriter& writer) {
    if (result.has_value()) writer.Write(result.value());
    return result.has_value();
  };
}

// As in values.h, a message is a predicate, for the port `name`.
absl::Status DecodeData(const nlohmann::json& json, std::string_view name,
                        const DataSink& sink);
absl::Status EncodeData(const DataSource& source, std::string_view name,
                        nlohmann::json& json);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_SPEC_DATA_H_
