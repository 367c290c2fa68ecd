#include "penstock/runtime/component/contract/port_flags.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::internal {
namespace {

std::string WithUnderscores(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

const PortFlag* FindFlag(const ProgramSpec& spec, const std::string& name) {
  for (const PortFlag& flag : spec.flags) {
    if (WithUnderscores(flag.name) == WithUnderscores(name)) return &flag;
  }
  return nullptr;
}

std::string NoSuchFlag(const ProgramSpec& spec, const std::string& typed) {
  std::vector<std::string> names;
  for (const PortFlag& flag : spec.flags) {
    names.push_back(absl::StrCat("--", flag.name));
  }
  const std::string hint = DidYouMean(typed, names);
  return absl::StrCat("there is no flag ", Quoted(typed),
                      hint.empty() ? "" : "; ", hint);
}

// The messages of the functions below read on from the name of the flag.

absl::StatusOr<nlohmann::json> ValueOfFlag(const PortFlag& flag,
                                           const std::string& text) {
  const bool is_text = flag.kind == PortFlag::kText;
  nlohmann::json value =
      is_text
          ? nlohmann::json(text)
          : nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (value.is_discarded() || value.is_null()) {
    return Invalid("takes a value of type ", flag.type,
                   ", written as JSON, not ", Quoted(text));
  }
  if (flag.choices != nullptr) {
    const auto choices = nlohmann::json::parse(flag.choices);
    if (std::find(choices.begin(), choices.end(), value) == choices.end()) {
      return Invalid("takes one of ", flag.choices, ", not ", Quoted(text));
    }
  }
  return value;
}

absl::StatusOr<std::string> WholePath(const std::string& path) {
  if (path.empty()) return Invalid("takes a path, and this one is empty");
  std::error_code error;
  std::string whole = std::filesystem::absolute(path, error);
  if (error) return Invalid("names ", Quoted(path), ": ", error.message());
  return whole;
}

class HandRunPlanner {
 public:
  explicit HandRunPlanner(std::string folder) : folder_(std::move(folder)) {
    // No port's key starts with a dot.
    run_.output_file = folder_ + "/.executor_output.json";
    input_["outputs"]["outputFile"] = run_.output_file;
  }

  absl::Status Add(const PortFlag& flag,
                   const std::vector<std::string>& values) {
    if (values.empty() && flag.is_required) return Invalid("is missing");
    if (!std::ranges::all_of(values,
                             [](const auto& text) { return IsUtf8(text); })) {
      return Invalid("has a value that is not UTF-8");
    }
    if (flag.kind == PortFlag::kPaths) return AddInputLists(flag, values);
    if (values.size() > 1) return Invalid("is given more than once");
    const std::string own = absl::StrCat(folder_, "/", flag.key);
    if (flag.kind == PortFlag::kOutputPath) {
      return AddOutputPath(flag, values.empty() ? own : values.front());
    }
    if (flag.kind == PortFlag::kCheckpoint) {
      if (values.empty()) run_.own_checkpoint = own + ".checkpoint";
      return AddCheckpoint(
          flag, values.empty() ? run_.own_checkpoint : values.front());
    }
    if (values.empty()) return absl::OkStatus();
    if (flag.kind == PortFlag::kPath) return AddInputPath(flag, values.front());
    if (flag.kind == PortFlag::kOutputValue) {
      PENSTOCK_ASSIGN_OR_RETURN(run_.value_files[flag.key],
                                WholePath(values.front()));
    } else {
      PENSTOCK_ASSIGN_OR_RETURN(Parameter(flag),
                                ValueOfFlag(flag, values.front()));
    }
    return absl::OkStatus();
  }

  HandRun Finish(std::vector<std::string> faults) && {
    run_.faults = std::move(faults);
    run_.executor_input =
        input_.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return std::move(run_);
  }

 private:
  nlohmann::json& Parameter(const PortFlag& flag) {
    return input_["inputs"]["parameterValues"][flag.key];
  }

  void AddArtifact(const char* side, const PortFlag& flag,
                   const std::string& path) {
    nlohmann::json& artifact =
        input_[side]["artifacts"][flag.key]["artifacts"].emplace_back();
    artifact["uri"] = path;
    artifact["type"]["schemaTitle"] = flag.type;
  }

  absl::Status AddInputPath(const PortFlag& flag, const std::string& typed) {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string path, WholePath(typed));
    if (std::error_code error; !std::filesystem::exists(path, error)) {
      return Invalid(
          "names ", Quoted(typed), ": ",
          error ? error.message() : "there is no such file or folder");
    }
    AddArtifact("inputs", flag, path);
    return absl::OkStatus();
  }

  // Each value is one path, or a JSON list of them.
  absl::Status AddInputLists(const PortFlag& flag,
                             const std::vector<std::string>& values) {
    for (const std::string& text : values) {
      if (!text.starts_with('[')) {
        PENSTOCK_RETURN_IF_ERROR(AddInputPath(flag, text));
        continue;
      }
      const auto paths =
          nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
      const auto is_path = [](const auto& item) { return item.is_string(); };
      if (!paths.is_array() ||
          !std::all_of(paths.begin(), paths.end(), is_path)) {
        return Invalid("takes a path or a JSON list of paths, not ",
                       Quoted(text));
      }
      for (const nlohmann::json& path : paths) {
        PENSTOCK_RETURN_IF_ERROR(AddInputPath(flag, path.get<std::string>()));
      }
    }
    return absl::OkStatus();
  }

  // A body may count on finding nothing at an output's path.
  absl::Status AddOutputPath(const PortFlag& flag, const std::string& typed) {
    namespace fs = std::filesystem;
    PENSTOCK_ASSIGN_OR_RETURN(const std::string path, WholePath(typed));
    if (std::error_code ignored;
        fs::exists(fs::symlink_status(path, ignored))) {
      return Invalid("names ", Quoted(typed),
                     ", which exists; remove it, or choose another path");
    }
    if (!output_paths_.insert(fs::path(path).lexically_normal()).second) {
      return Invalid("names ", Quoted(typed), ", as another output does");
    }
    AddArtifact("outputs", flag, path);
    return absl::OkStatus();
  }

  absl::Status AddCheckpoint(const PortFlag& flag, const std::string& typed) {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string path, WholePath(typed));
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error) return Invalid("names ", Quoted(typed), ": ", error.message());
    Parameter(flag) = path;
    return absl::OkStatus();
  }

  const std::string folder_;
  nlohmann::json input_;
  std::set<std::string> output_paths_;
  HandRun run_;
};

}  // namespace

TypedFlags SplitFlags(const ProgramSpec& spec,
                      const std::vector<std::string>& words) {
  TypedFlags typed;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "--help" || word == "-h") {
      typed.asks_for_help = true;
      continue;
    }
    if (!word.starts_with("--")) {
      typed.faults.push_back(Quoted(word) + " follows no flag");
      continue;
    }
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    std::vector<std::string> value;
    if (equals != std::string::npos) {
      value.push_back(word.substr(equals + 1));
    } else if (i + 1 < words.size() && !words[i + 1].starts_with("--")) {
      value.push_back(words[++i]);
    }
    const PortFlag* const flag = FindFlag(spec, name.substr(2));
    if (flag == nullptr) {
      typed.faults.push_back(NoSuchFlag(spec, name));
    } else if (value.empty() && flag->kind != PortFlag::kBoolean) {
      typed.faults.push_back(name + " needs a value");
    } else {
      typed.values[flag].push_back(value.empty() ? "true" : value.front());
    }
  }
  return typed;
}

HandRun PlanHandRun(const ProgramSpec& spec, const TypedFlags& typed,
                    const std::string& folder) {
  HandRunPlanner planner(folder);
  // A misspelt flag would be reported as missing too.
  if (!typed.faults.empty()) return std::move(planner).Finish(typed.faults);
  std::vector<std::string> faults;
  for (const PortFlag& flag : spec.flags) {
    const auto given = typed.values.find(&flag);
    const absl::Status status = planner.Add(
        flag, given == typed.values.end() ? std::vector<std::string>()
                                          : given->second);
    if (!status.ok()) {
      faults.push_back(absl::StrCat("--", flag.name, " ", status.message()));
    }
  }
  return std::move(planner).Finish(std::move(faults));
}

}  // namespace penstock::internal
