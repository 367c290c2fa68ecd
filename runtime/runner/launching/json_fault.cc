#include "penstock/runtime/runner/launching/json_fault.h"

#include <algorithm>

#include "nlohmann/json.hpp"

namespace penstock::runner::internal {
namespace {

// Follows the keys down to the parser's first error, and keeps no value.
struct KeyTrail final : nlohmann::json::json_sax_t {
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(double, const std::string&) override { return true; }
  bool string(std::string&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_array(size_t) override { return true; }
  bool end_array() override { return true; }
  bool start_object(size_t) override {
    keys.emplace_back();
    return true;
  }
  bool key(std::string& name) override {
    keys.back() = name;
    return true;
  }
  bool end_object() override {
    keys.pop_back();
    return true;
  }
  bool parse_error(size_t bytes_read, const std::string&,
                   const nlohmann::json::exception&) override {
    offset = std::max<size_t>(bytes_read, 1) - 1;
    return false;
  }

  std::vector<std::string> keys;
  size_t offset = 0;
};

}  // namespace

std::optional<JsonFault> FindJsonFault(std::string_view text) {
  KeyTrail trail;
  if (nlohmann::json::sax_parse(text, &trail)) return std::nullopt;
  JsonFault fault = {.offset = std::min(trail.offset, text.size())};
  const std::string_view rest = text.substr(fault.offset);
  if (rest.starts_with("NaN")) {
    fault.number = {trail.keys, "NaN"};
  } else if (rest.starts_with("Infinity")) {
    const bool is_negative = text.substr(0, fault.offset).ends_with('-');
    fault.number = {trail.keys, is_negative ? "-Infinity" : "Infinity"};
  }
  return fault;
}

}  // namespace penstock::runner::internal
