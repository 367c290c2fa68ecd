// Takes values apart into the cells of a table.

#ifndef PENSTOCK_TOOLS_HISTORY_FIELDS_H_
#define PENSTOCK_TOOLS_HISTORY_FIELDS_H_

#include <map>
#include <string>

#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"

namespace penstock::history {

using Fields = std::map<std::string, nlohmann::json>;

// Adds `value` under `name`, or else its parts: each field of a struct, as
// "trial.rate", and each item of a short list of structs, as "trials[1].rate".
void AddFields(const std::string& name, const nlohmann::json& value,
               Fields& fields);

// Returns the values of `ports`, with URIs in place of artifacts.
Fields ValuesOf(const runner::Ports& ports);

// Returns JSON on one line. Bytes that are not UTF-8 are replaced.
std::string JsonText(const nlohmann::json& value);

// Returns a string as it is, unless it is empty, and anything else as JSON.
std::string ValueText(const nlohmann::json& value);

// Returns a number with 6 significant digits, or with all of its whole part.
std::string ScoreText(const nlohmann::json& number);

}  // namespace penstock::history

#endif  // PENSTOCK_TOOLS_HISTORY_FIELDS_H_
