#include "penstock/tools/cli/inputs/input_help.h"

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/declared_type.h"
#include "penstock/tools/cli/inputs/pipeline_inputs.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {
namespace {

// Prints each line of `text` indented, and broken between words to fit.
void PrintParagraph(std::string_view text) {
  constexpr std::string_view kIndent = "      ";
  constexpr size_t kWidth = 80 - kIndent.size();
  for (std::string_view line :
       absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    line = absl::StripTrailingAsciiWhitespace(line);
    while (!line.empty()) {
      size_t end =
          line.size() <= kWidth ? line.size() : line.rfind(' ', kWidth);
      if (end == line.npos) end = std::min(line.find(' '), line.size());
      std::cout << kIndent << line.substr(0, end) << "\n";
      line = absl::StripLeadingAsciiWhitespace(line.substr(end));
    }
  }
}

class InputPrinter {
 public:
  // `path` is how --param would name it.
  void Print(const std::string& name, const PipelineInput& input,
             const std::string& path) {
    const nlohmann::json& preset = input.default_value;
    std::cout << "  " << name << ": " << input.type.ToString();
    if (preset.is_null()) {
      std::cout << (input.is_required ? ", required\n" : ", optional\n");
    } else {
      std::cout << " = " << preset.dump() << "\n";
    }
    PrintParagraph(input.description);

    const DeclaredType* declared = input.type.declared.get();
    const bool is_list = input.type.kind == Type::Kind::kList;
    if (!input.choices.empty()) {
      const auto text = [](std::string* out, const nlohmann::json& choice) {
        out->append(ir::ParameterText(choice));
      };
      PrintParagraph("One of: " + absl::StrJoin(input.choices, ", ", text));
    } else if (declared != nullptr && declared->is_enum()) {
      PrintParagraph("Each one of: " +
                     absl::StrJoin(declared->enumerators, ", "));
    } else if (declared != nullptr &&
               std::ranges::none_of(structs_, [&](const Struct& known) {
                 return *known.type == *declared;
               })) {
      structs_.push_back({declared, is_list ? path + "[0]" : path});
    }
  }

  // Prints each struct that has been met once, and those that it holds.
  void PrintStructs() {
    // Print() adds to the vector.
    for (size_t i = 0; i < structs_.size(); ++i) {
      const Struct next = structs_[i];
      std::cout << "\nFields of " << next.type->name << ", as in --param "
                << next.path << ".FIELD=VALUE:\n";
      for (const Port& field : next.type->fields) {
        Print(field.name, DescribeField(field), next.path + "." + field.name);
      }
    }
  }

 private:
  struct Struct {
    const DeclaredType* type;
    // The first place that holds one.
    std::string path;
  };

  std::vector<Struct> structs_;
};

}  // namespace

int PrintInputHelp(const PipelineSource& source) {
  if (source.files && source.files().front().empty()) {
    std::cout << "\nWith a FILE, this also lists the pipeline's inputs.\n";
    return 0;
  }
  const std::optional<CompiledPipeline> pipeline =
      source.Load(Severity::kError);
  if (!pipeline) return kExitFailure;
  const absl::StatusOr<PipelineInputs> inputs = InputsOf(pipeline->document());
  if (!inputs.ok()) return ExitStatus(inputs.status());
  std::cout << (inputs->empty() ? "\nThe pipeline has no inputs.\n"
                                : "\nINPUTS:\n");
  InputPrinter printer;
  for (const bool required : {true, false}) {
    for (const auto& [name, input] : *inputs) {
      if (input.is_required == required) printer.Print(name, input, name);
    }
  }
  printer.PrintStructs();
  return 0;
}

}  // namespace penstock::cli
