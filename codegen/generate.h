// Turns a component into C++. The same input gives the same bytes.

#ifndef PENSTOCK_CODEGEN_GENERATE_H_
#define PENSTOCK_CODEGEN_GENERATE_H_

#include <string>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/component.h"

namespace penstock::codegen {

struct GenerateOptions {
  // The start of the generated files' names. By default it is the name of the
  // spec's file, without its extension.
  std::string stem;
  // The C++ namespace of the generated code, such as "acme::steps". By default
  // it is the global one.
  std::string name_space;
  // The folder by which the files include one another.
  std::string include_prefix;
};

struct GeneratedFile {
  std::string name;
  std::string content;
};

// Returns STEM.h with the task class and STEM.stub.h for tests. A component
// whose body is in C++ also gets STEM.body.h and STEM.main.cc. If it adds an
// error to `diagnostics`, it returns no files.
std::vector<GeneratedFile> Generate(const Component& component,
                                    const std::string& source_file,
                                    const GenerateOptions& options,
                                    Diagnostics& diagnostics);

// Returns STEM.h and STEM.body.h for a file of types. They have the types as
// pipelines and as bodies use them.
std::vector<GeneratedFile> GenerateTypes(const std::vector<Type>& types,
                                         const std::string& source_file,
                                         const GenerateOptions& options,
                                         Diagnostics& diagnostics);

}  // namespace penstock::codegen

#endif  // PENSTOCK_CODEGEN_GENERATE_H_
