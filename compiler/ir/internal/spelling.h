// How scalars are spelt in YAML and JSON. What is written here means the same
// to readers of YAML 1.1, such as PyYAML and Kubeflow's, and of YAML 1.2.

#ifndef PENSTOCK_COMPILER_IR_INTERNAL_SPELLING_H_
#define PENSTOCK_COMPILER_IR_INTERNAL_SPELLING_H_

#include <optional>
#include <string>
#include <string_view>

namespace penstock::ir::internal {

// Appends `text` on one line, in quotes if it needs them.
void AppendYamlString(std::string_view text, std::string& out);

// Appends `text` as a block literal whose parent has the given `indent`, up to
// the end of its last line. Returns false if it is not suited to one.
bool AppendYamlBlock(std::string_view text, int indent, std::string& out);

// Appends `text` in double quotes, which is also valid YAML.
void AppendJsonString(std::string_view text, std::string& out);

// The fewest digits that read back as `value`, always with a decimal point.
void AppendDouble(double value, std::string& out);

// The meaning of a scalar without quotes, if it has that type.
std::optional<bool> ParseBool(std::string_view text);
struct Number {
  double value;  // NaN or infinite for `.nan`, `.inf` and what is out of range.
  bool rounded = false;  // An integer that a double cannot hold.
};
std::optional<Number> ParseNumber(std::string_view text);

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_INTERNAL_SPELLING_H_
