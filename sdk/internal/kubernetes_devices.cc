// The settings that claim devices for a pod.

#include <string>

#include "penstock/sdk/internal/kubernetes_draft.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock::kubernetes {
namespace {

constexpr char kClaimsField[] = "podResourceClaims";
constexpr char kTemplateField[] = "resourceClaimTemplateName";

internal::Draft DeviceDraft(internal::Site site) {
  internal::Draft draft(site);
  draft.passthrough = "KUBERNETES_RESOURCE_CLAIMS";
  return draft;
}

std::string TemplateName(internal::Draft& draft, const std::string& name) {
  return draft.Checked(internal::Form::kObjectName, "claim template name",
                       name);
}

// `value` is one claim or a list of them, as `type` says.
internal::Setting DeviceClaims(const internal::ExprPtr& value, const Type& type,
                               internal::Site site) {
  internal::Draft draft = DeviceDraft(site);
  const Json* constant = draft.Take(value, type, "resource claim");
  if (constant == nullptr) {
    return draft.Finish(kClaimsField,
                        List{Dict{{"resourceClaimJson", draft.Source()}}});
  }
  List entries;
  for (const Json& claim : constant->kind() == Json::Kind::kList
                               ? constant->list()
                               : List(1, *constant)) {
    const size_t earlier_mistakes = draft.mistakes.size();
    const Dict fields = draft.Fields(claim, "a resource claim",
                                     {{kTemplateField, Json::Kind::kString}});
    if (!fields.empty()) {
      TemplateName(draft, fields.at(kTemplateField).string());
    } else if (draft.mistakes.size() == earlier_mistakes) {
      draft.mistakes.emplace_back(
          "a resource claim needs a 'resourceClaimTemplateName'");
    }
    const Dict source = {{"runtimeValue", Dict{{"constant", fields}}}};
    entries.emplace_back(Dict{{"resourceClaimJson", source}});
  }
  return draft.Finish(kClaimsField, entries.empty() ? Json() : Json(entries));
}

}  // namespace

internal::Setting ToSetting(const ResourceClaim& setting, internal::Site site) {
  internal::Draft draft = DeviceDraft(site);
  const Dict entry = {
      {kTemplateField, TemplateName(draft, setting.template_name)}};
  return draft.Finish(kClaimsField, List{entry});
}

internal::Setting ToSetting(const ResourceClaimJson& setting,
                            internal::Site site) {
  return DeviceClaims(ExprOf(setting.claim), internal::TypeOf<Dict>(), site);
}

internal::Setting ToSetting(const ResourceClaimListJson& setting,
                            internal::Site site) {
  return DeviceClaims(ExprOf(setting.claims), internal::TypeOf<List>(), site);
}

}  // namespace penstock::kubernetes
