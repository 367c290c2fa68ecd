// The untyped, immutable expressions behind Value<T> and Condition.

#ifndef PENSTOCK_SDK_GRAPH_EXPRESSION_H_
#define PENSTOCK_SDK_GRAPH_EXPRESSION_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/ids.h"
#include "penstock/sdk/json.h"
#include "penstock/sdk/types.h"

namespace penstock::internal {

// The place of a call. It has no default constructor, so that a caller's `{}`
// is never taken for one.
struct Site {
  Site(std::source_location location) : location(location) {}
  std::source_location location;
};

// A level can take three of the 100 that a condition in the IR may have.
inline constexpr int kMaxExpressionNesting = 32;
inline constexpr size_t kMaxExpressionParts = 1'000'000;
// The greatest count of a ParallelFor.
inline constexpr int64_t kMaxLoopCount = 1'000'000;

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Expr {
  enum class Kind {
    kInvalid,  // `text` says why, or is empty if that was already said.
    kAbsent,   // The optional input `text` of a sub-pipeline, left out.
    kConstant,
    kInput,        // The pipeline's `input`.
    kOutput,       // The `output` of `node`, a task or a group.
    kItem,         // The current item of the loop `node`.
    kIndex,        // That item's index, if the loop is over artifacts.
    kRunValue,     // The placeholder `text`.
    kFinalStatus,  // Of the scope that the consuming task watches over.
    kField,        // Field `text` of parts[0], or else `constant` if not null.
    kHasField,     // Whether parts[0] has the field `text`.
    kCast,         // parts[0], as `type`.
    kOrElse,       // parts[0] if the run gives it, else `constant`.
    kUri,          // Of the artifact parts[0].
    kCountUp,      // The integers from 0 to below parts[0].
    kIndexed,      // The list parts[0], with {"index", "item"} for each item.
    kText,         // The parts' texts, joined.
    kList,
    kDict,      // `keys` has a name for each part.
    kOperator,  // `text` is == != < <= > >= && || or !.
  };

  Kind kind = Kind::kInvalid;
  Type type;
  Json constant;
  std::string text;
  StepId node = kRootScope;
  InputId input{0};
  OutputId output{0};
  std::vector<ExprPtr> parts;
  std::vector<std::string> keys;

  // For an input, output or item: the identity of its graph.
  std::shared_ptr<const void> graph;
  // The depth of the innermost group that it needs; 0 for the pipeline itself.
  int scope_depth = 0;
  // Of the tree of `parts`.
  int nesting = 0;
  size_t size = 1;
};

ExprPtr MakeInvalid(std::string reason = "");
ExprPtr MakeAbsent(std::string name, Type type);
// If `type` is unknown, the constant's own is used.
ExprPtr MakeConstant(Json constant, Type type = {});
ExprPtr MakeRunValue(std::string placeholder);
ExprPtr MakeFinalStatus();
// The field of a struct has its declared type, and falls back on its default.
ExprPtr MakeField(ExprPtr dict, std::string_view name, Type type = {});
ExprPtr MakeFieldOr(ExprPtr dict, std::string_view name,
                    const ExprPtr& fallback);
ExprPtr MakeHasField(ExprPtr dict, std::string_view name);
ExprPtr MakeOrElse(ExprPtr input, Json default_value);
ExprPtr MakeUri(ExprPtr artifact);
ExprPtr MakeCountUp(ExprPtr count);
ExprPtr MakeIndexed(ExprPtr list);
ExprPtr MakeText(const ExprPtr& left, const ExprPtr& right);
ExprPtr MakeList(std::vector<ExprPtr> items, Type type);
ExprPtr MakeDict(std::vector<std::pair<std::string, ExprPtr>> fields);
// `fields` are in the order of the struct's own, and null where left out.
ExprPtr MakeStruct(const Type& type, std::initializer_list<ExprPtr> fields);
ExprPtr MakeEnumerator(const Type& type, int index);
ExprPtr MakeOperator(std::string_view symbol, std::vector<ExprPtr> operands);

// An explicit conversion, which may take a step of its own.
ExprPtr MakeCast(ExprPtr value, Type type);
// An implicit one. A value that does not convert comes back as it is, so that
// the compiler can name the port or condition that it does not fit.
ExprPtr Convert(ExprPtr value, Type type);

// `value` without the casts around it.
const Expr& Uncast(const Expr& value);

// A constant as a component without types expects it: True, 3, or JSON.
std::string ConstantText(const Json& constant);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_EXPRESSION_H_
