// What a component runs: a container, a graph of components, or compiled IR.

#ifndef PENSTOCK_SDK_GRAPH_IMPLEMENTATION_H_
#define PENSTOCK_SDK_GRAPH_IMPLEMENTATION_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "penstock/sdk/component.h"
#include "penstock/sdk/json.h"

namespace penstock::internal {

// An element of a command, before a task's arguments are known.
struct Word {
  enum class Kind {
    // Goes into the IR as it is, with any {{$...}} placeholders in it.
    kText,
    kInputValue,
    kInputPath,
    kInputUri,
    kOutputPath,
    kOutputUri,
    kConcat,     // `items`, joined into one argument.
    kIfPresent,  // `items` if the input has a value, else `else_items`.
    kIfTrue,     // The same, if the input's value is true.
  };

  Kind kind = Kind::kText;
  std::string text;
  // An index into the component's inputs or outputs.
  int port = 0;
  std::vector<Word> items;
  std::vector<Word> else_items;
};

struct Container {
  struct FileOutput {
    int port = 0;
    // Where the command writes it.
    std::string path;
  };

  std::string image;
  std::vector<Word> command;
  std::vector<Word> args;
  std::map<std::string, std::string> env;
  std::vector<FileOutput> file_outputs;
  // By the names of Setting::kResource, such as "cpu_limit".
  std::map<std::string, std::string> resources;
  // From a TaskConfigPassthroughTypeEnum name to its `apply_to_task`.
  std::map<std::string, bool> passthroughs;

  // For a body in C++: the NAME of its command, /penstock/bin/NAME, and its
  // binary, as an absolute path or one among Bazel's runfiles.
  std::string program_name;
  std::string program_path;
};

// A value or a condition in a graph component.
struct GraphArgument {
  enum class Kind {
    kConstant,
    kInput,   // Input `port` of the graph.
    kOutput,  // Output `port` of task `task`.
    // `text` is one of == != < <= > >= && || !, applied to `operands`.
    kOperator,
  };

  Kind kind = Kind::kConstant;
  Json constant;
  std::string text;
  int task = 0;
  int port = 0;
  std::vector<GraphArgument> operands;
};

struct GraphTask {
  std::string name;
  std::shared_ptr<const Component> component;
  // By the name of the component's input. Constants have that input's type.
  std::map<std::string, GraphArgument> arguments;
  std::optional<GraphArgument> condition;
  int retries = 0;
  bool caching = true;
};

struct Implementation {
  enum class Kind { kContainer, kGraph, kIr };

  Kind kind = Kind::kContainer;
  Container container;
  // Each task comes after those that it reads.
  std::vector<GraphTask> tasks;
  // One for each output of the component.
  std::vector<GraphArgument> results;
  // The text of a compiled pipeline. A port's `key` is its name in the root.
  std::string ir;
  // Whether a local run may start its commands outside a container.
  bool on_host = false;
};

// The artifact's name in the IR, for an input that is read as a file.
inline std::string FileKey(const Port& input) {
  return input.delivery == Port::Delivery::kBoth ? input.key + "_file"
                                                 : input.key;
}

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_IMPLEMENTATION_H_
