// Finds which URIs each importer of a pipeline can be given.
//
// Take a pipeline that imports its input `table`, and loops over its input
// `extras` to import each item. The first importer has the origin {kInput,
// "table"}, and the second {kItems, "extras"}. One that imports a step's output
// has {kUnknown}.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_IMPORTS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_IMPORTS_H_

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "nlohmann/json_fwd.hpp"

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::cli {

struct UriOrigin {
  enum class Kind { kUnknown, kConstant, kInput, kItems };

  Kind kind = Kind::kUnknown;
  // The URI of a constant, or else the name of the pipeline's input.
  std::string text = {};

  bool is_input() const { return kind == Kind::kInput || kind == Kind::kItems; }
  auto operator<=>(const UriOrigin&) const = default;
};

// For each origin, whether one run may import it more than once.
using UriOrigins = std::map<UriOrigin, bool>;

// Returns the origins of each importer, by the label of its executor.
// `document` must have passed ir::Verify().
std::map<std::string, UriOrigins> FindImports(const ir::Document& document);

// Returns an object with the value of each of the pipeline's inputs: what is
// `given` as JSON text, or else its default. An input with neither is absent.
nlohmann::json InputValues(const ir::Document& document,
                           const std::map<std::string, std::string>& given);

// Returns the values in `inputs` that an origin in an input stands for.
std::vector<nlohmann::json*> ValuesOf(const UriOrigin& origin,
                                      nlohmann::json& inputs);

// Returns the path that `uri` names on this machine, or an empty string.
std::string LocalPathOf(const std::string& uri);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_IMPORTS_H_
