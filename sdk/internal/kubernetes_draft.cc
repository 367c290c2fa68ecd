#include "penstock/sdk/internal/kubernetes_draft.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace penstock::internal {
namespace {

// In the order of Json::Kind.
constexpr const char* kKindNames[] = {"null",     "a Boolean", "an integer",
                                      "a number", "a string",  "a list",
                                      "a dict"};

}  // namespace

std::string Draft::Checked(Form form, std::string what, std::string text) {
  terms.push_back({form, std::move(what), text});
  return text;
}

std::string Draft::Variable(std::string name) {
  claims.push_back({Claim::Kind::kVariable, name});
  return Checked(Form::kVariable, "environment variable name", std::move(name));
}

std::string Draft::MountPath(std::string path, std::string_view container) {
  std::string folder = std::filesystem::path(path + "/").lexically_normal();
  folder.pop_back();
  if (!container.empty()) folder.insert(0, std::string(container) + ":");
  claims.push_back({Claim::Kind::kMountPath, std::move(folder)});
  return Checked(Form::kMountPath, "mount path", std::move(path));
}

void Draft::Require(bool holds, std::string mistake) {
  if (!holds) mistakes.push_back(std::move(mistake));
}

const Json* Draft::Take(const ExprPtr& value, Type wanted,
                        const std::string& what) {
  value_ = value;
  type = std::move(wanted);
  const bool is_constant = value->kind == Expr::Kind::kConstant;
  // A Value<Json> converts to any type, whatever it holds.
  const bool fits = is_constant ? Holds(type, value->constant)
                                : value->kind == Expr::Kind::kInvalid ||
                                      Assignable(value->type, type);
  Require(fits, "the " + what + " must be " + type.ToString() + ", not " +
                    value->type.ToString());
  return is_constant && fits ? &value_->constant : nullptr;
}

Json Draft::Source() const {
  if (value_->kind != Expr::Kind::kConstant) return nullptr;
  return Dict{{"runtimeValue", Dict{{"constant", value_->constant}}}};
}

Dict Draft::Fields(const Json& object, const std::string& what,
                   const std::map<std::string, Json::Kind>& kinds) {
  Dict fields;
  if (object.kind() != Json::Kind::kDict) {
    mistakes.push_back(what + " must be a dict");
    return fields;
  }
  for (const auto& [key, value] : object.dict()) {
    const auto kind = kinds.find(key);
    if (kind == kinds.end()) {
      std::string mistake =
          what + " has no field " + Json(key).ToString() + "; it has";
      for (const auto& [known, unused] : kinds) mistake += " " + known + ",";
      mistake.pop_back();
      mistakes.push_back(std::move(mistake));
    } else if (value.kind() == kind->second) {
      fields[key] = value;
    } else {
      Require(value.kind() == Json::Kind::kNull,
              "'" + key + "' of " + what + " must be " +
                  kKindNames[static_cast<int>(kind->second)]);
    }
  }
  return fields;
}

Setting Draft::Finish(const std::string& field, Json value, std::string name) {
  if (value_->kind == Expr::Kind::kAbsent && skipped_if_absent) {
    value_ = MakeConstant(true);
    claims.clear();
  } else if (value.kind() != Json::Kind::kNull) {
    config[field] = std::move(value);
  }
  if (name.empty()) {
    name = Json(List{config, mistakes}).ToString();
    if (value_->kind != Expr::Kind::kConstant) {
      name += std::to_string(reinterpret_cast<uintptr_t>(value_.get()));
    }
  }
  KubernetesSetting& recorded = *this;
  return {.kind = Setting::Kind::kKubernetes,
          .name = std::move(name),
          .value = value_,
          .site = site_,
          .kubernetes =
              std::make_shared<const KubernetesSetting>(std::move(recorded))};
}

Dict WithoutEmpty(Dict fields) {
  std::erase_if(fields, [](const auto& field) {
    return field.second == Json("") || field.second == Json(List()) ||
           field.second == Json(Dict());
  });
  return fields;
}

}  // namespace penstock::internal
