#include "penstock/compiler/ir/quantity.h"

#include <charconv>
#include <cmath>
#include <cstddef>
#include <system_error>

namespace penstock::ir {

std::optional<double> ParseQuantity(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !std::isfinite(number) || number < 0) {
    return std::nullopt;
  }
  const std::string_view unit(end, text.end());
  if (unit.empty()) return number;
  if (unit == "m") return number / 1000;
  // The Python SDK writes K where Kubernetes has k.
  const size_t power =
      std::string_view("KMGTPE").find(unit == "k" ? 'K' : unit.front());
  const bool is_binary = unit.substr(1) == "i";
  if (power == std::string_view::npos || (unit.size() > 1 && !is_binary)) {
    return std::nullopt;
  }
  return number * std::pow(is_binary ? 1024 : 1000, power + 1);
}

}  // namespace penstock::ir
