// The components of the small shell steps that the compiler adds where the IR
// has no other way. Each has the input "input" and the output "output", unless
// it says otherwise.
//
//   to-value      A file feeds a value.
//   to-file       A value feeds a file.
//   pass-value    A scope returns what none of its tasks made, a loop collects
//                 a merged value, or a computed value goes where the IR takes
//                 only a plain one: a loop's items, a test's operand, a URI, an
//                 image, a resource or a Kubernetes setting.
//   join-values   A list or a dict has a run-time part that is no string.
//   fill-default  An optional input reaches a sub-pipeline's input that has a
//                 default.
//   get-uri       The pipeline calls UriOf.
//   do-nothing    A scope has no task.

#ifndef PENSTOCK_COMPILER_PLAN_ADAPTERS_H_
#define PENSTOCK_COMPILER_PLAN_ADAPTERS_H_

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "penstock/sdk/component.h"

namespace penstock::internal {

inline constexpr char kAdapterInput[] = "input";
inline constexpr char kAdapterOutput[] = "output";
inline constexpr char kUriAdapterName[] = "get-uri";

// Makes each component once, so that equal adapters share it in the IR.
class Adapters {
 public:
  using Pointer = std::shared_ptr<const Component>;

  explicit Adapters(std::string image) : image_(std::move(image)) {}

  // Reads a file into a parameter of `type`, less one trailing newline.
  Pointer ToValue(const Type& type);
  // Writes a parameter's text into an output of `type`, which may be a file.
  Pointer FromValue(const Type& type);
  // The same, with a default for an input that is absent.
  Pointer OrElse(const Type& type, const Json& default_value);
  // Gives the URI of an artifact, or one that it already gets as text.
  Pointer Uri(bool from_text);
  // Joins inputs "input-0", "input-1" and so on, one for each letter of
  // `pattern`: as they are for 'r', and as JSON strings for 's'.
  Pointer Join(const Type& type, const std::string& pattern);
  // Has no ports and does nothing.
  Pointer Nothing();

 private:
  Pointer Share(const std::string& key, Component component);

  std::string image_;
  std::map<std::string, Pointer> made_;
};

// A shell command that cuts one trailing newline from the file `from` and
// writes the rest to the file `to`. Both are shell words.
std::string StripNewlineScript(const std::string& from, const std::string& to);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_ADAPTERS_H_
