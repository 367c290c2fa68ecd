#include "penstock/sdk/declared_type.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/sdk/base/exact_integers.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock {
namespace {

std::string Shown(const Json& value) {
  switch (value.kind()) {
    case Json::Kind::kNull:
      return "null";
    case Json::Kind::kBoolean:
      return value.boolean() ? "true" : "false";
    case Json::Kind::kInteger:
      return std::to_string(value.integer());
    case Json::Kind::kDouble: {
      char text[32];
      return {text, std::to_chars(text, std::end(text), value.number()).ptr};
    }
    case Json::Kind::kString:
      return Quoted(value.string());
    case Json::Kind::kList:
      return "a list";
    case Json::Kind::kDict:
      break;
  }
  return "a dict";
}

// Walks a value beside its type, and stops at the first fault.
class Conformer {
 public:
  explicit Conformer(std::string& fault) : fault_(fault) {}

  std::optional<Json> Any(const Type& type, const Json& value,
                          const std::string& path) {
    const auto is_not = [&](const std::string& wanted) {
      return Fail(path, Shown(value) + " is not " + wanted);
    };
    switch (type.kind) {
      case Type::Kind::kString:
        if (type.declared) return Enumerator(*type.declared, value, path);
        if (value.kind() != Json::Kind::kString) return is_not("a string");
        return value;
      case Type::Kind::kInteger:
        if (!value.is_number() || std::trunc(value.number()) != value.number())
          return is_not("an integer");
        if (!IsExact(value)) return is_not("between -2^53 and 2^53");
        return Json(static_cast<int64_t>(value.number()));
      case Type::Kind::kDouble:
        if (!value.is_number()) return is_not("a number");
        return Json(value.number());
      case Type::Kind::kBoolean:
        if (value.kind() != Json::Kind::kBoolean) return is_not("a Boolean");
        return value;
      case Type::Kind::kList:
        if (value.kind() != Json::Kind::kList) return is_not("a list");
        return Items(internal::ItemType(type), value.list(), path);
      case Type::Kind::kDict:
        if (value.kind() != Json::Kind::kDict) {
          return is_not(type.declared
                            ? "a dict with the fields of " + type.declared->name
                            : "a dict");
        }
        if (type.declared) return Fields(*type.declared, value.dict(), path);
        return value;
      default:
        return value;
    }
  }

 private:
  static bool IsExact(const Json& whole) {
    return whole.kind() == Json::Kind::kInteger
               ? internal::IsExactAsDouble(whole.integer())
               : std::abs(whole.number()) <= double{internal::kMaxExactInteger};
  }

  std::optional<Json> Fail(const std::string& path, const std::string& cause) {
    fault_ = path + ": " + cause;
    return std::nullopt;
  }

  std::optional<Json> Enumerator(const DeclaredType& type, const Json& value,
                                 const std::string& path) {
    if (value.kind() == Json::Kind::kString &&
        std::ranges::count(type.enumerators, value.string()) > 0) {
      return value;
    }
    std::string names;
    for (const std::string& name : type.enumerators) {
      names += (names.empty() ? "" : ", ") + name;
    }
    return Fail(path, Shown(value) + " is not one of " + names);
  }

  std::optional<Json> Items(const Type& type, const List& given,
                            const std::string& path) {
    List items;
    for (const Json& item : given) {
      std::optional<Json> value =
          Any(type, item, path + "[" + std::to_string(items.size()) + "]");
      if (!value) return std::nullopt;
      items.push_back(*std::move(value));
    }
    return Json(std::move(items));
  }

  std::optional<Json> Fields(const DeclaredType& type, const Dict& given,
                             const std::string& path) {
    // An unknown key comes first, since it may be a missing field, misspelt.
    for (const auto& [key, value] : given) {
      if (type.FindField(key) == nullptr) {
        return Fail(path, internal::NoSuchField(type, key));
      }
    }
    Dict fields;
    for (const Port& field : type.fields) {
      const std::string inner = path + "." + field.name;
      const auto found = given.find(field.name);
      const bool is_missing = found == given.end();
      if (field.optional &&
          (is_missing || found->second.kind() == Json::Kind::kNull)) {
        if (field.default_value) fields[field.name] = *field.default_value;
        continue;
      }
      if (is_missing) return Fail(inner, "this required field is missing");
      std::optional<Json> value = Any(field.type, found->second, inner);
      if (!value) return std::nullopt;
      fields[field.name] = *std::move(value);
    }
    return Json(std::move(fields));
  }

  std::string& fault_;
};

}  // namespace

const Port* DeclaredType::FindField(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &Port::name);
  return found == fields.end() ? nullptr : &*found;
}

bool DeclaredType::operator==(const DeclaredType& other) const {
  const auto same_field = [](const Port& a, const Port& b) {
    return a.name == b.name && a.type == b.type && a.optional == b.optional &&
           a.default_value == b.default_value;
  };
  return name == other.name && enumerators == other.enumerators &&
         std::ranges::equal(fields, other.fields, same_field);
}

std::optional<Json> Conform(const Type& type, const Json& value,
                            std::string_view name, std::string& fault) {
  return Conformer(fault).Any(type, value, std::string(name));
}

std::string internal::NoSuchField(const DeclaredType& type,
                                  const std::string& field) {
  std::vector<std::string> names;
  for (const Port& known : type.fields) names.push_back(known.name);
  const std::string way_out = DidYouMean(field, names);
  return type.name + " has no field " + Quoted(field) +
         (way_out.empty() ? "" : "; " + way_out);
}

}  // namespace penstock
