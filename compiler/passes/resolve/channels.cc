#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/resolve/resolver.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/plan/selector.h"

namespace penstock::internal {
namespace {

bool IsOpen(const Type& type) {
  return type.kind == Type::Kind::kOpen ||
         (type.kind == Type::Kind::kList && type.item == Type::Kind::kOpen);
}

std::string HowToGetOut(Node::Kind kind) {
  switch (kind) {
    case Node::Kind::kLoop:
      return "the loop starts here; what its body returns is collected";
    case Node::Kind::kChoice:
    case Node::Kind::kBranch:
      return "the branch starts here; what all branches up to an Else return "
             "is merged";
    default:
      return "the scope starts here; what its body returns comes out of it";
  }
}

// The values that `value` can have, if they are constants: those of a constant,
// of the item of a literal loop, or of a field of either.
std::vector<Json> KnownValues(const Graph& graph, const Expr& any) {
  const Expr& value = Uncast(any);
  if (value.kind == Expr::Kind::kConstant) return {value.constant};
  if (value.kind == Expr::Kind::kItem) {
    const Json& items = graph.nodes[value.node].sole_argument()->constant;
    if (items.kind() == Json::Kind::kList) return items.list();
  }
  std::vector<Json> fields;
  if (value.kind != Expr::Kind::kField) return fields;
  for (const Json& dict : KnownValues(graph, *value.parts[0])) {
    if (dict.kind() == Json::Kind::kDict && dict.dict().contains(value.text)) {
      fields.push_back(dict.dict().at(value.text));
    } else if (value.constant.kind() != Json::Kind::kNull) {
      fields.push_back(value.constant);
    }
  }
  return fields;
}

// A branch may guard a field that only some items have, so only a field that is
// wrong in all of them is an error.
bool CheckKnownField(const PipelinePlan& plan, const Expr& field, Site site) {
  const std::vector<Json> dicts = KnownValues(plan.graph, *field.parts[0]);
  const std::vector<Json> values = KnownValues(plan.graph, field);
  const bool is_literal_dict =
      Uncast(*field.parts[0]).kind == Expr::Kind::kDict;
  // A string may hold the JSON text of a dict.
  const auto is_text = [](const Json& item) {
    return item.kind() == Json::Kind::kString;
  };
  if (values.empty() && (is_literal_dict || !dicts.empty()) &&
      std::ranges::none_of(dicts, is_text)) {
    std::vector<std::string> names = Uncast(*field.parts[0]).keys;
    if (!dicts.empty() && dicts[0].kind() == Json::Kind::kDict) {
      for (const auto& [name, value] : dicts[0].dict()) names.push_back(name);
    }
    plan.Error(site, "there is no field " + Quoted(field.text))
        .AddNote(DidYouMean(field.text, names));
    return false;
  }
  const auto fits = [&](const Json& value) { return Holds(field.type, value); };
  if (!values.empty() && std::ranges::none_of(values, fits)) {
    plan.Error(site, absl::StrCat("field ", Quoted(field.text), " is ",
                                  DescribeConstant(values[0]), ", which is no ",
                                  field.type.ToString()));
    return false;
  }
  return true;
}

}  // namespace

Type Settle(const Type& type, const Type& want) {
  using TypeKind = Type::Kind;
  const bool wants_a_type = want.is_parameter() && want.kind != TypeKind::kJson;
  switch (type.kind) {
    case TypeKind::kOpen:
      if (want.is_artifact()) return TypeOf<Artifact>();
      return wants_a_type ? Type{.kind = want.kind} : TypeOf<std::string>();
    case TypeKind::kJson:
      return wants_a_type ? want : type;
    case TypeKind::kList:
      return ListType(Settle(ItemType(type), ItemType(want)));
    default:
      return type;
  }
}

Resolver::Resolver(PipelinePlan& plan)
    : plan_(plan),
      adapters_(plan.ShellImage()),
      input_channels_(plan.graph.inputs.size()) {
  // A component that was loaded from compiled IR may have inputs that are named
  // like the keys of channels. Those names are reserved, to avoid a clash.
  for (const PlanStep& step : plan.steps) {
    if (step.component == nullptr) continue;
    for (const Port& port : step.component->inputs) {
      if (port.key.starts_with(kChannelPrefix))
        plan_.channel_keys.Claim(port.key);
    }
  }
}

ChannelId Resolver::AddOwnChannel(ScopeId step, const std::string& port,
                                  const Type& type) {
  const ChannelId channel = plan_.AddOwnChannel(step, port, type);
  if (type.kind == Type::Kind::kJson) untyped_items_[channel] = true;
  return channel;
}

std::optional<ChannelId> Resolver::AddAdapter(Adapters::Pointer component,
                                              const Binding& input,
                                              ScopeId scope, Site site) {
  if (!input.channel) return std::nullopt;
  const StepId step = plan_.AddTask(std::move(component), scope, site);
  plan_.steps[step].inputs[kAdapterInput] = input;
  return plan_.AddOutputChannel(step, kAdapterOutput,
                                plan_.steps[step].OutputType(kSoleOutput));
}

Binding Resolver::Refer(const ExprPtr& value, const Type& want,
                        const Use& use) {
  return Adapt(Native(value, want, use), want, use);
}

Binding Resolver::Native(const ExprPtr& value, const Type& want,
                         const Use& use) {
  switch (value->kind) {
    case Expr::Kind::kInvalid:
      if (!value->text.empty()) plan_.Error(use.site, value->text);
      return {};
    case Expr::Kind::kAbsent:
      plan_
          .Error(use.site,
                 absl::StrCat(plan_.Describe(use.step), " needs ",
                              Quoted(value->text),
                              ", an optional input that was left out"))
          .AddNote("pass that input, or give it a default");
      return {};
    case Expr::Kind::kFinalStatus:
    case Expr::Kind::kOperator:
      plan_.Error(use.site,
                  "a final status or a comparison cannot be used here");
      return {};
    case Expr::Kind::kField:
    case Expr::Kind::kHasField:
      return Select(*value, use);
    case Expr::Kind::kCast:
      return Cast(*value, want, use);
    case Expr::Kind::kInput:
    case Expr::Kind::kItem:
    case Expr::Kind::kIndex:
    case Expr::Kind::kOutput:
      break;
    default:
      return {.channel = Compute(value, want, use)};
  }
  if (!CheckVisible(*value, use)) return {};
  if (value->kind == Expr::Kind::kInput)
    return {.channel = InputChannel(value->input)};
  const PlanStep& producer = plan_.steps[value->node];
  if (value->kind == Expr::Kind::kItem)
    return {.channel = producer.own_channels[0]};
  if (value->kind == Expr::Kind::kIndex) {
    // CarryArtifacts later says where this comes from.
    if (producer.own_channels.size() == 1)
      AddOwnChannel(ScopeId(value->node), "index", value->type);
    return {.channel = producer.own_channels[1]};
  }
  return {.channel = producer.is_group()
                         ? GroupOutput(ScopeId(value->node), value->output,
                                       Settle(value->type, want))
                         : TaskOutput(value->node, value->output, want)};
}

Binding Resolver::Select(const Expr& field, const Use& use) {
  const ExprPtr& dict = field.parts[0];
  CheckUtf8(plan_, "the name of a field", field.text, use.site);
  if (!Assignable(dict->type, TypeOf<Dict>()) &&
      dict->type.kind != Type::Kind::kString) {
    plan_.Error(use.site, absl::StrCat("field ", Quoted(field.text),
                                       " is read from ", dict->type.ToString(),
                                       ", but only a Dict has fields"));
    return {};
  }
  Binding binding = Require(dict, TypeOf<Dict>(), use);
  if (!binding.channel) return {};
  if (field.kind == Expr::Kind::kHasField) {
    SelectPresence(field.text, binding);
  } else if (field.constant.kind() != Json::Kind::kNull) {
    CheckConstant(plan_, field.constant, use.site);
    SelectField(field.text, field.constant, binding);
  } else if (CheckKnownField(plan_, field, use.site)) {
    SelectField(field.text, {}, binding);
  } else {
    return {};
  }
  return binding;
}

Binding Resolver::Cast(const Expr& cast, const Type& want, const Use& use) {
  const ExprPtr& inner = cast.parts[0];
  const Type& from = inner->type;
  const Type& to = cast.type;
  // A value that is only wanted as a file need not be parsed on the way.
  if (to.kind == Type::Kind::kOpen ||
      (IsOpen(from) && want.kind == Type::Kind::kArtifact &&
       Assignable(from, to))) {
    return Native(inner, want, use);
  }
  if (Assignable(from, to)) {
    Binding binding = Refer(inner, to, use);
    if (!binding.channel) return binding;
    const auto item = untyped_items_.find(*binding.channel);
    if (item != untyped_items_.end() && item->second &&
        binding.fields.empty()) {
      // A group declares an item of unknown type as a string, and a cluster
      // then turns it into text. So the item takes the type that its readers
      // cast it to, as long as they all agree.
      Type& type = plan_.channels[*binding.channel].type;
      item->second = type.kind == Type::Kind::kJson || type.kind == to.kind;
      type = item->second ? to : Type();
    }
    return binding;
  }
  const auto can_convert = [](const Type& type) {
    return type.is_parameter() || type.kind == Type::Kind::kArtifact;
  };
  if (!can_convert(from) || !can_convert(to)) {
    plan_.Error(use.site, absl::StrCat("As cannot turn ", from.ToString(),
                                       " into ", to.ToString()));
    return {};
  }
  if (from.is_artifact() != to.is_artifact()) return Refer(inner, to, use);
  return {.channel = Forward(Require(inner, Settle(from, {}), use), to, use)};
}

Binding Resolver::Adapt(const Binding& source, const Type& want,
                        const Use& use) {
  if (!source.channel) return source;
  const Channel& channel = plan_.channels[*source.channel];
  if (channel.type.is_artifact() == want.is_artifact()) return source;
  if (channel.type.kind == Type::Kind::kArtifactList ||
      want.kind == Type::Kind::kArtifactList) {
    plan_.Error(
        use.site,
        absl::StrCat(Quoted(plan_.ChannelName(*source.channel)), " is ",
                     channel.type.ToString(), ", but ",
                     plan_.Describe(use.step), " needs ", want.ToString()));
    return {};
  }
  if (!CheckPresent(source, use)) return {};

  // A field is read where it is used, since a branch may guard it.
  const ScopeId scope = source.fields.empty() ? plan_.Home(channel) : use.scope;
  const Type type = want.is_artifact() ? want : Settle(TypeOf<Open>(), want);
  const auto [entry, is_new] = adapted_.try_emplace(
      {*source.channel, SelectorOf(source), type.ToString(), scope});
  if (is_new) {
    entry->second = AddAdapter(type.is_artifact() ? adapters_.FromValue(type)
                                                  : adapters_.ToValue(type),
                               source, scope, use.site);
  }
  return {.channel = entry->second};
}

bool Resolver::CheckVisible(const Expr& value, const Use& use) {
  if (value.graph != plan_.graph.identity) {
    plan_.Error(use.site,
                plan_.Describe(use.step) + " uses a value of another pipeline");
    return false;
  }
  if (value.kind == Expr::Kind::kInput) return true;
  const bool is_item =
      value.kind == Expr::Kind::kItem || value.kind == Expr::Kind::kIndex;
  // The value can be read only inside this scope.
  ScopeId hiding = is_item ? ScopeId(value.node)
                           : plan_.steps[plan_.Outer(value.node)].scope();
  if (plan_.Contains(hiding, use.scope)) return true;

  // The message names the outermost scope that hides the value, unless that is
  // one which the user did not write: the group around branches, or a wrapper.
  const auto is_to_blame = [&](ScopeId scope) {
    const PlanStep& group = plan_.steps[scope];
    return !plan_.Contains(scope, use.scope) &&
           group.kind != Node::Kind::kChoice && group.node != nullptr;
  };
  while (is_to_blame(plan_.steps[hiding].scope())) {
    hiding = plan_.steps[hiding].scope();
  }
  const PlanStep& producer = plan_.steps[value.node];
  const std::string what =
      is_item ? "the item"
      : producer.kind == Node::Kind::kTask
          ? "output " + Quoted(PortAt(*producer.component, value.output).name)
          : "the result";
  Diagnostic& error = plan_.Error(
      use.site, absl::StrCat(plan_.Describe(use.step), " uses ", what, " of ",
                             plan_.Describe(value.node), " from outside ",
                             plan_.Describe(hiding)));
  if (hiding != value.node) {
    error.AddNote(plan_.Locate(producer.site),
                  Quoted(producer.name) + " is added here");
  }
  error.AddNote(plan_.Locate(plan_.steps[hiding].site),
                HowToGetOut(plan_.steps[hiding].kind));
  return false;
}

ChannelId Resolver::InputChannel(InputId input) {
  std::optional<ChannelId>& made = input_channels_[input];
  if (made) return *made;
  const auto& [port, site] = plan_.graph.inputs[input];
  const bool is_imported =
      port->type.is_artifact() && !plan_.graph.is_component;
  ChannelId channel = plan_.AddChannel(
      {.kind = Channel::Kind::kPipelineInput,
       .port = port->key,
       .key = port->key,
       .type = is_imported ? TypeOf<std::string>() : port->type,
       .may_be_absent = port->optional && !port->default_value});
  if (is_imported) {
    const StepId importer = plan_.steps.Add(
        {.kind = Node::Kind::kImporter,
         .site = site,
         .name = plan_.step_names.Claim(TaskNameFor("import-" + port->name)),
         .parent = kRootScope,
         .inputs = {{"uri", {.channel = channel}}},
         .settled_outputs = {{kSoleOutput, port->type}},
         .source_input = "uri",
         .reimport = true});
    plan_.steps[kRootScope].children.push_back(importer);
    channel = plan_.AddOutputChannel(importer, "artifact", port->type);
  }
  made = channel;
  return channel;
}

ChannelId Resolver::TaskOutput(StepId id, OutputId port, const Type& want) {
  const PlanStep& step = plan_.steps[id];
  const bool is_importer = step.kind == Node::Kind::kImporter;
  const bool is_open = !is_importer && PortAt(*step.component, port).delivery ==
                                           Port::Delivery::kEither;
  const Type type =
      is_open ? Settle(TypeOf<Open>(), want) : step.OutputType(port);
  std::pmr::vector<ChannelId>& made = output_channels_[{id, port}];
  for (const ChannelId channel : made) {
    if (plan_.channels[channel].type == type) return channel;
  }
  return made.emplace_back(Wrapped(
      id, plan_.AddOutputChannel(
              id, is_importer ? "artifact" : PortAt(*step.component, port).key,
              type)));
}

void Resolver::SettleOpenOutputs() {
  for (const auto& [output, channels] : output_channels_) {
    const auto [id, port] = output;
    PlanStep& step = plan_.steps[id];
    if (step.kind != Node::Kind::kTask ||
        PortAt(*step.component, port).delivery != Port::Delivery::kEither) {
      continue;
    }
    const auto is_file = [&](ChannelId channel) {
      return plan_.channels[channel].type.is_artifact();
    };
    if (channels.size() == 1) {
      if (!is_file(channels[0])) {
        step.settled_outputs[port] = plan_.channels[channels[0]].type;
      }
      continue;
    }
    const auto made = std::ranges::find_if(channels, is_file);
    const ChannelId file =
        made != channels.end()
            ? *made
            : plan_.AddOutputChannel(id, PortAt(*step.component, port).key,
                                     TypeOf<Artifact>());
    for (const ChannelId wanted : channels) {
      if (wanted == file) continue;
      Channel& channel = plan_.channels[wanted];
      channel.step = plan_.AddTask(adapters_.ToValue(channel.type),
                                   step.scope(), step.site);
      channel.port = kAdapterOutput;
      plan_.steps[channel.step].inputs[kAdapterInput] = {.channel = file};
    }
  }
}

}  // namespace penstock::internal
