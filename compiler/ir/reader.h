// Reads IR from YAML or JSON.
//
// Keys may be in camel or snake case, and the two documents may come in either
// order. A job, as SDK 1.8 writes it, gives its arguments as the pipeline's
// defaults and its gcsOutputDirectory as the root. Of Kubernetes manifests, the
// one PipelineVersion is read.
//
//   Diagnostics diagnostics;
//   std::optional<Document> document = ParseDocument(text, path, diagnostics);

#ifndef PENSTOCK_COMPILER_IR_READER_H_
#define PENSTOCK_COMPILER_IR_READER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/source_map.h"
#include "penstock/compiler/ir/yaml/yaml.h"

namespace penstock::ir {

// Checks the file's form, not its meaning: see Verify() for that. Adds an error
// in `file` for each unknown key and ill-formed value, and then returns
// nothing. Replaces `*source_map`, if there is one, with the places of what it
// read.
std::optional<Document> ParseDocument(std::string_view text,
                                      const std::string& file,
                                      Diagnostics& diagnostics,
                                      SourceMap* source_map = nullptr);

// The same, from the result of ParseYaml().
std::optional<Document> ParseDocument(const std::vector<YamlNode>& documents,
                                      const std::string& file,
                                      Diagnostics& diagnostics,
                                      SourceMap* source_map = nullptr);

// Whether the documents are meant as IR, and not as a v1 component.
bool LooksLikeIr(const std::vector<YamlNode>& documents);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_READER_H_
