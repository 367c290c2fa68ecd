#include "penstock/compiler/ir/reader.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/util/time_util.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/internal/maps.h"
#include "penstock/compiler/ir/internal/spelling.h"
#include "penstock/compiler/ir/proto/kubernetes_executor_config.pb.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/exact_integers.h"
#include "re2/re2.h"

namespace penstock::ir {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using Kind = YamlNode::Kind;
using ml_pipelines::PipelineSpec;
using ::penstock::internal::kMaxExactInteger;

// The body of a REST request wraps the two documents in these keys.
constexpr char kWrappedPipeline[] = "pipeline_spec";
constexpr char kWrappedPlatform[] = "platform_spec";
// A job of SDK 1.8 or of Vertex AI, and a Kubernetes manifest, use these.
constexpr char kJobPipeline[] = "pipelineSpec";
constexpr char kManifestPlatform[] = "platformSpec";

// Returns the `kind` of a Kubernetes object, or "" for any other document.
std::string_view KindOfObject(const YamlNode& node) {
  const YamlNode* kind = node.Find("kind");
  if (kind == nullptr || node.Find("apiVersion") == nullptr) return "";
  return kind->text;
}

const Field* FindField(const pb::Descriptor& type, std::string_view key) {
  for (int i = 0; i < type.field_count(); ++i) {
    const Field* field = type.field(i);
    if (key == field->json_name() || key == field->name()) return field;
  }
  return nullptr;
}

bool HasPipelineKey(const YamlNode& node) {
  return std::ranges::any_of(node.entries, [](const YamlEntry& entry) {
    return FindField(*PipelineSpec::descriptor(), entry.key.text) != nullptr;
  });
}

std::string Describe(const YamlNode& node) {
  if (node.kind == Kind::kScalar) return Quoted(node.text);
  if (node.kind == Kind::kNull) return "null";
  return node.kind == Kind::kList ? "a list" : "a map";
}

class Reader {
 public:
  Reader(const std::string& file, Diagnostics& diagnostics, SourceMap* map)
      : file_(file), diagnostics_(diagnostics), map_(map) {}

  Document Read(const std::vector<YamlNode>& documents) && {
    const int errors = diagnostics_.error_count();
    for (const YamlNode& node : documents) {
      if (node.Find(kWrappedPipeline) != nullptr) {
        ReadWrapper(node);
      } else if (node.Find(kJobPipeline) != nullptr) {
        ReadJob(node);
      } else if (!KindOfObject(node).empty()) {
        ReadManifest(node);
      } else if (!HasPipelineKey(node) &&
                 (pipeline_ != nullptr || node.Find("platforms") != nullptr)) {
        ReadOnce(node, "platform spec", document_.platform, platform_);
      } else {
        ReadOnce(node, "pipeline spec", document_.spec, pipeline_);
      }
    }
    if (pipeline_ == nullptr && diagnostics_.error_count() == errors) {
      diagnostics_.Error(
          {file_, 1, 1},
          documents.empty() ? "the file is empty"
          : platform_ != nullptr
              ? "the file has platform settings but no pipeline"
              : "the file has no 'PipelineVersion' with a 'pipelineSpec'");
    }
    return std::move(document_);
  }

 private:
  // A YAML node, with its name for messages and its entry in the source map.
  struct NamedNode {
    const YamlNode& node;
    std::string_view name;
    SourceMap::Id id;
  };

  void ReadWrapper(const YamlNode& node) {
    for (const auto& [key, value] : node.entries) {
      if (key.text == kWrappedPipeline) {
        ReadOnce(value, kWrappedPipeline, document_.spec, pipeline_);
      } else if (key.text != kWrappedPlatform) {
        UnknownKey(key, "REST wrapper", {kWrappedPipeline, kWrappedPlatform});
      } else if (value.kind != Kind::kNull) {
        ReadOnce(value, kWrappedPlatform, document_.platform, platform_);
      }
    }
  }

  void ReadManifest(const YamlNode& node) {
    const std::string_view kind = KindOfObject(node);
    const YamlNode* spec = node.Find("spec");
    if (kind == "PipelineVersion" && spec != nullptr) {
      if (const YamlNode* pipeline = spec->Find(kJobPipeline)) {
        ReadOnce(*pipeline, kJobPipeline, document_.spec, pipeline_);
      }
      if (const YamlNode* platform = spec->Find(kManifestPlatform)) {
        ReadOnce(*platform, kManifestPlatform, document_.platform, platform_);
      }
    } else if (kind == "Workflow") {
      Error(node, "this is an Argo workflow, as Kubeflow's v1 compiler writes")
          .AddNote("compile the pipeline to IR, with version 2 of the SDK");
    } else if (kind != "Pipeline" && kind != "PipelineVersion") {
      Error(node, "a Kubernetes " + Quoted(kind) + " is no pipeline");
    }
  }

  // A job is a pipeline with the arguments of one run. SDK 1.8 keeps the
  // pipeline's defaults and its root only there.
  void ReadJob(const YamlNode& node) {
    ReadOnce(*node.Find(kJobPipeline), kJobPipeline, document_.spec, pipeline_);
    const std::vector<std::string> known = {kJobPipeline, "runtimeConfig",
                                            "name", "displayName", "labels"};
    for (const auto& [key, value] : node.entries) {
      if (std::ranges::count(known, key.text) == 0) {
        UnknownKey(key, "job", known);
      } else if (key.text == "runtimeConfig" && value.kind != Kind::kNull &&
                 Expect({value, key.text, SourceMap::kTop}, Kind::kMap)) {
        ReadRuntimeConfig(value);
      }
    }
  }

  void ReadRuntimeConfig(const YamlNode& config) {
    for (const auto& [key, value] : config.entries) {
      const NamedNode named = {value, key.text, SourceMap::kTop};
      if (key.text == "gcsOutputDirectory") {
        if (Expect(named, Kind::kScalar)) {
          document_.spec.set_default_pipeline_root(value.text);
        }
      } else if (key.text != "parameters" && key.text != "parameterValues") {
        UnknownKey(key, "runtimeConfig",
                   {"gcsOutputDirectory", "parameters", "parameterValues"});
      } else if (Expect(named, Kind::kMap)) {
        for (const YamlEntry& argument : value.entries) {
          ReadArgument(argument, /*is_old_form=*/key.text == "parameters");
        }
      }
    }
  }

  // Makes a job's argument the default of the pipeline's input.
  void ReadArgument(const YamlEntry& argument, bool is_old_form) {
    auto& inputs = *document_.spec.mutable_root()
                        ->mutable_input_definitions()
                        ->mutable_parameters();
    const auto input = inputs.find(argument.key.text);
    if (input == inputs.end()) {
      Error(argument.key,
            "the pipeline has no input " + Quoted(argument.key.text));
      return;
    }
    pb::Value& value = *input->second.mutable_default_value();
    input->second.set_is_optional(true);
    if (!is_old_form) return ReadValue(argument.value, value);
    ml_pipelines::ValueOrRuntimeParameter old;
    ReadMessage({argument.value, argument.key.text, SourceMap::kTop},
                *old.mutable_constant_value());
    const int64_t integer = old.constant_value().int_value();
    if (integer > kMaxExactInteger || integer < -kMaxExactInteger) {
      Checked(argument.value.entries[0].value, {.value = 0, .rounded = true});
    }
    value = ToProto(ToJson(old));
  }

  void ReadOnce(const YamlNode& node, std::string_view name,
                pb::Message& message, const YamlNode*& first) {
    if (first != nullptr) {
      Error(node, absl::StrCat("the file has a second ", Quoted(name)))
          .AddNote(At(*first), "the first is here");
      return;
    }
    first = &node;
    ReadMessage({node, name, SourceMap::kTop}, message);
  }

  void ReadMessage(const NamedNode& named, pb::Message& message) {
    switch (message.GetDescriptor()->well_known_type()) {
      case pb::Descriptor::WELLKNOWNTYPE_VALUE:
        return ReadValue(named.node, static_cast<pb::Value&>(message));
      case pb::Descriptor::WELLKNOWNTYPE_STRUCT:
        if (Expect(named, Kind::kMap)) {
          ReadStruct(named.node, static_cast<pb::Struct&>(message));
        }
        return;
      case pb::Descriptor::WELLKNOWNTYPE_DURATION:
        return ReadDuration(named, static_cast<pb::Duration&>(message));
      default:
        if (Expect(named, Kind::kMap)) ReadFields(named, message);
    }
  }

  void ReadFields(const NamedNode& named, pb::Message& message) {
    const pb::Descriptor& type = *message.GetDescriptor();
    std::vector<std::pair<const Field*, const YamlNode*>> seen;
    for (const auto& [key, value] : named.node.entries) {
      const Field* field = FindField(type, key.text);
      if (field == nullptr) {
        std::vector<std::string> choices;
        for (int i = 0; i < type.field_count(); ++i) {
          choices.emplace_back(type.field(i)->json_name());
        }
        UnknownKey(key, named.name, choices);
        continue;
      }
      // Null leaves a field out, unless the field can hold null.
      if (value.kind == Kind::kNull &&
          (field->is_repeated() ||
           field->message_type() != pb::Value::descriptor())) {
        continue;
      }
      const auto rival = std::ranges::find_if(seen, [&](const auto& other) {
        return other.first == field ||
               (field->containing_oneof() != nullptr &&
                field->containing_oneof() == other.first->containing_oneof());
      });
      if (rival != seen.end()) {
        Error(key, absl::StrCat(Quoted(named.name), " cannot have both ",
                                Quoted(rival->second->text), " and ",
                                Quoted(key.text)));
        continue;
      }
      seen.emplace_back(field, &key);
      ReadField({value, key.text, Record(named, field->json_name(), key)},
                message, *field);
    }
  }

  void ReadField(const NamedNode& named, pb::Message& message,
                 const Field& field) {
    if (&message == &document_.spec &&
        field.number() == PipelineSpec::kDeploymentSpecFieldNumber) {
      ReadMessage(named, document_.deployment);
    } else if (field.is_map()) {
      if (!Expect(named, Kind::kMap)) return;
      for (const auto& [key, value] : named.node.entries) {
        ReadEntry({value, key.text, Record(named, key.text, key)}, message,
                  field);
      }
    } else if (field.is_repeated()) {
      if (!Expect(named, Kind::kList)) return;
      int index = 0;
      for (const YamlNode& item : named.node.items) {
        const std::string name = absl::StrCat(named.name, "[", index, "]");
        ReadItem({item, name, Record(named, absl::StrCat(index++), item)},
                 message, field);
      }
    } else {
      ReadSingle(named, message, field);
    }
  }

  void ReadEntry(const NamedNode& named, pb::Message& message,
                 const Field& field) {
    // Only Kubernetes settings have maps of strings, and they are only checked.
    if (field.message_type()->map_value()->message_type() == nullptr) {
      Expect(named, Kind::kScalar);
      return;
    }
    if (&message == &document_.platform) platform_name_ = named.name;
    if (platform_name_ == kKubernetesPlatform &&
        field.containing_type() ==
            ml_pipelines::PlatformDeploymentConfig::descriptor()) {
      const int errors = diagnostics_.error_count();
      kfp_kubernetes::KubernetesExecutorConfig config;
      ReadMessage(named, config);
      if (diagnostics_.error_count() > errors) return;
    }
    ReadMessage(named,
                internal::AddEntry(message, field, std::string(named.name)));
    if (&message == &document_.platform) platform_name_ = "";
  }

  // The schema repeats only messages and strings.
  void ReadItem(const NamedNode& named, pb::Message& message,
                const Field& field) {
    const pb::Reflection& reflection = *message.GetReflection();
    if (field.message_type() != nullptr) {
      ReadMessage(named, *reflection.AddMessage(&message, &field));
    } else if (Expect(named, Kind::kScalar)) {
      reflection.AddString(&message, &field, named.node.text);
    }
  }

  void ReadSingle(const NamedNode& named, pb::Message& message,
                  const Field& field) {
    const pb::Reflection& reflection = *message.GetReflection();
    const YamlNode& node = named.node;
    switch (field.cpp_type()) {
      case Field::CPPTYPE_MESSAGE:
        return ReadMessage(named, *reflection.MutableMessage(&message, &field));
      case Field::CPPTYPE_BOOL:
        if (const auto value = internal::ParseBool(node.text)) {
          return reflection.SetBool(&message, &field, *value);
        }
        Mismatch(named, "true or false");
        return;
      case Field::CPPTYPE_DOUBLE:
        if (const auto number = internal::ParseNumber(node.text)) {
          return reflection.SetDouble(&message, &field, Checked(node, *number));
        }
        Mismatch(named, "a number");
        return;
      case Field::CPPTYPE_INT32:
        return reflection.SetInt32(&message, &field,
                                   ReadInteger<int32_t>(named));
      case Field::CPPTYPE_INT64:
        return reflection.SetInt64(&message, &field,
                                   ReadInteger<int64_t>(named));
      case Field::CPPTYPE_ENUM:
        return reflection.SetEnumValue(&message, &field,
                                       ReadEnum(named, *field.enum_type()));
      default:
        if (Expect(named, Kind::kScalar))
          reflection.SetString(&message, &field, node.text);
    }
  }

  // Integers that have been through a Struct are spelt like 50.0.
  template <typename Integer>
  Integer ReadInteger(const NamedNode& named) {
    const std::string& text = named.node.text;
    const bool octal = !named.node.quoted && text.starts_with('0');
    if (Integer value = 0; !octal && absl::SimpleAtoi(text, &value))
      return value;
    const auto number = internal::ParseNumber(text);
    constexpr double kLeast = std::numeric_limits<Integer>::min();
    if (number && !number->rounded && number->value >= kLeast &&
        number->value < -kLeast && number->value == std::trunc(number->value)) {
      return static_cast<Integer>(number->value);
    }
    Mismatch(named, absl::StrCat("a ", 8 * sizeof(Integer), "-bit integer"));
    return 0;
  }

  int ReadEnum(const NamedNode& named, const pb::EnumDescriptor& type) {
    const auto* value = type.FindValueByName(named.node.text);
    if (int number = 0; absl::SimpleAtoi(named.node.text, &number)) {
      value = type.FindValueByNumber(number);
    }
    if (value != nullptr) return value->number();
    std::vector<std::string> choices;
    for (int i = 1; i < type.value_count(); ++i)
      choices.emplace_back(type.value(i)->name());
    Error(named.node,
          absl::StrCat(Quoted(named.name), " cannot be ", Describe(named.node)))
        .AddNote(DidYouMean(named.node.text, choices));
    return 0;
  }

  void ReadDuration(const NamedNode& named, pb::Duration& duration) {
    static const LazyRE2 kForm = {R"(-?\d{1,11}(\.\d{1,9})?s)"};
    if (!RE2::FullMatch(named.node.text, *kForm) ||
        !pb::util::TimeUtil::FromString(named.node.text, &duration)) {
      Mismatch(named, "a time in seconds, such as '90s'");
    }
  }

  // With no schema to go by, a scalar means what it does in YAML 1.1.
  void ReadValue(const YamlNode& node, pb::Value& value) {
    if (node.kind == Kind::kNull) {
      value.set_null_value(pb::NULL_VALUE);
    } else if (node.kind == Kind::kMap) {
      ReadStruct(node, *value.mutable_struct_value());
    } else if (node.kind == Kind::kList) {
      pb::ListValue& list = *value.mutable_list_value();
      for (const YamlNode& item : node.items)
        ReadValue(item, *list.add_values());
    } else if (node.quoted) {
      value.set_string_value(node.text);
    } else if (const auto truth = internal::ParseBool(node.text)) {
      value.set_bool_value(*truth);
    } else if (const auto number = internal::ParseNumber(node.text)) {
      value.set_number_value(Checked(node, *number));
    } else {
      value.set_string_value(node.text);
    }
  }

  void ReadStruct(const YamlNode& node, pb::Struct& result) {
    for (const auto& [key, value] : node.entries) {
      ReadValue(value, (*result.mutable_fields())[key.text]);
    }
  }

  double Checked(const YamlNode& node, internal::Number number) {
    if (number.rounded) {
      Error(node,
            absl::StrCat("the IR cannot hold the integer ", Quoted(node.text),
                         ": its numbers are doubles, exact up to 2^53"))
          .AddNote("put it in quotes to pass it as text");
    } else if (!std::isfinite(number.value)) {
      Error(node, absl::StrCat("the IR cannot hold ", Quoted(node.text),
                               ": its numbers are finite"));
    }
    return number.value;
  }

  SourceMap::Id Record(const NamedNode& parent, std::string_view step,
                       const YamlNode& node) {
    return map_ == nullptr ? SourceMap::kTop
                           : map_->Add(parent.id, step, node.line, node.column);
  }

  bool Expect(const NamedNode& named, Kind kind) {
    if (named.node.kind == kind) return true;
    Mismatch(named, kind == Kind::kMap    ? "a map"
                    : kind == Kind::kList ? "a list"
                                          : "text");
    return false;
  }
  void Mismatch(const NamedNode& named, std::string_view wanted) {
    Error(named.node, absl::StrCat(Quoted(named.name), " must be ", wanted,
                                   ", not ", Describe(named.node)));
  }
  void UnknownKey(const YamlNode& key, std::string_view owner,
                  const std::vector<std::string>& choices) {
    Error(key,
          absl::StrCat("unknown key ", Quoted(key.text), " in ", Quoted(owner)))
        .AddNote(DidYouMean(key.text, choices));
  }
  Diagnostic& Error(const YamlNode& node, std::string message) {
    return diagnostics_.Error(At(node), std::move(message));
  }
  Location At(const YamlNode& node) const {
    return {file_, node.line, node.column};
  }

  const std::string& file_;
  Diagnostics& diagnostics_;
  SourceMap* map_;
  Document document_;
  const YamlNode* pipeline_ = nullptr;
  const YamlNode* platform_ = nullptr;
  // The platform whose settings are being read.
  std::string_view platform_name_;
};

}  // namespace

std::optional<Document> ParseDocument(std::string_view text,
                                      const std::string& file,
                                      Diagnostics& diagnostics,
                                      SourceMap* source_map) {
  const auto documents = ParseYaml(text, file, diagnostics);
  if (!documents) return std::nullopt;
  return ParseDocument(*documents, file, diagnostics, source_map);
}

std::optional<Document> ParseDocument(const std::vector<YamlNode>& documents,
                                      const std::string& file,
                                      Diagnostics& diagnostics,
                                      SourceMap* source_map) {
  if (source_map != nullptr) *source_map = SourceMap(file);
  const int errors = diagnostics.error_count();
  Document document = Reader(file, diagnostics, source_map).Read(documents);
  if (diagnostics.error_count() > errors) return std::nullopt;
  return document;
}

bool LooksLikeIr(const std::vector<YamlNode>& documents) {
  return std::ranges::any_of(documents, [](const YamlNode& node) {
    return node.Find("implementation") == nullptr &&
           (HasPipelineKey(node) || node.Find(kWrappedPipeline) != nullptr ||
            node.Find(kJobPipeline) != nullptr || !KindOfObject(node).empty() ||
            node.Find("platforms") != nullptr);
  });
}

}  // namespace penstock::ir
