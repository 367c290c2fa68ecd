#include "penstock/compiler/ir/host_access.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/status.h"

namespace penstock::ir {
namespace {

using ::penstock::internal::Invalid;

using nlohmann::json;

constexpr int kVersion = 1;

bool HoldsOnlyNames(const json& values) {
  for (const json& value : values) {
    if (!value.is_string() || value == "") return false;
  }
  return true;
}

}  // namespace

std::string TaskKey(const std::string& dag, const std::string& task) {
  return dag.empty() ? task : absl::StrCat(dag, "/", task);
}

absl::StatusOr<HostAccess> ReadHostAccess(const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string text,
                            penstock::internal::ReadFile(path));
  json file;
  try {
    file = json::parse(text);
  } catch (const json::exception& error) {
    return Invalid(path, ": a host access file is JSON: ", error.what());
  }
  if (!file.contains("version") || !file["version"].is_number_integer()) {
    return Invalid(path,
                   ": not a host access file: it has no 'version' number");
  }
  if (file["version"] != kVersion) {
    return Invalid(path, ": the file has version ", file["version"].dump(),
                   ", but this Penstock reads version ", kVersion);
  }
  std::error_code error;
  const auto folder = std::filesystem::absolute(path, error).parent_path();
  if (error) return Invalid(path, ": ", error.message());

  HostAccess access;
  for (const auto& [key, value] : file.items()) {
    if (key == "programs") {
      if (!value.is_object() || !HoldsOnlyNames(value)) {
        return Invalid(path, ": 'programs' must map names to paths");
      }
      for (const auto& [name, program] : value.items()) {
        access.programs[name] = folder / program.get<std::string>();
      }
    } else if (key == "on_host") {
      if (!value.is_array() || !HoldsOnlyNames(value)) {
        return Invalid(path, ": 'on_host' must be a list of executor labels");
      }
      value.get_to(access.on_host);
    } else if (key == "reuse") {
      if (!value.is_array() || !HoldsOnlyNames(value)) {
        return Invalid(path, ": 'reuse' must be a list of tasks");
      }
      value.get_to(access.reuse);
    } else if (key != "version") {
      return Invalid(
          path, ": unknown key ", Quoted(key), "; ",
          DidYouMean(key, {"on_host", "programs", "reuse", "version"}));
    }
  }
  return access;
}

absl::Status WriteHostAccess(const HostAccess& access,
                             const std::string& path) {
  json file = {{"version", kVersion},
               {"programs", access.programs},
               {"on_host", access.on_host}};
  if (!access.reuse.empty()) file["reuse"] = access.reuse;
  try {
    return penstock::internal::WriteOutput(path, file.dump(2) + "\n");
  } catch (const json::type_error&) {
    return Invalid(path, ": a program's name or path is not UTF-8");
  }
}

}  // namespace penstock::ir
