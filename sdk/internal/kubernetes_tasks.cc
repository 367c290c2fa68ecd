// The components that a cluster takes as orders to create or delete a claim.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/implementation.h"
#include "penstock/sdk/graph/kubernetes_setting.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock::kubernetes {
namespace {

template <typename T = std::string>
Port Required(const char* name, const char* key) {
  return {.name = name, .key = key, .type = internal::TypeOf<T>()};
}

template <typename T = std::string>
Port Optional(const char* name, const char* key) {
  Port port = Required<T>(name, key);
  port.optional = true;
  return port;
}

std::shared_ptr<const Component> Order(const char* name, const char* image,
                                       std::vector<Port> inputs,
                                       std::vector<Port> outputs) {
  return std::make_shared<const Component>(Component{
      .name = name,
      .inputs = std::move(inputs),
      .outputs = std::move(outputs),
      .implementation = std::make_shared<const internal::Implementation>(
          internal::Implementation{.container = {.image = image}})});
}

}  // namespace

std::shared_ptr<const Component> CreatePvc::Definition() {
  static const auto component = Order(
      "createpvc", internal::kCreatePvcImage,
      {Required("size", "size"),
       Required<std::vector<std::string>>("access_modes", "access_modes"),
       Optional("name", "pvc_name"), Optional("name_suffix", "pvc_name_suffix"),
       Optional("storage_class", "storage_class_name"),
       Optional("volume_name", "volume_name"),
       Optional<Dict>("annotations", "annotations"),
       Optional<Dict>("data_source", "data_source")},
      {Required("name", "name")});
  return component;
}

std::vector<internal::ExprPtr> CreatePvc::Arguments() const {
  return {ExprOf(size),        ExprOf(access_modes),  ExprOf(name),
          ExprOf(name_suffix), ExprOf(storage_class), ExprOf(volume_name),
          ExprOf(annotations), ExprOf(data_source)};
}

std::shared_ptr<const Component> DeletePvc::Definition() {
  static const auto component = Order("deletepvc", internal::kDeletePvcImage,
                                      {Required("name", "pvc_name")}, {});
  return component;
}

std::vector<internal::ExprPtr> DeletePvc::Arguments() const {
  return {ExprOf(name)};
}

}  // namespace penstock::kubernetes
