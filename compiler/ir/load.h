// Loads a file of IR, whichever SDK compiled it, for a local run.
//
//   auto document = ir::LoadDocument("pipeline.yaml");
//   if (!document.ok()) return document.status();
//   auto run = runner::Run::Start(**document, {});

#ifndef PENSTOCK_COMPILER_IR_LOAD_H_
#define PENSTOCK_COMPILER_IR_LOAD_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace penstock::ir {

// Its definition needs protobuf, and is no part of the API.
struct Document;

// Reads YAML or JSON, also from an archive, and verifies it. The message of an
// error has a line for each mistake, with its place in the file.
absl::StatusOr<std::shared_ptr<const Document>> LoadDocument(
    const std::string& path);

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_LOAD_H_
