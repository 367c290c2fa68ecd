#include "penstock/runtime/runner/supplies/given.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using TextPair = std::pair<std::string, std::string>;

// Kubernetes has this limit for a whole secret or config map.
constexpr size_t kMostValueBytes = size_t{1} << 20;

// These are Kubernetes' rules, which make a key safe as the name of a file.
bool IsKey(std::string_view key) {
  return !key.empty() && key != "." && !key.starts_with("..") &&
         std::ranges::all_of(key, [](char c) {
           return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
         });
}

absl::Status AddValue(const std::string& key, std::string value,
                      GivenValues& values) {
  if (!IsKey(key)) {
    return Invalid(Quoted(key),
                   " is no key: one has letters, digits, '-', '_' and '.'");
  }
  if (!values.emplace(key, std::move(value)).second)
    return Invalid("its key ", Quoted(key), " is given twice");
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadValueFile(const std::string& path) {
  absl::StatusOr<std::string> text =
      penstock::internal::ReadFile(path, kMostValueBytes);
  if (text.ok()) return text;
  if (absl::IsResourceExhausted(text.status()))
    return Invalid("the file is longer than the 1 MiB that Kubernetes takes");
  if (absl::IsPermissionDenied(text.status()))
    return Invalid("you may not read the file");
  return Invalid(
      "there is no such file; after '=' comes a path or env:VARIABLE, and "
      "never "
      "the value itself");
}

// As kubectl does, this passes over what is not a file.
absl::Status ReadValueFolder(const std::string& folder, GivenValues& values) {
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; at != end;
       at.increment(error)) {
    if (std::error_code ignored; !at->is_regular_file(ignored)) continue;
    absl::StatusOr<std::string> value = ReadValueFile(at->path());
    PENSTOCK_RETURN_IF_ERROR(
        penstock::internal::At(at->path().native(), value.status()));
    PENSTOCK_RETURN_IF_ERROR(
        AddValue(at->path().filename(), *std::move(value), values));
  }
  return absl::ErrnoToStatus(error.value(), "cannot list " + folder);
}

// As for kubectl's --from-env-file, quotes are part of a value.
absl::Status ReadValueLines(const std::string& path, GivenValues& values) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text, ReadValueFile(path));
  int number = 0;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripSuffix(absl::StripLeadingAsciiWhitespace(line), "\r");
    if (line.empty() || line.starts_with('#')) continue;
    const TextPair pair = absl::StrSplit(line, absl::MaxSplits('=', 1));
    if (!absl::StrContains(line, '=') || !IsKey(pair.first)) {
      return Invalid(path, ":", number,
                     ": the line is not KEY=VALUE; for a file that is one "
                     "value, write NAME/KEY=FILE");
    }
    PENSTOCK_RETURN_IF_ERROR(AddValue(pair.first, pair.second, values));
  }
  return absl::OkStatus();
}

absl::Status ReadSource(const std::string& key, const std::string& source,
                        GivenValues& values, Given& given) {
  if (source.starts_with("env:")) {
    if (key.empty()) return Invalid("a variable needs NAME/KEY=env:VARIABLE");
    const std::string variable = source.substr(sizeof "env");
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr) {
      return Invalid("the variable for its key ", Quoted(key),
                     " is not set; write its name after env:, with no '$'");
    }
    given.source_variables.insert(variable);
    return AddValue(key, value, values);
  }
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(source, ignored);
  if (key.empty()) {
    return is_folder ? ReadValueFolder(source, values)
                     : ReadValueLines(source, values);
  }
  if (is_folder) return Invalid("a folder needs NAME=FOLDER, with no key");
  absl::StatusOr<std::string> value = ReadValueFile(source);
  PENSTOCK_RETURN_IF_ERROR(
      penstock::internal::At("key " + Quoted(key), value.status()));
  return AddValue(key, *std::move(value), values);
}

absl::Status ReadObject(Need::Kind kind, const std::string& text,
                        Given& given) {
  const TextPair sides = absl::StrSplit(text, absl::MaxSplits('=', 1));
  const TextPair names = absl::StrSplit(sides.first, absl::MaxSplits('/', 1));
  const ObjectName object{kind, names.first};
  if (object.name.empty() || sides.second.empty()) {
    return Invalid(object.Flag(),
                   " takes NAME=FOLDER, NAME=FILE, NAME/KEY=FILE or "
                   "NAME/KEY=env:VARIABLE");
  }
  return penstock::internal::At(
      object.Describe(),
      ReadSource(names.second, sides.second, given.objects[object], given));
}

absl::Status ReadClaim(const std::string& text, Given& given) {
  const TextPair sides = absl::StrSplit(text, absl::MaxSplits('=', 1));
  if (sides.first.empty() || sides.second.empty())
    return Invalid("--claim takes NAME=FOLDER, not ", Quoted(text));
  const std::string claim =
      ObjectName{Need::Kind::kClaim, sides.first}.Describe();
  std::error_code error;
  const std::string folder = std::filesystem::canonical(sides.second, error);
  if (error || !std::filesystem::is_directory(folder, error))
    return Invalid(claim, ": there is no folder ", sides.second);
  if (!given.claims.emplace(sides.first, folder).second)
    return Invalid(claim, " is given twice");
  return absl::OkStatus();
}

absl::Status ReadContainerVariable(const std::string& name, Given& given) {
  if (absl::StrContains(name, '='))
    return Invalid("--container-env takes names of variables, with no values");
  const char* value = std::getenv(name.c_str());
  if (value == nullptr)
    return Invalid("--container-env names ", Quoted(name),
                   ", which is not set");
  given.container_variables[name] = value;
  given.source_variables.insert(name);
  return absl::OkStatus();
}

}  // namespace

std::string ObjectName::Describe() const {
  constexpr const char* kKinds[] = {"secret ", "config map ", "volume claim "};
  return kKinds[static_cast<int>(kind)] + Quoted(name);
}

std::string ObjectName::Flag() const {
  constexpr const char* kFlags[] = {"--secret", "--config-map", "--claim"};
  return kFlags[static_cast<int>(kind)];
}

Given ReadGiven(const SupplyOptions& options, Mistakes& mistakes) {
  Given given;
  const auto check = [&](const absl::Status& status) {
    if (!status.ok()) mistakes.emplace_back(status.message());
  };
  for (const std::string& text : options.secrets)
    check(ReadObject(Need::Kind::kSecret, text, given));
  for (const std::string& text : options.config_maps)
    check(ReadObject(Need::Kind::kConfigMap, text, given));
  for (const std::string& text : options.claims) check(ReadClaim(text, given));
  for (const std::string& name : options.container_variables)
    check(ReadContainerVariable(name, given));
  return given;
}

}  // namespace penstock::runner::internal
