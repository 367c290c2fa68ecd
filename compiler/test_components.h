// Small shell components for tests of the compiler and of what it compiles.

#ifndef PENSTOCK_COMPILER_TEST_COMPONENTS_H_
#define PENSTOCK_COMPILER_TEST_COMPONENTS_H_

#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/sdk/pipeline.h"

namespace penstock::test {

// Fails the test if `yaml` has an error. Its commands may run on the host.
std::shared_ptr<const Component> Load(std::string_view yaml);

// Each has an input "in" or an output "out" of the spec type `type`, or both.
// An empty type means none.
//
// Copies the text of its input to its output.
std::shared_ptr<const Component> Echo(const std::string& type,
                                      const std::string& name = "echo");
// Writes its string input to its output, with a newline.
std::shared_ptr<const Component> Write(const std::string& type);
// Gives the content of its input's file as a string.
std::shared_ptr<const Component> Read(const std::string& type);

// Has no ports, and exits with `status`.
std::shared_ptr<const Component> Exit(int status, const std::string& name);
// Gives the final status that it gets as the dict "out".
std::shared_ptr<const Component> Report();

// Adds an Echo of the value's own type.
template <typename U>
Value<internal::Natural<U>> Pass(
    Pipeline& p, const U& value,
    std::source_location where = std::source_location::current()) {
  using T = internal::Natural<U>;
  const std::string type =
      internal::kIsList<T> ? "List" : internal::TypeOf<T>().ToString();
  return p.Add(Call{Echo(type), {{"in", value}}}, where)
      .template Output<T>("out");
}

}  // namespace penstock::test

#endif  // PENSTOCK_COMPILER_TEST_COMPONENTS_H_
