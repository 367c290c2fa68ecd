// The settings for where a pod runs. Typed ones are first put in the form of a
// pod's spec, so that they and constant JSON get the same checks.

#include <algorithm>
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
using internal::TypeOf;
using internal::WithoutEmpty;
using Kind = Json::Kind;

// In the order of their enums.
constexpr const char* kMatches[] = {"In",           "NotIn", "Exists",
                                    "DoesNotExist", "Gt",    "Lt"};
constexpr const char* kEffects[] = {"", "NoSchedule", "PreferNoSchedule",
                                    "NoExecute"};

std::string TextAt(const Dict& fields, const std::string& key) {
  const auto found = fields.find(key);
  return found == fields.end() ? "" : found->second.string();
}

List ListAt(const Dict& fields, const std::string& key) {
  const auto found = fields.find(key);
  return found == fields.end() ? List() : found->second.list();
}

void CheckValue(Draft& draft, Form form, const std::string& what,
                const Json& value) {
  if (value.kind() == Kind::kString) {
    draft.Checked(form, what, value.string());
  } else {
    draft.mistakes.push_back("a " + what + " must be a string");
  }
}

// A cluster takes a selector's JSON in the place of its labels.
Draft SelectorDraft(Site site, std::string form) {
  Draft draft(site);
  draft.passthrough = "KUBERNETES_NODE_SELECTOR";
  draft.claims.push_back(
      {Draft::Claim::Kind::kPart, "node selector", std::move(form)});
  return draft;
}

void CheckLabels(Draft& draft, const Dict& labels) {
  for (const auto& [key, value] : labels) {
    draft.Checked(Form::kLabelKey, "label key", key);
    CheckValue(draft, Form::kLabelValue, "label value", value);
  }
}

void CheckRequirement(Draft& draft, const Json& requirement, bool is_on_field) {
  const Dict fields = draft.Fields(requirement, "a requirement",
                                   {{"key", Kind::kString},
                                    {"operator", Kind::kString},
                                    {"values", Kind::kList}});
  const std::string key = TextAt(fields, "key");
  const std::string match = TextAt(fields, "operator");
  const List values = ListAt(fields, "values");
  const bool lists = match == "In" || match == "NotIn";
  const bool compares = match == "Gt" || match == "Lt";
  if (is_on_field) {
    draft.Require(key == "metadata.name" && lists && values.size() == 1,
                  "a requirement on a field needs the key 'metadata.name', In "
                  "or NotIn, and one value");
    for (const Json& value : values) {
      CheckValue(draft, Form::kObjectName, "node name", value);
    }
    return;
  }
  draft.Checked(Form::kLabelKey, "label key", key);
  for (const Json& value : values) {
    CheckValue(draft, compares ? Form::kInteger : Form::kLabelValue,
               "label value", value);
  }
  if (lists) {
    draft.Require(!values.empty(), match + " needs values");
  } else if (compares) {
    draft.Require(values.size() == 1, match + " needs one value");
  } else if (match == "Exists" || match == "DoesNotExist") {
    draft.Require(values.empty(), match + " takes no values");
  } else {
    draft.mistakes.push_back(
        "the operator " + Json(match).ToString() +
        " is none of In, NotIn, Exists, DoesNotExist, Gt and Lt");
  }
}

void CheckTerm(Draft& draft, const Json& term) {
  const size_t mistakes = draft.mistakes.size();
  const Dict fields = draft.Fields(
      term, "a node selector term",
      {{"matchExpressions", Kind::kList}, {"matchFields", Kind::kList}});
  draft.Require(
      !WithoutEmpty(fields).empty() || draft.mistakes.size() > mistakes,
      "a node affinity needs a requirement");
  for (const auto& [key, requirements] : fields) {
    for (const Json& requirement : requirements.list()) {
      CheckRequirement(draft, requirement, key == "matchFields");
    }
  }
}

void CheckWeight(Draft& draft, const Json& weight) {
  draft.Require(
      weight.is_number() && weight.number() >= 1 && weight.number() <= 100,
      "a preference needs a weight from 1 to 100");
}

void CheckAffinity(Draft& draft, const Json& affinity) {
  constexpr char kRequired[] = "requiredDuringSchedulingIgnoredDuringExecution";
  constexpr char kPreferred[] =
      "preferredDuringSchedulingIgnoredDuringExecution";
  const Dict fields =
      draft.Fields(affinity, "a node affinity",
                   {{kRequired, Kind::kDict}, {kPreferred, Kind::kList}});
  if (fields.contains(kRequired)) {
    const Dict selector = draft.Fields(fields.at(kRequired), "a node selector",
                                       {{"nodeSelectorTerms", Kind::kList}});
    for (const Json& term : ListAt(selector, "nodeSelectorTerms")) {
      CheckTerm(draft, term);
    }
  }
  for (const Json& item : ListAt(fields, kPreferred)) {
    Dict preference =
        draft.Fields(item, "a preferred term",
                     {{"weight", Kind::kInteger}, {"preference", Kind::kDict}});
    CheckWeight(draft, preference["weight"]);
    CheckTerm(draft,
              preference.try_emplace("preference", Dict()).first->second);
  }
}

List Requirements(const std::vector<Requirement>& requirements) {
  List list;
  for (const auto& [key, match, values] : requirements) {
    list.emplace_back(
        WithoutEmpty({{"key", key},
                      {"operator", kMatches[static_cast<int>(match)]},
                      {"values", values}}));
  }
  return list;
}

// Checks a pod's toleration, and returns the IR's.
Dict TolerationEntry(Draft& draft, const Json& toleration) {
  Dict entry =
      WithoutEmpty(draft.Fields(toleration, "a toleration",
                                {{"key", Kind::kString},
                                 {"operator", Kind::kString},
                                 {"value", Kind::kString},
                                 {"effect", Kind::kString},
                                 {"tolerationSeconds", Kind::kInteger}}));
  const std::string match = TextAt(entry, "operator");
  const std::string effect = TextAt(entry, "effect");
  if (entry.contains("key")) {
    draft.Checked(Form::kLabelKey, "taint key", TextAt(entry, "key"));
  }
  draft.Checked(Form::kLabelValue, "taint value", TextAt(entry, "value"));
  if (match == "Exists") {
    draft.Require(!entry.contains("value"), "Exists takes no value");
  } else if (match.empty() || match == "Equal") {
    draft.Require(entry.contains("key"), "a toleration of a value needs a key");
  } else {
    draft.mistakes.push_back("the operator " + Json(match).ToString() +
                             " is neither Equal nor Exists");
  }
  draft.Require(std::ranges::count(kEffects, effect) > 0,
                "the effect " + Json(effect).ToString() +
                    " is none of NoSchedule, PreferNoSchedule and NoExecute");
  if (auto seconds = entry.find("tolerationSeconds"); seconds != entry.end()) {
    draft.Require(effect == "NoExecute",
                  "only a toleration of NoExecute has a duration");
    seconds->second = std::to_string(seconds->second.integer());
  }
  return entry;
}

// `value` is one toleration or a list of them, as `type` says.
Setting Tolerations(const internal::ExprPtr& value, const Type& type,
                    Site site) {
  Draft draft(site);
  draft.passthrough = "KUBERNETES_TOLERATIONS";
  const Json* constant = draft.Take(value, type, "toleration");
  if (constant == nullptr) {
    return draft.Finish("tolerations",
                        List{Dict{{"tolerationJson", draft.Source()}}});
  }
  List entries;
  for (const Json& toleration : constant->kind() == Kind::kList
                                    ? constant->list()
                                    : List(1, *constant)) {
    // An empty toleration is left out, as a cluster does with one that a run
    // gives.
    if (toleration == Json(Dict())) continue;
    entries.emplace_back(TolerationEntry(draft, toleration));
  }
  return draft.Finish("tolerations", entries.empty() ? Json() : Json(entries));
}

}  // namespace

Setting ToSetting(const NodeSelector& setting, Site site) {
  Draft draft = SelectorDraft(site, "labels");
  const Dict labels = {{setting.key, setting.value}};
  CheckLabels(draft, labels);
  return draft.Finish("nodeSelector", Dict{{"labels", labels}});
}

Setting ToSetting(const NodeSelectorJson& setting, Site site) {
  Draft draft = SelectorDraft(site, "JSON");
  if (const Json* labels =
          draft.Take(ExprOf(setting.labels), TypeOf<Dict>(), "node selector")) {
    CheckLabels(draft, labels->dict());
  }
  return draft.Finish("nodeSelector",
                      Dict{{"nodeSelectorJson", draft.Source()}},
                      "nodeSelectorJson");
}

Setting ToSetting(const NodeAffinity& setting, Site site) {
  Draft draft(site);
  draft.passthrough = "KUBERNETES_AFFINITY";
  Dict term = WithoutEmpty(
      {{"matchExpressions", Requirements(setting.match_expressions)},
       {"matchFields", Requirements(setting.match_fields)}});
  CheckTerm(draft, term);
  if (setting.weight) CheckWeight(draft, term["weight"] = *setting.weight);
  return draft.Finish("nodeAffinity", List{term});
}

Setting ToSetting(const NodeAffinityJson& setting, Site site) {
  Draft draft(site);
  draft.passthrough = "KUBERNETES_AFFINITY";
  if (const Json* affinity = draft.Take(ExprOf(setting.affinity),
                                        TypeOf<Dict>(), "node affinity")) {
    CheckAffinity(draft, *affinity);
  }
  return draft.Finish("nodeAffinity",
                      List{Dict{{"nodeAffinityJson", draft.Source()}}},
                      "nodeAffinityJson");
}

Setting ToSetting(const Toleration& setting, Site site) {
  Dict toleration = {{"key", setting.key},
                     {"operator", setting.value ? "Equal" : "Exists"},
                     {"value", setting.value.value_or("")},
                     {"effect", kEffects[static_cast<int>(setting.effect)]}};
  if (setting.duration) {
    toleration["tolerationSeconds"] = setting.duration->count();
  }
  return Tolerations(internal::MakeConstant(toleration), TypeOf<Dict>(), site);
}

Setting ToSetting(const TolerationJson& setting, Site site) {
  return Tolerations(ExprOf(setting.toleration), TypeOf<Dict>(), site);
}

Setting ToSetting(const TolerationListJson& setting, Site site) {
  return Tolerations(ExprOf(setting.tolerations), TypeOf<List>(), site);
}

}  // namespace penstock::kubernetes
