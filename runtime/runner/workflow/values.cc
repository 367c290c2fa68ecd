#include "penstock/runtime/runner/workflow/values.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/json_depth.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::IsUtf8;
using ::penstock::internal::NestsPast;

constexpr std::string_view kFileScheme = "file://";

absl::Status Mismatch(Type type, std::string_view text) {
  return Invalid("must be ", Describe(type), ", not ", Quoted(text));
}

}  // namespace

PayloadPtr Share(Payload value) {
  return std::make_shared<const Payload>(std::move(value));
}

PayloadPtr Unknown() { return Share({.known = false}); }

PayloadPtr Find(const PayloadMap& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? nullptr : found->second;
}

absl::Status ToStatus(const Mistakes& mistakes) {
  if (mistakes.empty()) return absl::OkStatus();
  return Invalid(absl::StrJoin(mistakes, "\n"));
}

std::string_view Describe(Type type) {
  switch (type) {
    case Type::kDouble:
      return "a finite number";
    case Type::kInteger:
      return "an integer";
    case Type::kString:
      return "a string";
    case Type::kBoolean:
      return "true or false";
    case Type::kList:
      return "a JSON list";
    case Type::kStruct:
    case Type::kFinalStatus:
    case Type::kTaskConfig:
      return "a JSON object";
    case Type::kAny:
      break;
  }
  return "a value";
}

absl::StatusOr<Json> ParseJson(std::string_view text) {
  if (NestsPast(text, kMaxValueDepth)) {
    return absl::OutOfRangeError(
        absl::StrCat("must nest at most ", kMaxValueDepth, " deep"));
  }
  Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (value.is_discarded()) return Invalid("must be JSON, not ", Quoted(text));
  return value;
}

absl::StatusOr<Json> ParseParameter(std::string_view text, Type type) {
  const std::string_view trimmed = absl::StripAsciiWhitespace(text);
  switch (type) {
    case Type::kAny:
    case Type::kString:
      if (!IsUtf8(text)) return Invalid("must be UTF-8 text");
      return Json(text);
    case Type::kInteger:
      if (int64_t number; absl::SimpleAtoi(trimmed, &number))
        return Json(number);
      break;
    case Type::kDouble:
      if (double number;
          absl::SimpleAtod(trimmed, &number) && std::isfinite(number)) {
        return Json(number);
      }
      break;
    case Type::kBoolean:
      for (const char* word : {"true", "True", "TRUE", "t", "T", "1"}) {
        if (trimmed == word) return Json(true);
      }
      for (const char* word : {"false", "False", "FALSE", "f", "F", "0"}) {
        if (trimmed == word) return Json(false);
      }
      break;
    default:
      absl::StatusOr<Json> value = ParseJson(text);
      if (value.ok()) return Conform(*std::move(value), type);
      if (absl::IsOutOfRange(value.status())) return value;
  }
  return Mismatch(type, text);
}

absl::StatusOr<Json> Conform(Json value, Type type) {
  switch (type) {
    case Type::kAny:
      return value;
    case Type::kString:
      return Json(ir::ParameterText(value));
    case Type::kInteger:
      if (value.is_number_integer()) return value;
      if (value.is_number_float()) {
        const double number = value.get<double>();
        if (number == std::trunc(number) && std::abs(number) < 0x1p63) {
          return Json(static_cast<int64_t>(number));
        }
      }
      break;
    case Type::kDouble:
      if (value.is_number()) return value;
      break;
    case Type::kBoolean:
      if (value.is_boolean()) return value;
      break;
    case Type::kList:
      if (value.is_array()) return value;
      break;
    default:
      if (value.is_object()) return value;
  }
  return Mismatch(type, value.dump());
}

absl::Status CheckLiterals(const Json& value,
                           const std::vector<Json>& literals) {
  if (literals.empty() || std::ranges::count(literals, value) > 0) {
    return absl::OkStatus();
  }
  const auto quote = [](std::string* out, const Json& literal) {
    out->append(Quoted(ir::ParameterText(literal)));
  };
  return Invalid("must be one of ", absl::StrJoin(literals, ", ", quote),
                 ", not ", Quoted(ir::ParameterText(value)));
}

bool IsRemote(std::string_view uri) {
  const size_t end = uri.find("://");
  return end != std::string_view::npos && end > 0 && end < uri.find('/') &&
         !absl::StartsWith(uri, kFileScheme);
}

std::string AbsolutePath(std::string_view path, const std::string& base) {
  // ".." is left to the file system where it follows a name, which may be a
  // symbolic link. `base` holds none.
  std::filesystem::path result = base;
  bool in_base = true;
  for (const std::filesystem::path& part : std::filesystem::path(path)) {
    if (part == "." || part.empty()) continue;
    in_base = in_base && part == "..";
    result = in_base ? result.parent_path() : result / part;
  }
  return result;
}

std::string ResolveUri(std::string_view uri, const std::string& base) {
  if (IsRemote(uri)) return std::string(uri);
  return AbsolutePath(absl::StripPrefix(uri, kFileScheme), base);
}

absl::Status CheckExists(const std::string& uri) {
  if (IsRemote(uri) || access(uri.c_str(), F_OK) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot import ", uri));
}

std::string SafeFileName(std::string_view name) {
  std::string safe(name.substr(0, 64));
  for (char& c : safe) {
    if (!absl::ascii_isalnum(c) && c != '-' && c != '.') c = '_';
  }
  if (safe.empty() || safe.front() == '.') safe.insert(0, 1, '_');
  return safe;
}

}  // namespace penstock::runner::internal
