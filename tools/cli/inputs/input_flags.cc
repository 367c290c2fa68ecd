#include "penstock/tools/cli/inputs/input_flags.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/input_types.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/inputs/fields.h"
#include "penstock/tools/cli/inputs/params_file.h"
#include "penstock/tools/cli/inputs/pipeline_inputs.h"

namespace penstock::cli {
namespace {

std::string InputText(const nlohmann::json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

// The values that the flags have given so far.
class GivenInputs {
 public:
  GivenInputs(const PipelineInputs& inputs, const InputTexts& earlier)
      : inputs_(inputs), earlier_(earlier) {}

  void Add(const FileParam& param) {
    std::erase_if(given_,
                  [&](const Given& given) { return given.name == param.name; });
    if (param.value.is_null()) return;
    given_.push_back({param.name, InputText(param.value), param.place});
  }

  absl::Status Add(const std::string& target, const std::string& text) {
    const size_t end = std::min(target.find_first_of(".["), target.size());
    const std::string head = target.substr(0, end);
    const auto* whole = FindInput(inputs_, target);
    const auto* outer = FindInput(inputs_, head);
    const bool has_parts =
        outer != nullptr && (outer->second.type.kind == Type::Kind::kDict ||
                             outer->second.type.kind == Type::Kind::kList);
    // A v1 name may hold a dot or a bracket.
    if (whole != nullptr &&
        (head == target || whole->first == target || !has_parts)) {
      At(whole->first) = {whole->first, text};
    } else if (outer == nullptr) {
      // The runner reports this together with the other mistakes.
      const std::string& name = head.empty() ? target : head;
      At(name) = {name, text};
    } else {
      return AddField(outer->first, outer->second, target.substr(end), text);
    }
    return absl::OkStatus();
  }

  // Adds an error for each struct from a file that is still incomplete.
  void CheckFiles(Diagnostics& diagnostics) const {
    for (const Given& given : given_) {
      if (!given.place) continue;
      const Type& type = inputs_.at(given.name).type;
      if (type.declared == nullptr) continue;
      absl::StatusOr<nlohmann::json> value = ReadAs(type, given.text);
      if (value.ok()) value = ir::ConformInput(given.name, type, *value);
      if (value.ok()) continue;
      diagnostics.Error(*given.place, std::string(value.status().message()));
    }
  }

  // An input keeps the name by which a resumed run has it, and so replaces it.
  InputTexts Texts() const {
    InputTexts texts;
    for (const Given& given : given_) {
      const auto* earlier = Earlier(given.name);
      texts.emplace_back(earlier == nullptr ? given.name : earlier->first,
                         given.text);
    }
    return texts;
  }

 private:
  struct Given {
    std::string name;
    std::string text;
    // Where a file gave it, if one did.
    std::optional<Location> place;
  };

  Given& At(const std::string& name) {
    const auto found = std::ranges::find(given_, name, &Given::name);
    return found != given_.end() ? *found : given_.emplace_back(Given{name});
  }

  const InputTexts::value_type* Earlier(const std::string& name) const {
    for (const auto& param : earlier_) {
      const auto* input = FindInput(inputs_, param.first);
      if (input != nullptr && input->first == name) return &param;
    }
    return nullptr;
  }

  absl::Status AddField(const std::string& name, const PipelineInput& input,
                        const std::string& path, const std::string& text) {
    if (input.type.is_artifact() || input.type.kind == Type::Kind::kJson) {
      return internal::Invalid(name, " can only be set as a whole");
    }
    absl::StatusOr<nlohmann::json> value = input.default_value;
    if (std::ranges::count(given_, name, &Given::name) > 0) {
      value = ReadAs(input.type, At(name).text);
    } else if (const auto* earlier = Earlier(name)) {
      value = ReadAs(input.type, earlier->second);
    }
    if (!value.ok()) {
      return internal::Invalid(name, " ", value.status().message());
    }
    PENSTOCK_RETURN_IF_ERROR(SetField(name, input.type, path, text, *value));
    At(name).text = InputText(*value);
    return absl::OkStatus();
  }

  const PipelineInputs& inputs_;
  const InputTexts& earlier_;
  std::vector<Given> given_;
};

}  // namespace

void InputFlags::AddTo(std::vector<Flag>& flags) {
  flags.push_back({"--param", "NAME=VALUE",
                   "An input, or a part such as trials[1].rate. A list or a "
                   "dict is JSON, and an artifact is a path or a URI",
                   &params});
  flags.push_back({"--params", "FILE",
                   "Inputs in YAML or JSON, which --param overrides", &files});
}

absl::Status InputFlags::Check() const {
  for (const std::string& param : params) {
    if (absl::StrContains(param, '=')) continue;
    return internal::Invalid("--param takes NAME=VALUE, not ", Quoted(param));
  }
  return absl::OkStatus();
}

InputTexts InputFlags::Resolve(const ir::Document& document,
                               const InputTexts& earlier,
                               Diagnostics& diagnostics) const {
  if (empty()) return {};
  const absl::StatusOr<PipelineInputs> inputs = InputsOf(document);
  if (!inputs.ok()) {
    diagnostics.Error({}, std::string(inputs.status().message()));
    return {};
  }
  const int errors = diagnostics.error_count();
  GivenInputs given(*inputs, earlier);
  for (const std::string& file : files) {
    for (const FileParam& param : ReadParamsFile(file, *inputs, diagnostics)) {
      given.Add(param);
    }
  }
  // A field of a faulty value would only add errors that follow from those.
  if (diagnostics.error_count() > errors) return {};
  for (const std::string& param : params) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(param, absl::MaxSplits('=', 1));
    const absl::Status status = given.Add(parts.first, parts.second);
    if (status.ok()) continue;
    diagnostics.Error({}, absl::StrCat("cannot set ", Quoted(parts.first), ": ",
                                       status.message()));
  }
  if (diagnostics.error_count() == errors) given.CheckFiles(diagnostics);
  return given.Texts();
}

}  // namespace penstock::cli
