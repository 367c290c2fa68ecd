// What a setting of sdk/kubernetes.h records. It is all data, so the compiler
// checks and writes every setting in the same way.

#ifndef PENSTOCK_SDK_GRAPH_KUBERNETES_SETTING_H_
#define PENSTOCK_SDK_GRAPH_KUBERNETES_SETTING_H_

#include <string>
#include <vector>

#include "penstock/sdk/json.h"
#include "penstock/sdk/types.h"

namespace penstock::internal {

// A cluster takes a task with one of these images as an order, and starts no
// container for it.
inline constexpr char kCreatePvcImage[] = "argostub/createpvc";
inline constexpr char kDeletePvcImage[] = "argostub/deletepvc";

// The forms of text that Kubernetes asks for.
enum class Form {
  kAccessMode,
  kContainerName,
  kDataKey,
  kFieldPath,
  kImage,
  kInteger,
  kLabelKey,
  kLabelValue,
  kMedium,
  kMountPath,
  kNameSuffix,
  kObjectName,
  kQuantity,
  kSize,
  kSubPath,
  kVariable,
  kVolumeName,
};

struct KubernetesSetting {
  // A text that must have a form. `what` is for messages, as in "secret name".
  struct Term {
    Form form;
    std::string what;
    std::string text;
  };

  // A name of which a pod has only one. Claims with the same `owner`, if that
  // is not empty, may share it. An empty name is one that only a run knows.
  struct Claim {
    enum class Kind { kContainer, kMountPath, kPart, kVariable, kVolume };

    Kind kind;
    std::string name;
    std::string owner = {};
  };

  // A part of the executor's KubernetesExecutorConfig, in its JSON form. Parts
  // are joined in order: dicts merge, lists grow, and anything else replaces.
  //
  // If Setting::value is no constant, each null here becomes that value's
  // source. Under the key "", the source's fields join the dict around it.
  Dict config;
  // Of Setting::value.
  Type type;
  // Whether a cluster skips the setting when a run leaves its value out.
  bool skipped_if_absent = true;
  // Whether it changes what the task reads, unseen by a cluster's cache.
  bool changes_result = false;
  // The TaskConfigPassthroughTypeEnum name that covers it, if one does.
  std::string passthrough;

  std::vector<Term> terms;
  std::vector<Claim> claims;
  std::vector<std::string> needed_volumes;
  std::vector<std::string> mistakes;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_KUBERNETES_SETTING_H_
