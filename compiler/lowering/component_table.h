// The components and executors of the IR being written.

#ifndef PENSTOCK_COMPILER_LOWERING_COMPONENT_TABLE_H_
#define PENSTOCK_COMPILER_LOWERING_COMPONENT_TABLE_H_

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/plan/names.h"

namespace penstock::internal {

// A component that is no DAG, with all that belongs to it.
struct Leaf {
  ml_pipelines::ComponentSpec component;
  ml_pipelines::PipelineDeploymentConfig::ExecutorSpec executor;
  // Its settings for each platform.
  std::map<std::string, google::protobuf::Struct> platforms;
  bool on_host = false;
};

// Returns a copy of `component` of `pipeline`, which is no DAG.
Leaf LeafOf(const ir::Document& pipeline,
            const ml_pipelines::ComponentSpec& component, bool on_host);

class ComponentTable {
 public:
  ComponentTable(ir::Document& document, ir::HostAccess& host_access)
      : document_(document), host_access_(host_access) {}

  // Keeps "comp-NAME" and "exec-NAME" from being used.
  void Reserve(const std::string& name) { names_.Claim(name); }

  // Each returns the component's name, which is made from `name`. A leaf that
  // equals an earlier one is not added again.
  std::string AddDag(const std::string& name);
  std::string AddLeaf(const std::string& name, Leaf leaf);

  // Adds all that a compiled pipeline has, and returns the name of its root.
  // Unless `caching`, turns it off in all its tasks.
  std::string AddPipeline(const std::string& name, const ir::Document& pipeline,
                          bool on_host, bool caching);

  ml_pipelines::ComponentSpec& At(const std::string& name) {
    return (*document_.spec.mutable_components())[name];
  }

 private:
  ir::Document& document_;
  ir::HostAccess& host_access_;
  UniqueNames names_;
  // The name of each leaf so far, by the leaf's serialized bytes.
  std::unordered_map<std::string, std::string> leaves_;
  // The serialized bytes of each container so far.
  std::unordered_set<std::string> containers_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_COMPONENT_TABLE_H_
