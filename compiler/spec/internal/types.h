// The type names of a spec, and constants of those types.

#ifndef PENSTOCK_COMPILER_SPEC_INTERNAL_TYPES_H_
#define PENSTOCK_COMPILER_SPEC_INTERNAL_TYPES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/ir/yaml/yaml.h"
#include "penstock/sdk/json.h"
#include "penstock/sdk/types.h"

namespace penstock::internal {

// Returns the X of "List[X]", or nothing for any other name.
std::optional<std::string_view> ItemName(std::string_view name);

// A v1 type. One that Kubeflow does not know is open, with `name` as its tag.
Type ParseV1Type(std::string_view name);

// A type in the spec of a body in C++, where lists keep their items' type.
std::optional<Type> ParseBodyType(std::string_view name);

// The known types that `name` may have been meant as.
std::vector<std::string> TypeNamesLike(std::string_view name);

// Reads one of the words that v1 has for true and false.
std::optional<bool> ParseTruth(std::string_view text);

// Reads a constant that has no declared type. A scalar is a string, unless it
// is a number or a Boolean without quotes.
Json UntypedConstant(const ir::YamlNode& node);

// Nothing if `node` is no value of `type`. Lists and dicts may be JSON text. An
// open type or an artifact takes anything, as text.
std::optional<Json> ParseConstant(const ir::YamlNode& node, const Type& type);

// Does the same for a struct, an enum or a field, and explains a failure as
// Conform() does.
std::optional<Json> ParseDeclaredConstant(const ir::YamlNode& node,
                                          const Type& type,
                                          std::string_view name,
                                          std::string& fault);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_INTERNAL_TYPES_H_
