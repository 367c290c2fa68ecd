#include "penstock/compiler/spec/internal/ports.h"

#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/spec/checkpoint_port.h"
#include "penstock/compiler/spec/internal/types.h"
#include "penstock/compiler/spec/names.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::internal {
namespace {

using Delivery = Port::Delivery;

// A file of IR nests only so deep, and a default lies inside 6 of its levels.
constexpr int kMaxDefaultDepth = ir::kMaxYamlDepth - 7;

bool IsListOrDict(const Type& type) {
  return type.kind == Type::Kind::kList || type.kind == Type::Kind::kDict;
}

bool IsListOrDict(const YamlNode& node) {
  return ParseConstant(node, {.kind = Type::Kind::kList}) ||
         ParseConstant(node, {.kind = Type::Kind::kDict});
}

class PortReader {
 public:
  PortReader(const SpecReader& reader, Dialect dialect,
             const TypeTable& declared,
             const std::map<std::string, std::string>& overrides)
      : reader_(reader),
        dialect_(dialect),
        declared_(declared),
        overrides_(overrides) {}

  // `side` is "input" or "output".
  std::vector<Port> Read(const YamlNode& spec, const std::string& side) {
    std::vector<std::string> keys = {"type", "description", "annotations"};
    if (side == "input") keys.insert(keys.end(), {"default", "optional"});
    std::vector<Port> ports;
    for (const YamlNode& node :
         reader_.Items(Given(spec, side + "s"), Quoted(side + "s"))) {
      if (!reader_.CheckKeys(node, "an " + side, {"name"}, keys)) continue;
      const YamlNode& name = *node.Find("name");
      if (!reader_.Text(&name, "'name'")) continue;
      if (name.text.empty()) {
        reader_.Error(name, "an " + side + " has an empty name");
        continue;
      }
      ports.push_back(ReadPort(node, name, side));
    }
    return ports;
  }

  void ReportUnusedOverrides() const {
    for (const auto& [name, type] : overrides_) {
      if (used_overrides_.contains(name)) continue;
      reader_.diagnostics()
          .Error({reader_.file()},
                 absl::StrCat("a type is given for ", Quoted(name),
                              ", which names no port"))
          .AddNote(DidYouMean(name, port_names_));
    }
  }

 private:
  Port ReadPort(const YamlNode& node, const YamlNode& name,
                const std::string& side) {
    Port port = {.name = name.text,
                 .key = SanitizedName(name.text),
                 .line = name.line,
                 .column = name.column};
    port_names_.push_back(port.name);
    port.description =
        reader_.Text(Given(node, "description"), "'description'").value_or("");
    reader_.Entries(Given(node, "annotations"), "'annotations'");

    const std::string what = absl::StrCat(side, " ", Quoted(port.name));
    const std::optional<YamlNode> forced = Override(port, side);
    const YamlNode* type = forced ? &*forced : Given(node, "type");
    if (const auto declared = DeclaredTypeOf(type, what)) {
      port.type = *declared;
    } else if (dialect_ == Dialect::kBody && type != nullptr &&
               type->text == kCheckpointType) {
      if (side != "input" || Given(node, "default") ||
          Given(node, "optional")) {
        reader_.Error(*type, what +
                                 " is a Checkpoint, which must be an input "
                                 "without 'default' or 'optional'");
      }
      MakeCheckpoint(port);
      return port;
    } else {
      port.type =
          dialect_ == Dialect::kBody ? BodyType(type, what) : V1Type(type);
    }
    if (forced && port.type.kind == Type::Kind::kOpen &&
        dialect_ == Dialect::kV1) {
      reader_
          .Warning(port, absl::StrCat("Kubeflow does not know the type ",
                                      Quoted(forced->text), " given for ", what,
                                      ", so the port stays open"))
          .AddNote(DidYouMean(forced->text, TypeNamesLike(forced->text)));
    }

    if (side == "input") {
      port.optional = reader_.Truth(Given(node, "optional"), "'optional'")
                          .value_or(false) ||
                      port.type.kind == Type::Kind::kFinalStatus;
      if (const YamlNode* value = Given(node, "default")) {
        ReadDefault(*value, what, port);
      }
    } else if (port.type.kind == Type::Kind::kFinalStatus ||
               port.type.kind == Type::Kind::kArtifactList) {
      reader_.Error(
          *type, absl::StrCat(what, " has type ", Quoted(port.type.ToString()),
                              ", which only an input can have"));
    }
    return port;
  }

  // Returns the type that LoadOptions::types gives the port, as a node at the
  // place of the port. If several names match, the most exact one wins.
  std::optional<YamlNode> Override(const Port& port, const std::string& side) {
    std::optional<YamlNode> type;
    for (const std::string& name : {port.key, port.name, side + "s." + port.key,
                                    side + "s." + port.name}) {
      const auto found = overrides_.find(name);
      if (found == overrides_.end()) continue;
      used_overrides_.insert(name);
      type = YamlNode{.kind = YamlNode::Kind::kScalar,
                      .text = found->second,
                      .line = port.line,
                      .column = port.column};
    }
    return type;
  }

  // Returns the struct or enum that `node` names, or the list of them. A v1
  // spec may name any type, so a near miss would otherwise pass in silence.
  std::optional<Type> DeclaredTypeOf(const YamlNode* node,
                                     const std::string& what) const {
    if (node == nullptr || declared_.types.empty()) return std::nullopt;
    if (auto type = declared_.Find(node->text)) return type;
    const std::string_view item = ItemName(node->text).value_or(node->text);
    if (declared_.Find(item)) {
      reader_.Error(*node, what + " is a list of lists")
          .AddNote("put the inner list in a struct, or write 'List[List]'");
      return Type();
    }
    if (dialect_ == Dialect::kBody || ParseBodyType(item)) return std::nullopt;
    std::vector<std::string> names;
    for (const auto& [name, type] : declared_.types) names.push_back(name);
    if (const std::string guess = DidYouMean(item, names);
        guess.starts_with("did you mean")) {
      reader_
          .Warning(*node, absl::StrCat(what, " has unknown type ", Quoted(item),
                                       ", so it is not checked"))
          .AddNote(guess);
    }
    return std::nullopt;
  }

  static Type V1Type(const YamlNode* node) {
    if (node == nullptr) return {.kind = Type::Kind::kOpen};
    if (node->entries.size() != 1) return ParseV1Type(node->text);
    // A structured type, such as {GCSPath: {data_type: CSV}}.
    const std::string& name = node->entries.front().key.text;
    const Type type = ParseV1Type(name);
    return type.is_parameter() ? type
                               : Type{.kind = Type::Kind::kOpen, .name = name};
  }

  Type BodyType(const YamlNode* node, const std::string& what) const {
    if (node == nullptr) return TypeOf<Artifact>();
    if (const Type structured = V1Type(node);
        !node->entries.empty() && structured.is_parameter()) {
      return structured;
    }
    if (!reader_.Text(node, "the type of " + what)) return {};
    if (const auto type = ParseBodyType(node->text)) return *type;
    const std::string guess =
        DidYouMean(node->text, declared_.NamesLike(node->text));
    reader_
        .Error(*node,
               absl::StrCat(what, " has unknown type ", Quoted(node->text)))
        .AddNote(guess.empty()
                     ? "a value is a String, Integer, Float, Boolean, "
                       "List or Dict, and any file is an Artifact"
                     : guess);
    return {};
  }

  void ReadDefault(const YamlNode& node, const std::string& what,
                   Port& port) const {
    port.optional = true;
    if (dialect_ == Dialect::kBody && !port.type.is_parameter()) {
      reader_
          .Error(node,
                 absl::StrCat(what, " has type ", Quoted(port.type.ToString()),
                              ", which cannot have a default"))
          .AddNote("give it a type such as String, or write 'optional: true'");
      return;
    }
    if (port.type.kind == Type::Kind::kFinalStatus) return;
    if (std::string fault; port.type.declared) {
      port.default_value =
          ParseDeclaredConstant(node, port.type, port.name, fault);
      if (port.default_value) return;
      reader_.Error(
          node, absl::StrCat("the default of ", what, " is wrong: ", fault));
      return;
    }
    port.default_value = ParseConstant(node, port.type);
    if (port.default_value && port.default_value->depth() > kMaxDefaultDepth) {
      reader_.Error(node,
                    absl::StrCat("the default of ", what, " nests more than ",
                                 kMaxDefaultDepth, " deep"));
    }
    if (port.default_value) return;

    const std::string message =
        absl::StrCat("the default of ", what, " is not of type ",
                     Quoted(port.type.ToString()));
    const bool means_none = node.kind == YamlNode::Kind::kScalar &&
                            (absl::StripAsciiWhitespace(node.text).empty() ||
                             node.text == "null" || node.text == "None");
    if (dialect_ == Dialect::kBody) {
      reader_.Error(node, message);
    } else if (IsListOrDict(port.type) && IsListOrDict(node)) {
      // Some public specs declare a list but default to '{}', and their
      // commands need that very text.
      reader_.Warning(node, message + ", so the input takes any type");
      port.type = {.kind = Type::Kind::kOpen};
      port.default_value = ParseConstant(node, port.type);
    } else if (!means_none) {
      reader_.Warning(node, message + ", so it is ignored");
    }
  }

  const SpecReader& reader_;
  const Dialect dialect_;
  const TypeTable& declared_;
  const std::map<std::string, std::string>& overrides_;
  std::set<std::string> used_overrides_;
  std::vector<std::string> port_names_;
};

void SettleInput(const SpecReader& reader, PortUse use, bool executor_input,
                 Port& port) {
  if (port.type.kind == Type::Kind::kFinalStatus) {
    if (use.file) {
      reader.Error(port, "input " + Quoted(port.name) +
                             " is a final status, which has no path or URI");
    }
    return;
  }
  if (IsCheckpoint(port) && use.file) {
    reader.Error(port, "input " + Quoted(port.name) +
                           " is a checkpoint, so its only placeholder is "
                           "'checkpointPath'");
  }
  if (port.type.is_artifact() && use.value) {
    port.type = {.kind = Type::Kind::kOpen, .name = port.type.ToString()};
  }
  if (port.type.is_artifact()) {
    port.default_value.reset();
    port.delivery = Delivery::kFile;
  } else if (use.file) {
    port.delivery = use.value ? Delivery::kBoth : Delivery::kFile;
  } else if (!use.value && port.type.kind == Type::Kind::kOpen) {
    port.delivery = executor_input ? Delivery::kFile : Delivery::kEither;
  }
}

void SettleOutput(const SpecReader& reader, PortUse use, bool executor_input,
                  Port& port) {
  if (port.type.kind == Type::Kind::kOpen && use.value) {
    port.type = {.kind = Type::Kind::kString};
  }
  if (use.file || port.type.is_artifact()) {
    port.delivery = Delivery::kFile;
    if (use.value) {
      reader.Error(port, "output " + Quoted(port.name) +
                             " is an artifact, but the command writes it as a "
                             "parameter");
    }
  } else if (port.type.kind == Type::Kind::kOpen) {
    port.delivery =
        executor_input && !use.path ? Delivery::kFile : Delivery::kEither;
  }
}

void CheckSide(const SpecReader& reader, const std::vector<Port>& ports,
               std::string_view side) {
  std::map<std::string, const Port*> owners;
  for (const Port& port : ports) {
    for (const std::string& key : {port.key, FileKey(port)}) {
      const Port& owner = *owners.emplace(key, &port).first->second;
      if (&owner == &port) continue;
      reader
          .Error(port,
                 owner.name == port.name
                     ? absl::StrCat("there are two ", side, " named ",
                                    Quoted(port.name))
                     : absl::StrCat(side, " ", Quoted(owner.name), " and ",
                                    Quoted(port.name), " both become ",
                                    Quoted(key), " in the IR; rename one"))
          .AddNote(reader.At(owner), "the first is here");
      break;
    }
  }
}

}  // namespace

void ReadPorts(const SpecReader& reader, const YamlNode& spec, Dialect dialect,
               const TypeTable& declared,
               const std::map<std::string, std::string>& overrides,
               Component& component) {
  PortReader ports(reader, dialect, declared, overrides);
  component.inputs = ports.Read(spec, "input");
  component.outputs = ports.Read(spec, "output");
  ports.ReportUnusedOverrides();
  if (dialect == Dialect::kBody) return;
  // Kubeflow's UI looks for these two among a task's artifacts.
  for (Port& port : component.outputs) {
    if (!port.type.is_artifact() && (port.key == "mlpipeline_ui_metadata" ||
                                     port.key == "mlpipeline_metrics")) {
      port.type = TypeOf<Artifact>();
    }
  }
}

void SettlePorts(const SpecReader& reader, PortUses uses,
                 Component& component) {
  uses.inputs.resize(component.inputs.size());
  uses.outputs.resize(component.outputs.size());
  for (size_t i = 0; i < component.inputs.size(); ++i) {
    SettleInput(reader, uses.inputs[i], uses.executor_input,
                component.inputs[i]);
  }
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    SettleOutput(reader, uses.outputs[i], uses.executor_input,
                 component.outputs[i]);
  }
}

void CheckPortKeys(const SpecReader& reader, const Component& component) {
  CheckSide(reader, component.inputs, "inputs");
  CheckSide(reader, component.outputs, "outputs");
  int checkpoints = 0;
  for (const Port& input : component.inputs) {
    if (!IsCheckpoint(input) || ++checkpoints == 1) continue;
    reader.Error(input, "input " + Quoted(input.name) +
                            " is a second Checkpoint; keep all files in one");
  }
}

}  // namespace penstock::internal
