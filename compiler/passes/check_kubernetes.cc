#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/plan/kubernetes_forms.h"

namespace penstock::internal {
namespace {

using Claim = KubernetesSetting::Claim;

// Collects the names that the settings of one pod take, such as variables and
// mount paths, and reports a name that is taken twice.
class Claims {
 public:
  Claims(const PipelinePlan& plan, StepId step) : plan_(plan), step_(step) {}

  void Add(const Claim& claim, Site site) {
    const auto [entry, is_new] =
        taken_.try_emplace({claim.kind, claim.name}, claim.owner, site);
    const auto& [owner, first] = entry->second;
    if (is_new || claim.name.empty() ||
        (!owner.empty() && owner == claim.owner)) {
      return;
    }
    // The nouns are in the order of Claim::Kind.
    constexpr const char* kNouns[] = {"a container ", "a mount at ", "",
                                      "a variable ", "a volume "};
    plan_
        .Error(site,
               absl::StrCat(plan_.Describe(step_), " already has ",
                            kNouns[static_cast<int>(claim.kind)],
                            claim.kind == Claim::Kind::kPart
                                ? absl::StrCat("a ", claim.name, ", as ", owner)
                                : Quoted(claim.name)))
        .AddNote(plan_.Locate(first), "the first is here");
  }

  // Warns if the pod has no volume `name`. That is no error, since a cluster's
  // own rules can add volumes to a pod.
  void ExpectVolume(const std::string& name, Site site) const {
    std::vector<std::string> volumes;
    for (const auto& [key, holder] : taken_) {
      if (key.first != Claim::Kind::kVolume) continue;
      if (key.second == name || key.second.empty()) return;
      volumes.push_back(key.second);
    }
    plan_
        .Warning(site, absl::StrCat(plan_.Describe(step_), " has no volume ",
                                    Quoted(name)))
        .AddNote(DidYouMean(name, volumes));
  }

 private:
  const PipelinePlan& plan_;
  StepId step_;
  std::map<std::pair<Claim::Kind, std::string>, std::pair<std::string, Site>>
      taken_;
};

void CheckPod(const PipelinePlan& plan, StepId id) {
  Claims claims(plan, id);
  for (const Setting* setting : plan.steps[id].settings) {
    const Site site = setting->site;
    if (setting->kind == Setting::Kind::kEnv) {
      claims.Add({Claim::Kind::kVariable, setting->name}, site);
    }
    if (setting->kubernetes == nullptr) continue;
    const KubernetesSetting& recorded = *setting->kubernetes;
    CheckConstant(plan, recorded.config, site);
    for (const std::string& mistake : recorded.mistakes) {
      plan.Error(site, mistake);
    }
    for (const auto& [form, what, text] : recorded.terms) {
      CheckForm(plan, form, what, text, site);
    }
    for (const Claim& claim : recorded.claims) claims.Add(claim, site);
  }
  for (const Setting* setting : plan.steps[id].settings) {
    if (setting->kubernetes == nullptr) continue;
    for (const std::string& volume : setting->kubernetes->needed_volumes) {
      claims.ExpectVolume(volume, setting->site);
    }
  }
}

void CheckClaimInput(const PipelinePlan& plan, const std::string& key,
                     const Json& value, Site site) {
  const auto check = [&](Form form, const char* what, const Json& text) {
    CheckForm(plan, form, what, ConstantText(text), site);
  };
  if (key == "size") {
    check(Form::kSize, "size", value);
  } else if (key == "access_modes" && value.kind() == Json::Kind::kList) {
    if (value.list().empty()) plan.Error(site, "'access_modes' is empty");
    for (const Json& mode : value.list()) {
      check(Form::kAccessMode, "access mode", mode);
    }
  } else if (key == "annotations" && value.kind() == Json::Kind::kDict) {
    for (const auto& [name, text] : value.dict()) {
      check(Form::kLabelKey, "annotation key", name);
      if (text.kind() == Json::Kind::kString) continue;
      plan.Error(site, "annotation " + Quoted(name) + " must be a string");
    }
  } else if (key == "data_source" && value.kind() == Json::Kind::kDict) {
    const Dict& source = value.dict();
    if (!source.contains("kind") || !source.contains("name") ||
        source.size() != 2 + source.count("apiGroup")) {
      plan.Error(site,
                 "a data source has 'kind', 'name' and perhaps 'apiGroup'");
    }
  } else if (value == Json("")) {
    return;  // A cluster takes it as left out, or as no storage class.
  } else if (key == "pvc_name") {
    check(Form::kObjectName, "claim name", value);
  } else if (key == "pvc_name_suffix") {
    check(Form::kNameSuffix, "name suffix", value);
  } else if (key == "storage_class_name") {
    check(Form::kObjectName, "storage class", value);
  } else if (key == "volume_name") {
    check(Form::kObjectName, "volume name", value);
  }
}

void CheckClaimStep(const PipelinePlan& plan, const PlanStep& step) {
  int names = 0;
  for (const InputId input : InputIds(*step.component)) {
    const ExprPtr& value = step.node->arguments[input];
    if (value == nullptr || value->kind != Expr::Kind::kConstant) continue;
    const Port& port = PortAt(*step.component, input);
    // CheckArguments has reported a constant of the wrong type.
    if (!Holds(port.type, value->constant)) continue;
    CheckClaimInput(plan, port.key, value->constant, step.site);
    if (!port.key.starts_with("pvc_name")) continue;
    if (value->constant != Json("")) {
      ++names;
    } else if (!port.optional) {
      plan.Error(step.site, "the claim's name is empty");
    }
  }
  if (names > 1) {
    plan.Error(step.site, "a claim takes a name or a suffix, not both");
  }
}

void CheckWorkspace(const PipelinePlan& plan, const Workspace& workspace,
                    Site site) {
  CheckForm(plan, Form::kSize, "workspace size", workspace.size, site);
  for (const std::string& mode : workspace.access_modes) {
    CheckForm(plan, Form::kAccessMode, "access mode", mode, site);
  }
  CheckClaimInput(plan, "storage_class_name",
                  workspace.storage_class.value_or(""), site);
}

}  // namespace

void CheckKubernetes(PipelinePlan& plan) {
  for (const StepId id : plan.graph.nodes.ids()) {
    const PlanStep& step = plan.steps[id];
    if (step.is_claim_step()) {
      CheckClaimStep(plan, step);
    } else if (step.is_container()) {
      CheckPod(plan, id);
    }
  }
  if (const auto& workspace = plan.graph.config.workspace) {
    CheckWorkspace(plan, *workspace,
                   plan.graph.config_site.value_or(plan.graph.site));
  }
}

}  // namespace penstock::internal
