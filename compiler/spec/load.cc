#include "penstock/compiler/spec/load.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/compiler/ir/archive.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/yaml/yaml.h"
#include "penstock/compiler/spec/internal/container.h"
#include "penstock/compiler/spec/internal/declared_types.h"
#include "penstock/compiler/spec/internal/from_ir.h"
#include "penstock/compiler/spec/internal/graph.h"
#include "penstock/compiler/spec/internal/ports.h"
#include "penstock/compiler/spec/internal/spec_reader.h"
#include "penstock/compiler/spec/names.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock {
namespace internal {
namespace {

using ComponentPtr = std::shared_ptr<const Component>;

// Limits on the files that graphs name: how deep they nest, and their size when
// each use is counted.
constexpr size_t kMaxChildDepth = 32;
constexpr size_t kMaxChildBytes = size_t{64} << 20;

class Loader {
 public:
  Loader(const LoadOptions& options, Diagnostics& diagnostics)
      : options_(options), diagnostics_(diagnostics), types_(options) {}

  ComponentPtr Parse(std::string_view text, const std::string& file) {
    const int errors = diagnostics_.error_count();
    const auto documents = ir::ParseYaml(text, file, diagnostics_);
    if (!documents) return nullptr;
    if (documents->empty()) {
      diagnostics_.Error({file, 1, 1}, "the file is empty");
      return nullptr;
    }
    const SpecReader reader(file, diagnostics_);
    const std::string stem = std::filesystem::path(file).stem();
    Component component = {.name = stem.empty() ? "component" : stem};
    Implementation implementation;
    if (ir::LooksLikeIr(*documents)) {
      if (depth_ == 0 && !options_.types.empty()) {
        diagnostics_.Error({file},
                           "the types of compiled IR cannot be changed");
      }
      implementation = ReadIr(reader, *documents, component);
    } else if (DeclaresOnlyTypes(documents->front())) {
      reader.Error(documents->front(), "this file has types, but no component")
          .AddNote("name it in the 'imports' of a spec");
    } else {
      if (documents->size() > 1) {
        reader.Error((*documents)[1],
                     "a component's file has only one YAML document");
      }
      implementation = ReadSpec(reader, documents->front(), component);
    }
    return Finish(reader, std::move(component), std::move(implementation),
                  errors);
  }

 private:
  struct Child {
    ComponentPtr component;
    // The size of its file, and of the files that it names.
    size_t bytes = 0;
    bool loading = true;
  };

  // Returns the finished component, or null if reading it added an error.
  // `errors` is how many there were before.
  ComponentPtr Finish(const SpecReader& reader, Component component,
                      Implementation implementation, int errors) const {
    CheckPortKeys(reader, component);
    if (diagnostics_.error_count() > errors) return nullptr;
    // A child's mistakes are reported only at its first use.
    if (std::ranges::any_of(implementation.tasks, [](const GraphTask& task) {
          return task.component == nullptr;
        })) {
      return nullptr;
    }
    implementation.on_host = options_.on_host;
    component.implementation =
        std::make_shared<Implementation>(std::move(implementation));
    return std::make_shared<Component>(std::move(component));
  }

  Implementation ReadSpec(const SpecReader& reader, const YamlNode& spec,
                          Component& component) {
    const int errors = diagnostics_.error_count();
    if (!reader.CheckKeys(
            spec, "a component", {},
            {"name", "description", "metadata", "inputs", "outputs",
             "implementation", "version", "types", "imports"})) {
      return {};
    }
    // A spec without `implementation` has a body in C++, unless it has an
    // unknown key, which may be that word misspelt.
    const YamlNode* implementation = spec.Find("implementation");
    const bool has_body =
        implementation == nullptr && diagnostics_.error_count() == errors;

    if (const auto name = reader.Text(Given(spec, "name"), "'name'");
        name && !name->empty()) {
      component.name = *name;
    }
    component.description =
        reader.Text(Given(spec, "description"), "'description'").value_or("");
    if (const YamlNode* metadata = Given(spec, "metadata")) {
      reader.CheckKeys(*metadata, "'metadata'", {}, {"annotations", "labels"});
      reader.Entries(Given(*metadata, "annotations"), "'annotations'");
      reader.Entries(Given(*metadata, "labels"), "'labels'");
    }
    const int errors_before_types = diagnostics_.error_count();
    const TypeTable declared = types_.ReadOfSpec(reader, spec);
    // A failed import would make each of its types an unknown one.
    if (diagnostics_.error_count() > errors_before_types) return {};
    ReadPorts(reader, spec, has_body ? Dialect::kBody : Dialect::kV1, declared,
              depth_ == 0 ? options_.types : LoadOptions().types, component);

    if (has_body) {
      if (depth_ > 0) {
        reader.Error(spec, "a graph's child must have an 'implementation'");
      }
      SettlePorts(reader, {}, component);
      return {.container = ProgramContainer(component.name)};
    }
    const YamlEntry* entry =
        implementation == nullptr
            ? nullptr
            : reader.OneOf(*implementation, "'implementation'",
                           {"container", "graph"});
    if (entry == nullptr) return {};
    if (entry->key.text == "container") {
      return {.container = ReadContainer(reader, entry->value, component)};
    }
    SettlePorts(reader, {}, component);
    ++depth_;
    Implementation graph =
        ReadGraph(reader, entry->value, component,
                  [&](const YamlNode& reference, const std::string& task) {
                    return LoadChild(reader, reference, task);
                  });
    --depth_;
    return graph;
  }

  Container ProgramContainer(const std::string& component_name) const {
    const std::string name =
        options_.program_name.empty()
            ? absl::StrReplaceAll(SanitizedName(component_name), {{"_", "-"}})
            : options_.program_name;
    return {.image = ir::kUnboundImage,
            .command = {{.text = ir::kProgramFolder + name}},
            .args = {{.text = "--executor-input"}, {.text = "{{$}}"}},
            .program_name = name,
            .program_path = options_.program_path};
  }

  ComponentPtr LoadChild(const SpecReader& reader, const YamlNode& reference,
                         const std::string& task) {
    if (!reader.CheckKeys(reference, "'componentRef'", {},
                          {"url", "name", "digest", "tag", "spec"})) {
      return nullptr;
    }
    if (depth_ > kMaxChildDepth) {
      reader.Error(reference, absl::StrCat("graphs are nested more than ",
                                           kMaxChildDepth, " deep"));
      return nullptr;
    }
    if (const YamlNode* spec = Given(reference, "spec")) {
      const int errors = diagnostics_.error_count();
      Component component = {.name = task};
      Implementation implementation = ReadSpec(reader, *spec, component);
      return Finish(reader, std::move(component), std::move(implementation),
                    errors);
    }
    const YamlNode* first = nullptr;
    for (const char* key : {"url", "name", "digest"}) {
      const YamlNode* node = Given(reference, key);
      if (!reader.Text(node, Quoted(key))) continue;
      if (first == nullptr) first = node;
      const auto mapped = options_.children.find(node->text);
      if (mapped != options_.children.end()) {
        return LoadChildFile(reader, *node, mapped->second);
      }
    }
    if (first == nullptr) {
      reader.Error(reference, "the 'componentRef' of task " + Quoted(task) +
                                  " has no 'url', 'name', 'digest' or 'spec'");
    } else {
      reader
          .Error(*first, "the component of task " + Quoted(task) +
                             " is unresolved, and Penstock fetches nothing")
          .AddNote(
              "map this reference to a local file, as with `children` of "
              "penstock_component");
    }
    return nullptr;
  }

  ComponentPtr LoadChildFile(const SpecReader& reader, const YamlNode& place,
                             const std::string& path) {
    if (child_bytes_ > kMaxChildBytes) return nullptr;
    const auto [entry, is_new] = children_.try_emplace(path);
    Child& child = entry->second;
    if (is_new) {
      const size_t before = child_bytes_;
      if (const auto text = ir::ReadMaybeArchived(path, kMaxChildBytes);
          text.ok()) {
        child_bytes_ += text->size();
        if (child_bytes_ <= kMaxChildBytes) {
          child.component = Parse(*text, path);
          // If the limit was passed inside the child, it was reported there.
          if (child_bytes_ > kMaxChildBytes) return nullptr;
        }
      } else {
        reader.Error(place, std::string(text.status().message()));
      }
      child.bytes = child_bytes_ - before;
      child.loading = false;
    } else if (child.loading) {
      reader.Error(place, "the graph in " + Quoted(path) + " contains itself");
    } else {
      child_bytes_ += child.bytes;
    }
    if (child_bytes_ <= kMaxChildBytes) return child.component;
    reader.Error(place,
                 absl::StrCat("the graph's children add up to more than ",
                              kMaxChildBytes >> 20, " MiB"));
    return nullptr;
  }

  const LoadOptions& options_;
  Diagnostics& diagnostics_;
  TypeLoader types_;
  // How many graphs are around the spec that is being read.
  size_t depth_ = 0;
  std::map<std::string, Child> children_;
  size_t child_bytes_ = 0;
};

// Returns nothing if it adds an error.
std::optional<YamlNode> ReadTypesDocument(const std::string& path,
                                          Diagnostics& diagnostics) {
  const auto text = ir::ReadMaybeArchived(path);
  if (!text.ok()) {
    diagnostics.Error({}, std::string(text.status().message()));
    return std::nullopt;
  }
  auto documents = ir::ParseYaml(*text, path, diagnostics);
  if (!documents) return std::nullopt;
  if (documents->size() == 1 && DeclaresOnlyTypes(documents->front())) {
    return std::move(documents->front());
  }
  diagnostics.Error({path}, "this is not a file of types")
      .AddNote("such a file has 'types', and no name, inputs or outputs");
  return std::nullopt;
}

}  // namespace
}  // namespace internal

bool IsTypesFile(const std::string& path) {
  Diagnostics ignored;
  return internal::ReadTypesDocument(path, ignored).has_value();
}

std::optional<std::vector<Type>> LoadTypes(const std::string& path,
                                           Diagnostics& diagnostics,
                                           const LoadOptions& options) {
  const int errors = diagnostics.error_count();
  const auto document = internal::ReadTypesDocument(path, diagnostics);
  if (!document) return std::nullopt;
  const internal::TypeTable table = internal::TypeLoader(options).ReadTypesFile(
      internal::SpecReader(path, diagnostics), *document);
  if (diagnostics.error_count() > errors) return std::nullopt;
  std::vector<Type> types;
  for (const auto& [name, type] : table.types) types.push_back(type);
  return types;
}

std::shared_ptr<const Component> LoadComponent(const std::string& path,
                                               Diagnostics& diagnostics,
                                               const LoadOptions& options) {
  const auto text = ir::ReadMaybeArchived(path);
  if (!text.ok()) {
    diagnostics.Error({}, std::string(text.status().message()));
    return nullptr;
  }
  return ParseComponent(*text, path, diagnostics, options);
}

std::shared_ptr<const Component> ParseComponent(std::string_view text,
                                                const std::string& file,
                                                Diagnostics& diagnostics,
                                                const LoadOptions& options) {
  return internal::Loader(options, diagnostics).Parse(text, file);
}

}  // namespace penstock
