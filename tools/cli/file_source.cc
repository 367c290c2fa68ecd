#include "penstock/tools/cli/file_source.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "penstock/compiler/ir/archive.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/verify/features.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/tools/cli/export_options.h"

namespace penstock::cli {

void AddLoadFlags(LoadOptions& options, std::vector<Flag>& flags) {
  flags.push_back({"--type", "PORT=TYPE",
                   "Give a component's port another type", &options.types});
  flags.push_back({"--child", "URL=FILE",
                   "The local file for a child of a graph component",
                   &options.children});
}

FileContents ReadSpecOrIr(const std::string& file, const LoadOptions& options,
                          Diagnostics& diagnostics,
                          std::optional<KfpVersion> kfp) {
  const absl::StatusOr<std::string> text = ir::ReadMaybeArchived(file);
  if (!text.ok()) {
    diagnostics.Error({}, std::string(text.status().message()));
    return {};
  }
  const auto documents = ir::ParseYaml(*text, file, diagnostics);
  if (!documents) return {};
  if (!ir::LooksLikeIr(*documents)) {
    return {.component = ParseComponent(*text, file, diagnostics, options)};
  }
  ir::SourceMap places;
  std::optional<ir::Document> document =
      ir::ParseDocument(*documents, file, diagnostics, &places);
  if (document) ir::Verify(*document, diagnostics, &places);
  if (diagnostics.has_errors()) return {};
  ir::CheckVersion(*document, kfp, places, diagnostics);
  if (diagnostics.has_errors()) return {};
  return {.pipeline = CompiledPipeline(
              std::make_shared<ir::Document>(*std::move(document)),
              std::make_shared<ir::HostAccess>())};
}

PipelineSource FileSource() {
  struct Flags {
    std::string file;
    LoadOptions load;
  };
  const auto flags = std::make_shared<Flags>();
  PipelineSource source = {
      {{"FILE", "", "A component or IR", &flags->file, true}}};
  AddLoadFlags(flags->load, source.flags);
  source.flags.push_back({"--program-name", "NAME",
                          "For a spec with a body in C++, the name of its rule",
                          &flags->load.program_name});
  source.compile = [flags](const CompileOptions& options,
                           Diagnostics& diagnostics) {
    const FileContents contents =
        ReadSpecOrIr(flags->file, flags->load, diagnostics, options.kfp);
    if (contents.pipeline && !options.image.empty()) {
      return std::optional(
          BindImage(*contents.pipeline, options.image, diagnostics));
    }
    return contents.component == nullptr
               ? contents.pipeline
               : CompileComponent(contents.component, flags->file, diagnostics,
                                  options);
  };
  source.files = [flags] {
    std::vector<std::string> files = {flags->file};
    for (const auto& [url, file] : flags->load.children) files.push_back(file);
    return files;
  };
  return source;
}

}  // namespace penstock::cli
