// Sets one part of a struct, a dict or a list, for `--param trial.rate=0.5`.

#ifndef PENSTOCK_TOOLS_CLI_INPUTS_FIELDS_H_
#define PENSTOCK_TOOLS_CLI_INPUTS_FIELDS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/types.h"

namespace penstock::cli {

// Sets the part of `value` that `path` leads to. The path is what follows the
// input's `name`, such as `[1].decay.every` or `["a.b"]`. A part that is
// missing on the way starts as its default, or else empty, and the index after
// a list's last adds an item. A failure may leave `value` half changed.
absl::Status SetField(const std::string& name, const Type& type,
                      std::string_view path, const std::string& text,
                      nlohmann::json& value);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_INPUTS_FIELDS_H_
