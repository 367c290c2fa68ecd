// Turns a component into C++. The same input gives the same bytes.

#ifndef PENSTOCK_CODEGEN_GENERATE_H_
#define PENSTOCK_CODEGEN_GENERATE_H_

#include <string>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/component.h"

namespace penstock::codegen {

struct GenerateOptions {
  // What the files' names start with. By default, that of the spec's file.
  std::string stem;
  // Such as "acme::steps". By default, the global one.
  std::string name_space;
  // The folder by which the files include one another.
  std::string include_prefix;
};

struct GeneratedFile {
  std::string name;
  std::string content;
};

// STEM.h with the task class, STEM.stub.h for tests and, for a body in C++,
// STEM.body.h and STEM.main.cc. Nothing if it adds an error.
std::vector<GeneratedFile> Generate(const Component& component,
                                    const std::string& source_file,
                                    const GenerateOptions& options,
                                    Diagnostics& diagnostics);

}  // namespace penstock::codegen

#endif  // PENSTOCK_CODEGEN_GENERATE_H_
