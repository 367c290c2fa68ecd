// The `types` and `imports` of a spec, or of a file of types.

#ifndef PENSTOCK_COMPILER_SPEC_INTERNAL_DECLARED_TYPES_H_
#define PENSTOCK_COMPILER_SPEC_INTERNAL_DECLARED_TYPES_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/spec/internal/spec_reader.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/types.h"

namespace penstock::internal {

// The structs and enums that a file can name. One whose declaration is wrong
// has the unknown type, so that its uses add no further error.
struct TypeTable {
  // Looks up "Trial" or "List[Trial]".
  std::optional<Type> Find(std::string_view name) const;
  // Returns the types, declared or built in, that `name` may have been meant
  // as.
  std::vector<std::string> NamesLike(std::string_view name) const;

  std::map<std::string, Type, std::less<>> types;
};

// Whether `document` declares types and no component.
bool DeclaresOnlyTypes(const YamlNode& document);

// Reads each imported file once, however many specs import it.
class TypeLoader {
 public:
  explicit TypeLoader(const LoadOptions& options) : options_(options) {}

  // These return what a file declares and what it imports, directly or not.
  TypeTable ReadOfSpec(const SpecReader& reader, const YamlNode& spec);
  TypeTable ReadTypesFile(const SpecReader& reader, const YamlNode& document);

 private:
  TypeTable ReadImports(const SpecReader& reader, const YamlNode& document);
  TypeTable Import(const SpecReader& reader, const YamlNode& reference);

  const LoadOptions& options_;
  // By the file's canonical path. An entry is empty while its file is read.
  std::map<std::string, std::optional<TypeTable>> imported_;
  int depth_ = 0;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_INTERNAL_DECLARED_TYPES_H_
