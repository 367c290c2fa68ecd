#include "penstock/runtime/runner/workflow/arguments.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/input_types.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// What a v1 name becomes in the IR: "Log dir URI" is log_dir_uri.
std::string IrName(std::string_view name) {
  std::string result;
  bool gap = false;
  for (const char c : name) {
    if (absl::ascii_isalnum(c)) {
      if (gap && !result.empty()) result += '_';
      result += absl::ascii_tolower(c);
    }
    gap = !absl::ascii_isalnum(c);
  }
  return result;
}

absl::StatusOr<Payload> ReadParameter(const std::string& name,
                                      const Input& input,
                                      const std::string& text) {
  PENSTOCK_ASSIGN_OR_RETURN(Json value, ParseParameter(text, input.type));
  PENSTOCK_RETURN_IF_ERROR(CheckLiterals(value, input.literals));
  if (input.full_type == nullptr) return Payload{.parameter = std::move(value)};
  absl::StatusOr<Json> whole = ir::ConformInput(name, *input.full_type, value);
  if (!whole.ok()) return Invalid("is wrong at ", whole.status().message());
  return Payload{.parameter = *std::move(whole)};
}

absl::StatusOr<Payload> ReadArtifacts(const Input& input,
                                      const std::string& text,
                                      const std::string& working_directory) {
  PENSTOCK_ASSIGN_OR_RETURN(Json paths, ParseParameter(text, Type::kString));
  if (input.is_list && text.starts_with('[')) {
    PENSTOCK_ASSIGN_OR_RETURN(paths, ParseParameter(text, Type::kList));
  } else {
    paths = Json::array({paths});
  }
  Payload value;
  for (const Json& path : paths) {
    if (!path.is_string() || path.get_ref<const std::string&>().empty()) {
      return Invalid("must be a path, not ", path.dump());
    }
    std::string uri = ResolveUri(path.get<std::string>(), working_directory);
    if (absl::Status status = CheckExists(uri); !status.ok()) {
      return Invalid("must name a file or folder: ", status.message());
    }
    value.artifacts.push_back({std::move(uri), input.artifact_type});
  }
  return value;
}

}  // namespace

const std::string* MatchInput(const std::string& typed,
                              const std::vector<std::string>& names) {
  if (auto exact = std::ranges::find(names, typed); exact != names.end()) {
    return &*exact;
  }
  const std::string wanted = IrName(typed);
  if (wanted.empty() || std::ranges::count(names, wanted, IrName) != 1) {
    return nullptr;
  }
  return &*std::ranges::find(names, wanted, IrName);
}

Bindings ParseArguments(
    const Component& root,
    const std::vector<std::pair<std::string, std::string>>& params,
    const std::string& working_directory, Mistakes& mistakes) {
  std::vector<std::string> names;
  for (const auto* inputs : {&root.input_parameters, &root.input_artifacts}) {
    for (const auto& [name, input] : *inputs) names.push_back(name);
  }

  Bindings arguments;
  std::set<std::string> given;
  for (const auto& [typed, text] : params) {
    const std::string* name = MatchInput(typed, names);
    if (name == nullptr) {
      const std::string hint = DidYouMean(typed, names);
      mistakes.push_back(absl::StrCat("the pipeline has no input ",
                                      Quoted(typed), hint.empty() ? "" : "; ",
                                      hint));
      continue;
    }
    if (!given.insert(*name).second) {
      mistakes.push_back(
          absl::StrCat("input ", Quoted(*name), " is given twice"));
      continue;
    }
    const bool is_parameter = root.input_parameters.contains(*name);
    absl::StatusOr<Payload> value =
        is_parameter
            ? ReadParameter(*name, root.input_parameters.at(*name), text)
            : ReadArtifacts(root.input_artifacts.at(*name), text,
                            working_directory);
    if (value.ok()) {
      (is_parameter ? arguments.parameters : arguments.artifacts)[*name] =
          Share(*std::move(value));
    } else {
      mistakes.push_back(
          absl::StrCat("input ", Quoted(*name), " ", value.status().message()));
    }
  }

  for (const auto* inputs : {&root.input_parameters, &root.input_artifacts}) {
    for (const auto& [name, input] : *inputs) {
      if (input.optional || input.default_value || given.contains(name))
        continue;
      const bool is_path = inputs == &root.input_artifacts;
      mistakes.push_back(
          absl::StrCat("input ", Quoted(name), " is missing; give it ",
                       is_path ? "a path" : Describe(input.type),
                       " with --param ", name, is_path ? "=PATH" : "=VALUE"));
    }
  }
  return arguments;
}

}  // namespace penstock::runner::internal
