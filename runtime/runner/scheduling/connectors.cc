#include "penstock/runtime/runner/scheduling/connectors.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

constexpr char kConnectorInput[] = "input";
constexpr char kConnectorOutput[] = "output";

bool LacksInput(const Component& connector, const Bindings& inputs) {
  const auto lacks = [](const auto& declared, const PayloadMap& given) {
    return std::ranges::any_of(declared, [&](const auto& input) {
      return !input.second.optional && !given.contains(input.first);
    });
  };
  return lacks(connector.input_parameters, inputs.parameters) ||
         lacks(connector.input_artifacts, inputs.artifacts);
}

// Returns null for an input that is absent.
const Json& ParameterOf(const Bindings& inputs, const std::string& name) {
  static const Json kAbsent;
  const auto found = inputs.parameters.find(name);
  return found == inputs.parameters.end() ? kAbsent : found->second->parameter;
}

absl::StatusOr<Json> JoinTexts(const Bindings& inputs, Type type) {
  std::string text;
  for (int i = 0;; ++i) {
    const std::string name = absl::StrCat(kConnectorInput, "-", i);
    if (!inputs.parameters.contains(name)) break;
    const Json& part = ParameterOf(inputs, name);
    if (i % 2 == 0 || type == Type::kString) {
      text += ir::ParameterText(part);
    } else {
      const std::string quoted = Json(ir::ParameterText(part)).dump();
      text.append(quoted, 1, quoted.size() - 2);
    }
  }
  return ParseParameter(text, type);
}

// Puts each item in a dict, with its index or the count of equal ones before
// it.
absl::StatusOr<Json> NumberItems(Json items, bool by_index) {
  if (items.is_string()) {
    PENSTOCK_ASSIGN_OR_RETURN(
        items, ParseParameter(items.get<std::string>(), Type::kList));
  }
  PENSTOCK_ASSIGN_OR_RETURN(items, Conform(std::move(items), Type::kList));
  std::map<std::string, int> counts;
  for (Json& item : items) {
    const int number = counts[by_index ? "" : item.dump()]++;
    item = Json::object(
        {{"item", std::move(item)}, {by_index ? "index" : "repeat", number}});
  }
  return items;
}

absl::StatusOr<Json> CountUp(const Json& count) {
  if (!count.is_number() || count < 0 || count > ir::kMaxCount) {
    return Invalid("a loop's count must be from 0 to ", ir::kMaxCount, ", not ",
                   ir::ParameterText(count));
  }
  Json items = Json::array();
  for (int i = 0; i < count; ++i) items.push_back(i);
  return items;
}

// The artifacts stay with their description, where no task can forge them.
PayloadPtr DescribeArtifacts(const PayloadPtr& list) {
  if (!list || !list->known) return Unknown();
  Payload description{.parameter = Json::array(), .artifacts = list->artifacts};
  for (const Artifact& artifact : list->artifacts) {
    description.parameter.push_back(Json::object(
        {{"index", description.parameter.size()}, {"uri", artifact.uri}}));
  }
  return Share(std::move(description));
}

// Descriptions of artifacts bring those along: one for a dict, and as many as
// it has items for a list.
absl::StatusOr<Payload> KeepItems(const Payload& list, const Json& kept) {
  if (!list.parameter.is_array() || !kept.is_array() ||
      list.parameter.size() != kept.size()) {
    return Invalid("it needs two lists of the same length");
  }
  Payload result{.parameter = Json::array()};
  size_t next = 0;
  for (size_t i = 0; i < kept.size(); ++i) {
    const Json& item = list.parameter[i];
    const size_t end = std::min(next + (item.is_array() ? item.size() : 1),
                                list.artifacts.size());
    if (kept[i] == true) {
      result.parameter.push_back(item);
      for (; next < end; ++next)
        result.artifacts.push_back(list.artifacts[next]);
    }
    next = end;
  }
  return result;
}

Payload FlattenLists(const Payload& lists) {
  Payload result{.parameter = Json::array(), .artifacts = lists.artifacts};
  for (const Json& list : lists.parameter) {
    for (const Json& item : list) result.parameter.push_back(item);
  }
  return result;
}

absl::StatusOr<Json> CountKept(const Bindings& inputs) {
  const Json& kept = ParameterOf(inputs, kConnectorInput);
  const auto left = std::count(kept.begin(), kept.end(), Json(true));
  const Json& least = ParameterOf(inputs, "least");
  if (Json(left) >= least) return left;
  return Invalid(ir::ParameterText(ParameterOf(inputs, "loop")), " has ", left,
                 " of ", kept.size(), " iterations left, but needs at least ",
                 ir::ParameterText(least));
}

// This is for the connectors that make one parameter of others.
absl::StatusOr<Json> Compute(const Component& connector, const Bindings& inputs,
                             const RunContext& run) {
  const Json& input = ParameterOf(inputs, kConnectorInput);
  switch (connector.connector.value()) {
    case ir::Connector::kJoin:
      return JoinTexts(inputs,
                       connector.output_parameters.at(kConnectorOutput).type);
    case ir::Connector::kCountUp:
      return CountUp(input);
    case ir::Connector::kIndexItems:
    case ir::Connector::kNumberItems: {
      absl::StatusOr<Json> items =
          NumberItems(input, connector.connector == ir::Connector::kIndexItems);
      if (items.ok()) return items;
      return Invalid("the loop's items ", items.status().message());
    }
    case ir::Connector::kAll:
      return std::ranges::all_of(inputs.parameters, [](const auto& flag) {
        return flag.second->parameter == true;
      });
    case ir::Connector::kAtLeast:
      return CountKept(inputs);
    case ir::Connector::kResolveUri:
      return ResolveUri(ir::ParameterText(input), run.working_directory);
    case ir::Connector::kSettleStatus: {
      // The state is right already.
      PENSTOCK_ASSIGN_OR_RETURN(Json status, Conform(input, Type::kStruct));
      status["pipelineTaskName"] = ParameterOf(inputs, "task");
      return status;
    }
    default:
      // No task reads the bucket.
      return "";
  }
}

}  // namespace

absl::StatusOr<std::optional<Bindings>> ConnectorOutputs(
    const Component& connector, const Bindings& inputs, const RunContext& run) {
  if (LacksInput(connector, inputs)) return std::nullopt;
  Bindings outputs;
  // What a hidden importer gives goes only to connectors, which do without it.
  for (const auto& [name, output] : connector.output_artifacts) {
    outputs.artifacts[name] = Share({});
  }
  if (!connector.connector) return outputs;

  const ir::Connector kind = *connector.connector;
  if (kind == ir::Connector::kStandIn) return Placeholders(connector);
  if (kind == ir::Connector::kPassArtifact || kind == ir::Connector::kRestore) {
    const PayloadPtr source = kind == ir::Connector::kRestore
                                  ? Find(inputs.parameters, "description")
                                  : Find(inputs.artifacts, kConnectorInput);
    if (!source) return std::nullopt;
    outputs.artifacts[kConnectorOutput] =
        source->known ? Share({.artifacts = source->artifacts}) : source;
    return outputs;
  }
  if (!connector.output_parameters.contains(kConnectorOutput)) return outputs;

  PayloadPtr result = Find(inputs.parameters, kConnectorInput);
  if (kind == ir::Connector::kDescribe) {
    result = DescribeArtifacts(Find(inputs.artifacts, kConnectorInput));
  } else if (kind == ir::Connector::kPassValue) {
    if (result && result->known && result->collected) {
      result = Share({.parameter = result->parameter});
    }
  } else if (!std::ranges::all_of(inputs.parameters, [](const auto& input) {
               return input.second->known;
             })) {
    // The numbered list is as long as the given one, which a forecast may know.
    if (kind != ir::Connector::kNumberItems &&
        kind != ir::Connector::kIndexItems)
      result = Unknown();
  } else if (result && kind == ir::Connector::kKeep) {
    PENSTOCK_ASSIGN_OR_RETURN(Payload kept,
                              KeepItems(*result, ParameterOf(inputs, "kept")));
    result = Share(std::move(kept));
  } else if (result && kind == ir::Connector::kFlatten) {
    result = Share(FlattenLists(*result));
  } else {
    PENSTOCK_ASSIGN_OR_RETURN(Json value, Compute(connector, inputs, run));
    result = Share({.parameter = std::move(value)});
  }
  if (result) outputs.parameters[kConnectorOutput] = std::move(result);
  return outputs;
}

Bindings Placeholders(const Component& leaf) {
  Bindings outputs;
  for (const auto& [name, output] : leaf.output_parameters) {
    const Type type = output.type;
    outputs.parameters[name] = Share(
        {.parameter = type == Type::kInteger || type == Type::kDouble ? Json(0)
                      : type == Type::kBoolean ? Json(false)
                      : type == Type::kList    ? Json::array()
                      : type == Type::kStruct  ? Json::object()
                                               : Json("")});
  }
  for (const auto& [name, output] : leaf.output_artifacts) {
    outputs.artifacts[name] =
        Share({.artifacts = std::vector<Artifact>(output.is_list ? 0 : 1)});
  }
  return outputs;
}

void AddUriOutputs(const Component& leaf, Bindings& outputs) {
  for (const std::string& name : leaf.uri_outputs) {
    const PayloadPtr value = Find(outputs.artifacts, name);
    if (!value) continue;
    outputs.parameters[absl::StrCat(ir::kUriOutputPrefix, name)] =
        value->known && !value->artifacts.empty()
            ? Share({.parameter = value->artifacts[0].uri})
            : Unknown();
  }
}

}  // namespace penstock::runner::internal
