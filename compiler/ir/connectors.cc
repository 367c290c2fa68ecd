#include "penstock/compiler/ir/connectors.h"

#include <algorithm>
#include <iterator>

namespace penstock::ir {
namespace {

// These are in the order of Connector.
constexpr std::string_view kConnectorNames[] = {
    "penstock--pass-value",    "penstock--pass-artifact",
    "penstock--join",          "penstock--describe",
    "penstock--restore",       "penstock--number-items",
    "penstock--index-items",   "penstock--count-up",
    "penstock--resolve-uri",   "penstock--locate-bucket",
    "penstock--settle-status", "penstock--nothing",
    "penstock--stand-in",      "penstock--all",
    "penstock--keep",          "penstock--flatten",
    "penstock--at-least"};

}  // namespace

std::string_view ConnectorName(Connector connector) {
  return kConnectorNames[static_cast<int>(connector)];
}

std::optional<Connector> FindConnector(std::string_view name) {
  const auto* found = std::ranges::find(kConnectorNames, name);
  if (found == std::end(kConnectorNames)) return std::nullopt;
  return static_cast<Connector>(found - kConnectorNames);
}

}  // namespace penstock::ir
