// Builds one Kubernetes setting, and notes what the compiler must check in it.

#ifndef PENSTOCK_SDK_INTERNAL_KUBERNETES_DRAFT_H_
#define PENSTOCK_SDK_INTERNAL_KUBERNETES_DRAFT_H_

#include <map>
#include <string>
#include <string_view>

#include "penstock/sdk/graph/kubernetes_setting.h"
#include "penstock/sdk/settings.h"

namespace penstock::internal {

class Draft : public KubernetesSetting {
 public:
  explicit Draft(Site site) : site_(site) {}

  // Returns `text`, and has the compiler check that it has the form.
  std::string Checked(Form form, std::string what, std::string text);
  // Each returns its argument, and has the compiler check that no other setting
  // of the pod takes the same name or path.
  std::string Variable(std::string name);
  std::string MountPath(std::string path, std::string_view container = {});

  void Require(bool holds, std::string mistake);

  // Takes the setting's one value. Returns it if it is a constant of its type.
  const Json* Take(const ExprPtr& value, Type wanted, const std::string& what);
  // Returns where the setting's value comes from, as an InputParameterSpec.
  Json Source() const;

  // The fields of `object` that `kinds` allows. Any other is a mistake.
  Dict Fields(const Json& object, const std::string& what,
              const std::map<std::string, Json::Kind>& kinds);

  // Ends the draft: it sets the config's `field`, unless `value` is null. It
  // replaces an earlier setting with the same `name`, or else an equal one.
  Setting Finish(const std::string& field, Json value, std::string name = {});

 private:
  Site site_;
  ExprPtr value_ = MakeConstant(true);
};

// Leaves out empty strings, lists and dicts, as protobuf's JSON does.
Dict WithoutEmpty(Dict fields);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_INTERNAL_KUBERNETES_DRAFT_H_
