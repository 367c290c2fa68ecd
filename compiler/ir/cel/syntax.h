// The syntax tree of a CEL expression, its parser and its evaluator.

#ifndef PENSTOCK_COMPILER_IR_CEL_SYNTAX_H_
#define PENSTOCK_COMPILER_IR_CEL_SYNTAX_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"

namespace penstock::ir::internal {

// kAny is known only at run time.
enum class CelType { kAny, kNull, kBool, kInt, kDouble, kString, kList, kMap };

struct CelNode {
  enum class Kind {
    kLiteral,   // `value`
    kVariable,  // `name`
    kInput,     // inputs.parameter_values[`name`]
    kList,      // [`operands`...]
    kIndex,     // `operands`[0][`operands`[1]], also written with a dot
    kCall,      // `name`(`operands`...), for methods and unary operators too
    kChain,     // `operands`, with `operators` of one precedence between them
    kTernary,   // `operands`[0] ? `operands`[1] : `operands`[2]
  };

  Kind kind = Kind::kLiteral;
  CelType type = CelType::kAny;
  std::string name;
  nlohmann::json value;
  std::vector<CelNode> operands;
  std::vector<std::string_view> operators;  // Their text is static.
};

struct CelProgram {
  CelNode root;
  std::vector<std::string> inputs;
  bool reads_inputs = false;
  bool reads_selected_value = false;
};

std::string_view CelTypeName(CelType type);

// Also refuses operands whose types are known not to fit, as a cluster does.
absl::StatusOr<CelProgram> ParseCel(std::string_view text);

// `subject` is a condition's parameters, or the value that a selector is for.
absl::StatusOr<nlohmann::json> EvaluateCel(const CelNode& node,
                                           const nlohmann::json& subject);

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_CEL_SYNTAX_H_
