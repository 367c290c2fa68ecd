#include "penstock/compiler/lowering/component_table.h"

#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

namespace penstock::internal {
namespace {

// Equal messages give equal bytes, which begin with their length.
std::string BytesOf(const google::protobuf::Message& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    (void)message.SerializeToCodedStream(&coded);
  }
  return absl::StrCat(bytes.size(), ":", bytes);
}

}  // namespace

Leaf LeafOf(const ir::Document& pipeline,
            const ml_pipelines::ComponentSpec& component, bool on_host) {
  const std::string& label = component.executor_label();
  Leaf leaf = {.component = component,
               .executor = pipeline.deployment.executors().at(label),
               .on_host = on_host};
  leaf.component.clear_executor_label();
  for (const auto& [name, platform] : pipeline.platform.platforms()) {
    const auto& executors = platform.deployment_spec().executors();
    if (auto found = executors.find(label); found != executors.end()) {
      leaf.platforms[name] = found->second;
    }
  }
  return leaf;
}

std::string ComponentTable::AddDag(const std::string& name) {
  return "comp-" + names_.Claim(name);
}

std::string ComponentTable::AddLeaf(const std::string& name, Leaf leaf) {
  const std::string executor = BytesOf(leaf.executor);
  std::string bytes =
      absl::StrCat(executor, BytesOf(leaf.component), leaf.on_host);
  for (const auto& [platform, settings] : leaf.platforms) {
    absl::StrAppend(&bytes, platform, BytesOf(settings));
  }
  std::string& component = leaves_[std::move(bytes)];
  if (!component.empty()) return component;

  const std::string unique = names_.Claim(name);
  const std::string label = "exec-" + unique;
  component = "comp-" + unique;
  // A cluster takes components with equal containers to be one and the same, so
  // a variable makes the later container differ.
  if (leaf.executor.has_container() && !containers_.insert(executor).second) {
    auto& variable = *leaf.executor.mutable_container()->add_env();
    variable.set_name("PENSTOCK_COMPONENT");
    variable.set_value(unique);
  }
  leaf.component.set_executor_label(label);
  At(component) = std::move(leaf.component);
  (*document_.deployment.mutable_executors())[label] = std::move(leaf.executor);
  for (auto& [platform, settings] : leaf.platforms) {
    (*(*document_.platform.mutable_platforms())[platform]
          .mutable_deployment_spec()
          ->mutable_executors())[label] = std::move(settings);
  }
  if (leaf.on_host) host_access_.on_host.insert(label);
  return component;
}

std::string ComponentTable::AddPipeline(const std::string& name,
                                        const ir::Document& pipeline,
                                        bool on_host, bool caching) {
  // The components are renamed in sorted order, so that the new names do not
  // depend on the order of a hash map.
  std::map<std::string, const ml_pipelines::ComponentSpec*> components = {
      {"", &pipeline.spec.root()}};
  for (const auto& [old_name, component] : pipeline.spec.components()) {
    components[old_name] = &component;
  }
  std::map<std::string, std::string> new_names;
  for (const auto& [old_name, component] : components) {
    const std::string stem =
        old_name.empty() ? name
                         : TaskNameFor(absl::StripPrefix(old_name, "comp-"));
    new_names[old_name] =
        component->has_dag()
            ? AddDag(stem)
            : AddLeaf(stem, LeafOf(pipeline, *component, on_host));
  }
  for (const auto& [old_name, component] : components) {
    if (!component->has_dag()) continue;
    ml_pipelines::ComponentSpec& dag = At(new_names[old_name]) = *component;
    for (auto& [key, task] : *dag.mutable_dag()->mutable_tasks()) {
      task.mutable_component_ref()->set_name(
          new_names[task.component_ref().name()]);
      if (!caching) task.clear_caching_options();
    }
    if (!dag.has_input_definitions()) continue;
    // Below the root, a cluster uses a default only if the input is optional.
    for (auto& [key, input] :
         *dag.mutable_input_definitions()->mutable_parameters()) {
      if (input.has_default_value()) input.set_is_optional(true);
    }
  }
  return new_names[""];
}

}  // namespace penstock::internal
