// The Common Expression Language (CEL) of conditions and selectors.
//
//   auto positive = Expression::Parse("inputs.parameter_values['n'] > 0");
//   absl::StatusOr<bool> result = positive->EvaluateCondition({{"n", 3}});
//
// This subset has numbers, strings, Booleans, null and lists; comparison,
// logic, arithmetic, `?:`, `in`, `a[b]` and `a.b`; and the functions size, has,
// int, double, string, bool, dyn, parseJson, startsWith, endsWith, contains and
// matches. A condition sees inputs.parameter_values. A selector sees
// string_value, number_value, bool_value, list_value and struct_value.

#ifndef PENSTOCK_COMPILER_IR_CEL_EXPRESSION_H_
#define PENSTOCK_COMPILER_IR_CEL_EXPRESSION_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "nlohmann/json_fwd.hpp"

namespace penstock::ir {
namespace internal {
struct CelProgram;
}  // namespace internal

// A chain of one operator, such as `a && b && c`, is one level.
inline constexpr int kMaxExpressionDepth = 100;

// Immutable, cheap to copy and safe to evaluate from several threads. As on a
// cluster, every number that comes from a parameter is a double.
class Expression {
 public:
  // Fails on bad syntax and on unknown variables and functions.
  static absl::StatusOr<Expression> Parse(std::string_view text);

  // The task inputs that it needs by name, sorted, each once. Those whose
  // presence it tests, with has() or `in`, are not among them.
  const std::vector<std::string>& inputs() const;

  // Whether it reads only what a condition can see, or a selector.
  bool CanBeCondition() const;
  bool CanBeSelector() const;

  // `parameters` is a JSON object of the task's inputs. Fails if evaluation
  // does, or if the result is not a Boolean.
  absl::StatusOr<bool> EvaluateCondition(
      const nlohmann::json& parameters) const;

  // The selected part of `value`. Fails if that is missing or null.
  absl::StatusOr<nlohmann::json> EvaluateSelector(
      const nlohmann::json& value) const;

 private:
  explicit Expression(std::shared_ptr<const internal::CelProgram> program);

  std::shared_ptr<const internal::CelProgram> program_;
};

// A CEL literal, in single quotes, whose value is `text`.
std::string CelString(std::string_view text);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_CEL_EXPRESSION_H_
