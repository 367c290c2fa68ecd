#include "penstock/sdk/types.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include "penstock/sdk/declared_type.h"

namespace penstock {
namespace {

using Kind = Type::Kind;

std::string_view MajorVersion(std::string_view version) {
  return version.empty() ? "0" : version.substr(0, version.find('.'));
}

bool SchemasMatch(const Type& a, const Type& b) {
  return a.name == Artifact::kSchemaTitle || b.name == Artifact::kSchemaTitle ||
         (a.name == b.name &&
          MajorVersion(a.version) == MajorVersion(b.version));
}

bool SameDeclaration(const Type& a, const Type& b) {
  return a.declared == b.declared ||
         (a.declared && b.declared && *a.declared == *b.declared);
}

}  // namespace

bool Type::operator==(const Type& other) const {
  return kind == other.kind && item == other.item && name == other.name &&
         version == other.version && SameDeclaration(*this, other);
}

std::string Type::ToString() const {
  if (declared && kind != Kind::kList) return declared->name;
  constexpr std::string_view kSystem = "system.";
  switch (kind) {
    case Kind::kJson:
      return "Json";
    case Kind::kString:
      return "String";
    case Kind::kInteger:
      return "Integer";
    case Kind::kDouble:
      return "Float";
    case Kind::kBoolean:
      return "Boolean";
    case Kind::kDict:
      return "Dict";
    case Kind::kList:
      if (item == Kind::kJson) return "List";
      [[fallthrough]];
    case Kind::kArtifactList:
      return "List[" + internal::ItemType(*this).ToString() + "]";
    case Kind::kOpen:
      return name.empty() ? "Open" : name;
    case Kind::kArtifact:
      return (name.starts_with(kSystem) ? name.substr(kSystem.size()) : name) +
             (MajorVersion(version) == "0" ? "" : "@" + version);
    case Kind::kFinalStatus:
      return "PipelineTaskFinalStatus";
    case Kind::kTaskConfig:
      return "TaskConfig";
  }
  return "";
}

namespace internal {

Type TypeOfConstant(const Json& constant) {
  switch (constant.kind()) {
    case Json::Kind::kBoolean:
      return {.kind = Kind::kBoolean};
    case Json::Kind::kInteger:
      return {.kind = Kind::kInteger};
    case Json::Kind::kDouble:
      return {.kind = Kind::kDouble};
    case Json::Kind::kString:
      return {.kind = Kind::kString};
    case Json::Kind::kList:
      return {.kind = Kind::kList};
    case Json::Kind::kDict:
      return {.kind = Kind::kDict};
    case Json::Kind::kNull:
      break;
  }
  return {};
}

Type ItemType(const Type& list) {
  if (list.kind == Kind::kArtifactList) {
    return {
        .kind = Kind::kArtifact, .name = list.name, .version = list.version};
  }
  if (list.kind != Kind::kList) return {};
  return {.kind = list.item, .name = list.name, .declared = list.declared};
}

Type ListType(const Type& item) {
  if (item.is_artifact()) {
    return {.kind = Kind::kArtifactList,
            .name = item.name,
            .version = item.version};
  }
  return {.kind = Kind::kList,
          .item = item.kind,
          .name = item.kind == Kind::kOpen ? item.name : "",
          .declared = item.kind == Kind::kList ? nullptr : item.declared};
}

bool Assignable(const Type& from, const Type& to) {
  const auto is_list = [](const Type& type) {
    return type.kind == Kind::kList || type.kind == Kind::kArtifactList;
  };
  const auto can_be_open = [](const Type& type) {
    return type.is_parameter() || type.kind == Kind::kArtifact;
  };
  if (is_list(from) && is_list(to)) {
    return Assignable(ItemType(from), ItemType(to));
  }
  if (from.declared && to.declared && !SameDeclaration(from, to)) return false;
  if (from.kind == to.kind) {
    return from.kind != Kind::kArtifact || SchemasMatch(from, to);
  }
  return (from.kind == Kind::kInteger && to.kind == Kind::kDouble) ||
         (from.kind == Kind::kJson && to.is_parameter()) ||
         (to.kind == Kind::kJson && from.is_parameter()) ||
         (from.kind == Kind::kOpen && can_be_open(to)) ||
         (to.kind == Kind::kOpen && can_be_open(from));
}

bool Holds(const Type& type, const Json& constant) {
  if (type.kind == Kind::kJson || type.kind == Kind::kOpen) return true;
  if (constant.kind() == Json::Kind::kNull) return false;
  if (std::string fault; type.declared) {
    return Conform(type, constant, "", fault).has_value();
  }
  if (type.kind == Kind::kList && constant.kind() == Json::Kind::kList) {
    return std::ranges::all_of(constant.list(), [&](const Json& item) {
      return Holds(ItemType(type), item);
    });
  }
  if (type.kind == Kind::kInteger && constant.is_number()) {
    return std::trunc(constant.number()) == constant.number();
  }
  return type.is_parameter() && Assignable(TypeOfConstant(constant), type);
}

}  // namespace internal
}  // namespace penstock
