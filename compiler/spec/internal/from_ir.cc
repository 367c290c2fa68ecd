#include "penstock/compiler/spec/internal/from_ir.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/input_types.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/source_map.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/sdk/base/exact_integers.h"

namespace penstock::internal {
namespace {

using google::protobuf::Value;
using ml_pipelines::ComponentSpec;
using ml_pipelines::ParameterType;
using ml_pipelines::PipelineTaskSpec;
using ContainerSpec =
    ml_pipelines::PipelineDeploymentConfig::PipelineContainerSpec;

// The IR has only doubles. A whole one is an integer, unless `kind` says not.
Json ToConstant(const Value& value, Type::Kind kind = Type::Kind::kJson) {
  if (value.has_bool_value()) return value.bool_value();
  if (value.has_string_value()) return value.string_value();
  if (value.has_number_value()) {
    const double number = value.number_value();
    const bool whole = kind != Type::Kind::kDouble &&
                       std::trunc(number) == number &&
                       std::abs(number) <= kMaxExactInteger;
    return whole ? Json(static_cast<int64_t>(number)) : Json(number);
  }
  if (value.has_list_value()) {
    List items;
    for (const Value& item : value.list_value().values()) {
      items.push_back(ToConstant(item));
    }
    return items;
  }
  if (!value.has_struct_value()) return nullptr;
  Dict fields;
  for (const auto& [key, field] : value.struct_value().fields()) {
    fields[key] = ToConstant(field);
  }
  return fields;
}

Type::Kind KindOf(ParameterType::ParameterTypeEnum type) {
  switch (type) {
    case ParameterType::NUMBER_DOUBLE:
      return Type::Kind::kDouble;
    case ParameterType::NUMBER_INTEGER:
      return Type::Kind::kInteger;
    case ParameterType::STRING:
      return Type::Kind::kString;
    case ParameterType::BOOLEAN:
      return Type::Kind::kBoolean;
    case ParameterType::LIST:
      return Type::Kind::kList;
    case ParameterType::STRUCT:
      return Type::Kind::kDict;
    case ParameterType::TASK_FINAL_STATUS:
      return Type::Kind::kFinalStatus;
    case ParameterType::TASK_CONFIG:
      return Type::Kind::kTaskConfig;
    default:
      return Type::Kind::kJson;
  }
}

Type ArtifactTypeOf(const auto& artifact) {
  const ml_pipelines::ArtifactTypeSchema& schema = artifact.artifact_type();
  Type type = TypeOf<Artifact>();
  if (!schema.schema_title().empty()) type.name = schema.schema_title();
  if (schema.schema_version() != "0.0.1")
    type.version = schema.schema_version();
  return artifact.is_artifact_list() ? ListType(type) : type;
}

// The ports of a ComponentInputsSpec or a ComponentOutputsSpec: the required
// ones first, each in the order of their names.
std::vector<Port> PortsOf(const auto& definitions, std::string_view side,
                          const ir::SourceMap& places) {
  std::vector<Port> ports;
  const auto add = [&](std::string_view group, const std::string& name,
                       const auto& spec) -> Port& {
    const Location place = places.Find({"root", side, group, name});
    Port& port = ports.emplace_back(
        Port{.name = name,
             .key = name,
             .description = ir::WithoutTypeLine(spec.description()),
             .line = place.line,
             .column = place.column});
    if constexpr (requires { spec.is_optional(); }) {
      port.optional = spec.is_optional();
    }
    return port;
  };
  for (const auto& [name, spec] : definitions.artifacts()) {
    Port& port = add("artifacts", name, spec);
    port.type = ArtifactTypeOf(spec);
    port.delivery = Port::Delivery::kFile;
  }
  for (const auto& [name, spec] : definitions.parameters()) {
    Port& port = add("parameters", name, spec);
    const Type::Kind kind = port.type.kind = KindOf(ir::TypeOf(spec));
    if constexpr (requires { spec.default_value(); }) {
      port.optional |= spec.has_default_value() || !port.type.is_parameter();
      if (Json value = ToConstant(spec.default_value(), kind);
          value.kind() != Json::Kind::kNull) {
        port.default_value = std::move(value);
      }
      for (const Value& choice : spec.literals()) {
        port.choices.push_back(ToConstant(choice, kind));
      }
    }
  }
  std::ranges::sort(ports, {}, [](const Port& port) {
    return std::tie(port.optional, port.name, port.delivery);
  });
  return ports;
}

// The value under `key` in a protobuf map, or an empty one.
template <typename Map>
const typename Map::mapped_type& At(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? Map::mapped_type::default_instance()
                            : found->second;
}

bool HasSettings(const std::string& name, const PipelineTaskSpec& task) {
  return task.has_trigger_policy() || task.has_retry_policy() ||
         task.iterator_case() != PipelineTaskSpec::ITERATOR_NOT_SET ||
         !task.caching_options().enable_cache() ||
         !task.caching_options().cache_key().empty() ||
         task.task_info().name() != name;
}

// Whether the root only hands its inputs to `task`, and its outputs back.
bool ForwardsAll(const ComponentSpec& root, const PipelineTaskSpec& task,
                 const Component& ports) {
  const auto forwards_input = [&](const Port& port) {
    if (port.type.is_artifact()) {
      return At(task.inputs().artifacts(), port.key)
                 .component_input_artifact() == port.key;
    }
    const auto& argument = At(task.inputs().parameters(), port.key);
    return argument.component_input_parameter() == port.key &&
           argument.parameter_expression_selector().empty();
  };
  const auto forwards_output = [&](const Port& port) {
    const ml_pipelines::DagOutputsSpec& results = root.dag().outputs();
    if (!port.type.is_artifact()) {
      return At(results.parameters(), port.key)
                 .value_from_parameter()
                 .output_parameter_key() == port.key;
    }
    const auto& from = At(results.artifacts(), port.key).artifact_selectors();
    return from.size() == 1 && from[0].output_artifact_key() == port.key;
  };
  return task.inputs().parameters().size() + task.inputs().artifacts().size() ==
             ports.inputs.size() &&
         std::ranges::all_of(ports.inputs, forwards_input) &&
         std::ranges::all_of(ports.outputs, forwards_output);
}

bool SamePorts(const std::vector<Port>& a, const std::vector<Port>& b) {
  return std::ranges::equal(a, b, [](const Port& x, const Port& y) {
    return std::tie(x.key, x.type, x.optional, x.default_value, x.choices) ==
           std::tie(y.key, y.type, y.optional, y.default_value, y.choices);
  });
}

// Whether the IR has something that the struct Container has no field for.
bool LosesDetail(const ComponentSpec& spec, const ContainerSpec& container) {
  const auto has_metadata = [](const auto& entry) {
    return entry.second.has_metadata() || !entry.second.properties().empty() ||
           !entry.second.custom_properties().empty();
  };
  // Kubernetes expands $(NAME) from earlier variables, so their order counts.
  const auto reads_variable = [](const ContainerSpec::EnvVar& variable) {
    return absl::StrContains(variable.value(), "$(");
  };
  return container.has_lifecycle() || !spec.single_platform_specs().empty() ||
         std::ranges::any_of(spec.output_definitions().artifacts(),
                             has_metadata) ||
         std::ranges::any_of(container.env(), reads_variable);
}

// Only Concat and IfPresent become structure, for the compiler to fold. Fails
// if an IfPresent names none of `inputs`.
bool AppendWord(const ir::Placeholder& element,
                const std::map<std::string, int>& inputs,
                std::vector<Word>& words) {
  Word word = {.text = element.text};
  for (const ir::Placeholder& item : element.items) {
    if (!AppendWord(item, inputs, word.items)) return false;
  }
  for (const ir::Placeholder& item : element.else_items) {
    if (!AppendWord(item, inputs, word.else_items)) return false;
  }
  if (element.kind == ir::Placeholder::Kind::kConcat) {
    word.kind = Word::Kind::kConcat;
  } else if (element.kind == ir::Placeholder::Kind::kIfPresent) {
    const auto input = inputs.find(element.name);
    if (input == inputs.end()) return false;
    word.kind = Word::Kind::kIfPresent;
    word.port = input->second;
  }
  words.push_back(std::move(word));
  return true;
}

std::map<std::string, std::string> ResourcesOf(
    const ContainerSpec::ResourceSpec& spec) {
  std::map<std::string, std::string> resources;
  const auto add = [&](const char* name, const std::string& text, double old,
                       const char* unit = "") {
    if (!text.empty()) {
      resources[name] = text;
    } else if (old > 0) {
      resources[name] = absl::StrFormat("%.0f%s", old, unit);
    }
  };
  add("cpu_limit", spec.resource_cpu_limit(), spec.cpu_limit() * 1e3, "m");
  add("cpu_request", spec.resource_cpu_request(), spec.cpu_request() * 1e3,
      "m");
  add("memory_limit", spec.resource_memory_limit(), spec.memory_limit() * 1e9);
  add("memory_request", spec.resource_memory_request(),
      spec.memory_request() * 1e9);
  const auto& accelerator = spec.accelerator();
  add("accelerator_type", accelerator.type(), 0);
  add("accelerator_type", accelerator.resource_type(), 0);
  add("accelerator_count", accelerator.resource_count(), accelerator.count());
  return resources;
}

// Returns nothing if an element of the command cannot be written as a Word.
std::optional<Container> ToContainer(const ComponentSpec& spec,
                                     const ContainerSpec& source,
                                     const std::vector<Port>& inputs) {
  std::map<std::string, int> positions;
  for (size_t i = 0; i < inputs.size(); ++i) positions[inputs[i].key] = i;
  const auto read_words = [&](const auto& elements, std::vector<Word>& words) {
    for (const std::string& text : elements) {
      const auto element = ir::ParseElement(text);
      if (!element.ok() || !AppendWord(*element, positions, words))
        return false;
    }
    return true;
  };
  Container container = {.image = source.image(),
                         .resources = ResourcesOf(source.resources())};
  if (!read_words(source.command(), container.command) ||
      !read_words(source.args(), container.args)) {
    return std::nullopt;
  }
  for (const auto& variable : source.env()) {
    container.env[variable.name()] = variable.value();
  }
  for (const auto& passthrough : spec.task_config_passthroughs()) {
    container.passthroughs[std::string(
        ml_pipelines::TaskConfigPassthroughType::
            TaskConfigPassthroughTypeEnum_Name(passthrough.field()))] =
        passthrough.apply_to_task();
  }
  return container;
}

void CopyDescriptions(const std::vector<Port>& from, std::vector<Port>& to) {
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i].description.empty()) to[i].description = from[i].description;
  }
}

std::optional<Container> LoneContainer(const ir::Document& document,
                                       Component& component) {
  const ComponentSpec& root = document.spec.root();
  if (root.dag().tasks().size() != 1 ||
      !document.platform.platforms().empty() ||
      !document.spec.default_pipeline_root().empty()) {
    return std::nullopt;
  }
  const auto& [name, task] = *root.dag().tasks().begin();
  const ComponentSpec& spec =
      At(document.spec.components(), task.component_ref().name());
  const auto& executor =
      At(document.deployment.executors(), spec.executor_label());
  const auto inputs = PortsOf(spec.input_definitions(), "", {});
  const auto outputs = PortsOf(spec.output_definitions(), "", {});
  if (spec.executor_label() != "exec-" + component.name ||
      !executor.has_container() || HasSettings(name, task) ||
      !SamePorts(inputs, component.inputs) ||
      !SamePorts(outputs, component.outputs) ||
      !ForwardsAll(root, task, component) ||
      LosesDetail(spec, executor.container())) {
    return std::nullopt;
  }
  CopyDescriptions(inputs, component.inputs);
  CopyDescriptions(outputs, component.outputs);
  return ToContainer(spec, executor.container(), component.inputs);
}

}  // namespace

Implementation ReadIr(const SpecReader& reader,
                      const std::vector<YamlNode>& documents,
                      Component& component) {
  Diagnostics& diagnostics = reader.diagnostics();
  const int errors = diagnostics.error_count();
  ir::SourceMap places;
  const std::optional<ir::Document> document =
      ir::ParseDocument(documents, reader.file(), diagnostics, &places);
  if (document) ir::Verify(*document, diagnostics, &places);
  if (!document || diagnostics.error_count() > errors) return {};

  const ComponentSpec& root = document->spec.root();
  if (!document->spec.pipeline_info().name().empty()) {
    component.name = document->spec.pipeline_info().name();
  }
  component.description = document->spec.pipeline_info().description();
  component.inputs =
      PortsOf(root.input_definitions(), "inputDefinitions", places);
  component.outputs =
      PortsOf(root.output_definitions(), "outputDefinitions", places);
  if (auto container = LoneContainer(*document, component)) {
    return {.container = *std::move(container)};
  }
  return {.kind = Implementation::Kind::kIr, .ir = ir::ToYaml(*document)};
}

}  // namespace penstock::internal
