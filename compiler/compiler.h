// Checks a pipeline and turns it into Kubeflow's IR.
//
//   Diagnostics diagnostics;
//   std::optional<CompiledPipeline> compiled = Compile(pipeline, diagnostics);
//   std::cerr << diagnostics.ToString();
//   if (compiled) status = compiled->Write("pipeline.yaml");
//
// The same pipeline gives the same bytes. Threads may compile at once.

#ifndef PENSTOCK_COMPILER_COMPILER_H_
#define PENSTOCK_COMPILER_COMPILER_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/kfp_version.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/pipeline.h"

namespace penstock {
namespace ir {
struct Document;
struct HostAccess;
}  // namespace ir

struct CompileOptions {
  // The image that holds the programs of C++ components. Without one, the IR
  // can run only on this machine.
  std::string image;
  // The version of Kubeflow Pipelines that is to run the IR. What it lacks is
  // an error. If it is left out, the IR is for 2.17, and a newer feature that
  // the pipeline asks for by name gets a note.
  std::optional<KfpVersion> kfp = {};
  // The root that runs will be given, if that is not the pipeline's own. It
  // decides whether the steps that the compiler adds need CA certificates.
  std::string pipeline_root = {};
  // For work on the compiler: if it is set, this is called after each pass with
  // the name of the pass and a dump of the plan. It is no part of the API.
  std::function<void(std::string_view pass, std::string_view plan)> after_pass =
      {};
};

// Immutable and cheap to copy.
class CompiledPipeline {
 public:
  std::string ToYaml() const;

  // Replaces the file, in the form that its name gives: .yaml, .yml or .json.
  absl::Status Write(const std::string& path) const;

  // The IR, for runner::Run::Start().
  const ir::Document& document() const { return *document_; }

  // What a local run needs beside the IR. The paths of programs are absolute.
  const ir::HostAccess& host_access() const { return *host_access_; }

  // This constructor is no part of the API.
  CompiledPipeline(std::shared_ptr<const ir::Document> document,
                   std::shared_ptr<const ir::HostAccess> host_access)
      : document_(std::move(document)), host_access_(std::move(host_access)) {}

 private:
  std::shared_ptr<const ir::Document> document_;
  std::shared_ptr<const ir::HostAccess> host_access_;
};

// Adds every mistake to `diagnostics`. Returns nothing if one is an error.
std::optional<CompiledPipeline> Compile(const Pipeline& pipeline,
                                        Diagnostics& diagnostics,
                                        const CompileOptions& options = {});

// A pipeline of one task that passes on all of the component's ports: the form
// in which the Python SDK loads a component. Diagnostics point at `file`.
// It is no part of the API.
std::optional<CompiledPipeline> CompileComponent(
    const std::shared_ptr<const Component>& component, const std::string& file,
    Diagnostics& diagnostics, const CompileOptions& options = {});

}  // namespace penstock

#endif  // PENSTOCK_COMPILER_COMPILER_H_
