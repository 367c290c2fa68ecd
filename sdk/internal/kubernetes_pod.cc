// The settings for what is in a pod: variables, volumes and containers.

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/internal/kubernetes_draft.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock::kubernetes {
namespace {

using internal::Draft;
using internal::Form;
using internal::Setting;
using internal::Site;
using internal::WithoutEmpty;
using Claimed = Draft::Claim::Kind;
using TextMap = std::map<std::string, std::string>;

// A kind of object that a setting names.
struct Object {
  std::string noun;
  // What the IR's fields for it begin with, and the one that takes only a
  // constant name, which is all that older servers read.
  std::string prefix;
  std::string old_field;
};

Object Secret() { return {"secret", "secret", "secretName"}; }
Object ConfigMap() { return {"config map", "configMap", "configMapName"}; }
Object Pvc() { return {"claim", "pvc", "constant"}; }

// Starts an entry with the fields that name an object.
Dict Naming(Draft& draft, const Object& object, const Value<std::string>& name,
            Form form = Form::kObjectName) {
  const std::string what = object.noun + " name";
  Dict entry;
  if (const Json* constant =
          draft.Take(ExprOf(name), internal::TypeOf<std::string>(), what)) {
    entry[object.old_field] = draft.Checked(form, what, constant->string());
  }
  entry[object.prefix + "NameParameter"] = draft.Source();
  return entry;
}

template <typename T>
Setting AsEnv(const Object& object, const T& setting, Site site) {
  Draft draft(site);
  draft.changes_result = true;
  draft.Require(!setting.keys.empty(), "'keys' is empty");
  List keys;
  for (const auto& [key, variable] : setting.keys) {
    keys.emplace_back(
        Dict{{object.prefix + "Key",
              draft.Checked(Form::kDataKey, object.noun + " key", key)},
             {"envVar", draft.Variable(variable)}});
  }
  Dict entry = Naming(draft, object, setting.name);
  entry["keyToEnv"] = std::move(keys);
  entry["optional"] = setting.optional;
  return draft.Finish(object.prefix + "AsEnv", List{entry});
}

// A cluster names the volume after the object, so several mounts can share it.
Dict Mounting(Draft& draft, const Object& object,
              const Value<std::string>& name, const std::string& path) {
  draft.passthrough = "KUBERNETES_VOLUMES";
  Dict entry = Naming(draft, object, name, Form::kVolumeName);
  const auto constant = entry.find(object.old_field);
  draft.claims.push_back(
      {Claimed::kVolume,
       constant == entry.end() ? "" : constant->second.string(), object.noun});
  entry["mountPath"] = draft.MountPath(path);
  return entry;
}

template <typename T>
Setting AsVolume(const Object& object, const T& setting, Site site) {
  Draft draft(site);
  draft.changes_result = true;
  Dict entry = Mounting(draft, object, setting.name, setting.mount_path);
  entry["optional"] = setting.optional;
  return draft.Finish(object.prefix + "AsVolume", List{entry});
}

Dict NewVolume(Draft& draft, const std::string& name, const std::string& path) {
  draft.claims.push_back({Claimed::kVolume, name});
  return {{"volumeName", draft.Checked(Form::kVolumeName, "volume name", name)},
          {"mountPath", draft.MountPath(path)}};
}

Dict Metadata(Draft& draft, const TextMap& labels, const TextMap& annotations) {
  for (const auto& [key, value] : labels) {
    draft.Checked(Form::kLabelKey, "label key", key);
    draft.Checked(Form::kLabelValue, "label value", value);
  }
  for (const auto& [key, value] : annotations) {
    draft.Checked(Form::kLabelKey, "annotation key", key);
  }
  return WithoutEmpty({{"labels", labels}, {"annotations", annotations}});
}

Json Resources(Draft& draft, const TextMap& amounts) {
  for (const auto& [resource, amount] : amounts) {
    draft.Checked(Form::kLabelKey, "resource name", resource);
    draft.Checked(resource == "memory" ? Form::kSize : Form::kQuantity,
                  "amount", amount);
  }
  return amounts;
}

}  // namespace

Setting ToSetting(const SecretAsEnv& setting, Site site) {
  return AsEnv(Secret(), setting, site);
}

Setting ToSetting(const ConfigMapAsEnv& setting, Site site) {
  return AsEnv(ConfigMap(), setting, site);
}

Setting ToSetting(const FieldPathAsEnv& setting, Site site) {
  Draft draft(site);
  draft.changes_result = true;
  const Dict entry = {
      {"fieldPath",
       draft.Checked(Form::kFieldPath, "field path", setting.field_path)},
      {"name", draft.Variable(setting.variable)}};
  return draft.Finish("fieldPathAsEnv", List{entry});
}

Setting ToSetting(const SecretAsVolume& setting, Site site) {
  return AsVolume(Secret(), setting, site);
}

Setting ToSetting(const ConfigMapAsVolume& setting, Site site) {
  return AsVolume(ConfigMap(), setting, site);
}

Setting ToSetting(const PvcMount& setting, Site site) {
  Draft draft(site);
  draft.skipped_if_absent = false;
  Dict entry = Mounting(draft, Pvc(), setting.name, setting.mount_path);
  // Older servers read the source from the entry itself.
  if (!entry.contains(Pvc().old_field)) entry[""] = draft.Source();
  if (!setting.sub_path.empty()) {
    // A cluster's cache key covers the claim's name, but not the path inside
    // it.
    draft.changes_result = true;
    entry["subPath"] =
        draft.Checked(Form::kSubPath, "sub-path", setting.sub_path);
  }
  return draft.Finish("pvcMount", List{entry});
}

Setting ToSetting(const EmptyDir& setting, Site site) {
  Draft draft(site);
  Dict entry = NewVolume(draft, setting.name, setting.mount_path);
  if (!setting.medium.empty()) {
    entry["medium"] = draft.Checked(Form::kMedium, "medium", setting.medium);
  }
  if (!setting.size_limit.empty()) {
    entry["sizeLimit"] = draft.Checked(Form::kSize, "size", setting.size_limit);
  }
  return draft.Finish("emptyDirMounts", List{entry});
}

Setting ToSetting(const EphemeralVolume& setting, Site site) {
  Draft draft(site);
  Dict entry = NewVolume(draft, setting.name, setting.mount_path);
  entry["size"] = draft.Checked(Form::kSize, "size", setting.size);
  draft.Require(!setting.access_modes.empty(), "'access_modes' is empty");
  for (const std::string& mode : setting.access_modes) {
    draft.Checked(Form::kAccessMode, "access mode", mode);
  }
  entry["accessModes"] = setting.access_modes;
  if (!setting.storage_class) {
    entry["defaultStorageClass"] = true;
  } else if (!setting.storage_class->empty()) {
    entry["storageClassName"] = draft.Checked(
        Form::kObjectName, "storage class", *setting.storage_class);
  }
  entry["metadata"] = Metadata(draft, setting.labels, setting.annotations);
  return draft.Finish("genericEphemeralVolume", List{WithoutEmpty(entry)});
}

Setting ToSetting(const PodLabel& setting, Site site) {
  Draft draft(site);
  return draft.Finish("podMetadata",
                      Metadata(draft, {{setting.key, setting.value}}, {}));
}

Setting ToSetting(const PodAnnotation& setting, Site site) {
  Draft draft(site);
  return draft.Finish("podMetadata",
                      Metadata(draft, {}, {{setting.key, setting.value}}));
}

Setting ToSetting(const ImagePullSecret& setting, Site site) {
  Draft draft(site);
  return draft.Finish("imagePullSecret",
                      List{Naming(draft, Secret(), setting.name)});
}

Setting ToSetting(ImagePullPolicy policy, Site site) {
  return Draft(site).Finish(
      "imagePullPolicy", policy == ImagePullPolicy::kAlways  ? "Always"
                         : policy == ImagePullPolicy::kNever ? "Never"
                                                             : "IfNotPresent");
}

Setting ToSetting(const Timeout& setting, Site site) {
  Draft draft(site);
  const int64_t seconds = setting.limit.count();
  draft.Require(seconds >= 0 && seconds <= std::numeric_limits<int32_t>::max(),
                "a timeout must be from 0 to 2^31-1 seconds");
  // Protobuf's JSON has a 64-bit integer as a string.
  return draft.Finish("activeDeadlineSeconds",
                      seconds == 0 ? Json() : Json(std::to_string(seconds)),
                      "timeout");
}

Setting ToSetting(const SecurityContext& setting, Site site) {
  Draft draft(site);
  Dict context;
  for (const auto& [field, id] : {std::pair{"runAsUser", setting.run_as_user},
                                  {"runAsGroup", setting.run_as_group}}) {
    if (!id) continue;
    draft.Require(*id >= 0 && *id <= std::numeric_limits<int32_t>::max(),
                  "a user's or group's id must be from 0 to 2^31-1");
    context[field] = std::to_string(*id);
  }
  if (setting.run_as_non_root) {
    draft.Require(!*setting.run_as_non_root || setting.run_as_user != 0,
                  "user 0 is root, which 'run_as_non_root' forbids");
    context["runAsNonRoot"] = *setting.run_as_non_root;
  }
  draft.Require(!context.empty(), "this security context sets nothing");
  return draft.Finish("securityContext", context);
}

Setting ToSetting(const InitContainer& setting, Site site) {
  Draft draft(site);
  draft.changes_result = true;
  draft.claims.push_back({Claimed::kContainer, setting.name});
  List env;
  for (const auto& [name, value] : setting.env) {
    draft.Checked(Form::kVariable, "environment variable name", name);
    draft.claims.push_back({Claimed::kVariable, setting.name + ":" + name});
    env.emplace_back(WithoutEmpty({{"name", name}, {"value", value}}));
  }
  List mounts;
  for (const auto& [volume, path] : setting.mounts) {
    draft.needed_volumes.push_back(
        draft.Checked(Form::kVolumeName, "volume name", volume));
    mounts.emplace_back(
        Dict{{"volumeName", volume},
             {"mountPath", draft.MountPath(path, setting.name)}});
  }
  const Dict entry = WithoutEmpty(
      {{"name",
        draft.Checked(Form::kContainerName, "container name", setting.name)},
       {"image", draft.Checked(Form::kImage, "image", setting.image)},
       {"command", setting.command},
       {"args", setting.args},
       {"env", env},
       {"volumeMounts", mounts},
       {"restartPolicy", setting.sidecar ? "Always" : ""},
       {"resources",
        WithoutEmpty({{"requests", Resources(draft, setting.requests)},
                      {"limits", Resources(draft, setting.limits)}})}});
  return draft.Finish("initContainers", List{entry});
}

}  // namespace penstock::kubernetes
