// What a task's pod gets on Kubernetes, and tasks that create or delete a
// volume claim. The target is //sdk:kubernetes; see
// docs/reference/pipelines.md.
//
//   namespace k8s = penstock::kubernetes;
//
//   p.Add(Train{...})
//       .With(k8s::SecretAsEnv{.name = "db", .keys = {{"password", "PASS"}}})
//       .With(k8s::NodeSelector{"disk", "ssd"})
//       .With(k8s::Timeout{2h});
//
// A member that is a Value may be known only at run time. The compiler checks
// all that is constant, and reports a mistake at the call of With.
// The task waits for the producer of a run-time value. If it is an
// OptionalInput that a run leaves out, a cluster skips the setting, so PvcMount
// takes none.
//
// Equal settings count once. For the timeout, the pull policy, the JSON forms
// of a selector or an affinity, a field of the security context, or one key of
// a label, annotation or selector, the later setting wins. It is an error to
// give a variable, a mount path or the name of a volume or an init container
// twice, or to mix NodeSelector with NodeSelectorJson. All other settings add
// up.
//
// The settings of a scope do not reach the steps that the compiler adds, nor
// the tasks at the end of this file.

#ifndef PENSTOCK_SDK_KUBERNETES_H_
#define PENSTOCK_SDK_KUBERNETES_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "penstock/sdk/argument.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/settings.h"
#include "penstock/sdk/task.h"
#include "penstock/sdk/value.h"

namespace penstock::kubernetes {

// ---- Environment variables ----

struct KeyToEnv {
  std::string key;
  std::string variable;
};

// Here and below, `optional` lets the pod start without the object or its key.
struct SecretAsEnv {
  Value<std::string> name;
  std::vector<KeyToEnv> keys;
  bool optional = false;
};

struct ConfigMapAsEnv {
  Value<std::string> name;
  std::vector<KeyToEnv> keys;
  bool optional = false;
};

struct FieldPathAsEnv {
  // A field of the pod, such as "metadata.name".
  std::string field_path;
  std::string variable;
};

// ---- Volumes ----

// A folder with a file for each key.
struct SecretAsVolume {
  Value<std::string> name;
  std::string mount_path;
  bool optional = false;
};

struct ConfigMapAsVolume {
  Value<std::string> name;
  std::string mount_path;
  bool optional = false;
};

// A persistent volume claim that exists, or that a CreatePvc makes.
struct PvcMount {
  Value<std::string> name;
  std::string mount_path;
  // A folder of the volume, to mount in the place of its root.
  std::string sub_path = {};
};

// A folder on the node that lives as long as the pod.
struct EmptyDir {
  std::string name;
  std::string mount_path;
  // "Memory" or "HugePages". Empty means the node's disk.
  std::string medium = {};
  // Such as "1Gi".
  std::string size_limit = {};
};

// A claim that lives as long as the pod.
struct EphemeralVolume {
  std::string name;
  std::string mount_path;
  std::string size;
  std::vector<std::string> access_modes = {"ReadWriteOnce"};
  // If left out, the cluster's default; "" means no class.
  std::optional<std::string> storage_class = {};
  std::map<std::string, std::string> labels = {};
  std::map<std::string, std::string> annotations = {};
};

// ---- Placement ----

// Only nodes with this label.
struct NodeSelector {
  std::string key;
  std::string value;
};

enum class Match { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

struct Requirement {
  std::string key;
  Match match;
  std::vector<std::string> values = {};
};

// Nodes that meet all these requirements. A node must fit one of a task's
// affinities that have no weight.
struct NodeAffinity {
  // On a node's labels, and on its field "metadata.name".
  std::vector<Requirement> match_expressions = {};
  std::vector<Requirement> match_fields = {};
  // From 1 to 100. It makes this a preference.
  std::optional<int> weight = {};
};

enum class Effect { kAny, kNoSchedule, kPreferNoSchedule, kNoExecute };

// Allows nodes with a taint. Without `key` or `value`, any will do.
struct Toleration {
  std::string key = {};
  std::optional<std::string> value = {};
  Effect effect = Effect::kAny;
  // How long the pod may stay after a kNoExecute taint appears.
  std::optional<std::chrono::seconds> duration = {};
};

// The same as data, in the form that a pod's spec has: its nodeSelector, its
// affinity.nodeAffinity, one of its tolerations, and a list of them.
struct NodeSelectorJson {
  Value<Dict> labels;
};
struct NodeAffinityJson {
  Value<Dict> affinity;
};
struct TolerationJson {
  Value<Dict> toleration;
};
struct TolerationListJson {
  Value<List> tolerations;
};

// ---- Devices. These settings need Kubeflow Pipelines 2.18. ----

// Devices, such as GPUs, that Kubernetes allocates dynamically.
struct ResourceClaim {
  // The name of a ResourceClaimTemplate in the namespace of the run.
  std::string template_name;
};

// The same as data: a dict with the key "resourceClaimTemplateName", and a list
// of such dicts.
struct ResourceClaimJson {
  Value<Dict> claim;
};
struct ResourceClaimListJson {
  Value<List> claims;
};

// ---- The pod ----

struct PodLabel {
  std::string key;
  std::string value;
};

struct PodAnnotation {
  std::string key;
  std::string value;
};

struct ImagePullSecret {
  Value<std::string> name;
};

enum class ImagePullPolicy { kAlways, kIfNotPresent, kNever };

// How long each attempt may take. Zero means no limit.
struct Timeout {
  std::chrono::seconds limit;
};

// What is left out stays as it was.
struct SecurityContext {
  std::optional<int64_t> run_as_user = {};
  std::optional<int64_t> run_as_group = {};
  std::optional<bool> run_as_non_root = {};
};

// A container that runs to its end before the task starts. It needs Kubeflow
// Pipelines 2.18.
struct InitContainer {
  struct Variable {
    std::string name;
    std::string value;
  };
  struct Mount {
    // The `name` of one of the task's volumes.
    std::string volume;
    std::string mount_path;
  };

  std::string name;
  std::string image;
  std::vector<std::string> command = {};
  std::vector<std::string> args = {};
  std::vector<Variable> env = {};
  std::vector<Mount> mounts = {};
  // Such as {{"cpu", "500m"}}.
  std::map<std::string, std::string> requests = {};
  std::map<std::string, std::string> limits = {};
  // Keeps it running beside the task.
  bool sidecar = false;
};

// ---- Tasks, for Pipeline::Add. They have no pod, and are never cached. ----
// With a cache, a cluster would skip creating a claim that an earlier run has
// deleted.

// Creates a persistent volume claim, which outlives the run unless it is
// deleted.
struct CreatePvc {
  struct Input {
    struct size;
    struct access_modes;
    struct name;
    struct name_suffix;
    struct storage_class;
    struct volume_name;
    struct annotations;
    struct data_source;
  };

  class Task : public TaskHandle<Task> {
   public:
    using TaskHandle::TaskHandle;
    Value<std::string> name() const { return OutputAt<std::string>(0); }
  };

  // Such as "10Gi".
  Arg<std::string, Input::size> size;
  Arg<std::vector<std::string>, Input::access_modes> access_modes = {
      "ReadWriteOnce"};
  // The name; or else it is a new UUID, and then the suffix if there is one.
  OptionalArg<std::string, Input::name> name = kAbsent;
  OptionalArg<std::string, Input::name_suffix> name_suffix = kAbsent;
  // If left out, the class named "standard"; "" means no class.
  OptionalArg<std::string, Input::storage_class> storage_class = kAbsent;
  // A persistent volume that exists, for the claim to take.
  OptionalArg<std::string, Input::volume_name> volume_name = kAbsent;
  OptionalArg<Dict, Input::annotations> annotations = kAbsent;
  // A snapshot or a claim to copy: its "apiGroup", "kind" and "name".
  OptionalArg<Dict, Input::data_source> data_source = kAbsent;

  static std::shared_ptr<const Component> Definition();
  std::vector<internal::ExprPtr> Arguments() const;
};

// Deletes a claim. It does not wait for the tasks that mount it: make it their
// exit task, or call After.
struct DeletePvc {
  struct Input {
    struct name;
  };

  class Task : public TaskHandle<Task> {
   public:
    using TaskHandle::TaskHandle;
  };

  Arg<std::string, Input::name> name;

  static std::shared_ptr<const Component> Definition();
  std::vector<internal::ExprPtr> Arguments() const;
};

// With calls these. They are no part of the API.
internal::Setting ToSetting(const SecretAsEnv&, internal::Site);
internal::Setting ToSetting(const ConfigMapAsEnv&, internal::Site);
internal::Setting ToSetting(const FieldPathAsEnv&, internal::Site);
internal::Setting ToSetting(const SecretAsVolume&, internal::Site);
internal::Setting ToSetting(const ConfigMapAsVolume&, internal::Site);
internal::Setting ToSetting(const PvcMount&, internal::Site);
internal::Setting ToSetting(const EmptyDir&, internal::Site);
internal::Setting ToSetting(const EphemeralVolume&, internal::Site);
internal::Setting ToSetting(const NodeSelector&, internal::Site);
internal::Setting ToSetting(const NodeAffinity&, internal::Site);
internal::Setting ToSetting(const Toleration&, internal::Site);
internal::Setting ToSetting(const NodeSelectorJson&, internal::Site);
internal::Setting ToSetting(const NodeAffinityJson&, internal::Site);
internal::Setting ToSetting(const TolerationJson&, internal::Site);
internal::Setting ToSetting(const TolerationListJson&, internal::Site);
internal::Setting ToSetting(const ResourceClaim&, internal::Site);
internal::Setting ToSetting(const ResourceClaimJson&, internal::Site);
internal::Setting ToSetting(const ResourceClaimListJson&, internal::Site);
internal::Setting ToSetting(const PodLabel&, internal::Site);
internal::Setting ToSetting(const PodAnnotation&, internal::Site);
internal::Setting ToSetting(const ImagePullSecret&, internal::Site);
internal::Setting ToSetting(ImagePullPolicy, internal::Site);
internal::Setting ToSetting(const Timeout&, internal::Site);
internal::Setting ToSetting(const SecurityContext&, internal::Site);
internal::Setting ToSetting(const InitContainer&, internal::Site);

}  // namespace penstock::kubernetes

#endif  // PENSTOCK_SDK_KUBERNETES_H_
