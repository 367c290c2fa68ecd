// Turns the IR's conditions, loops and channels back into a user's words.

#ifndef PENSTOCK_TOOLS_REPORT_DRAWING_WORDING_H_
#define PENSTOCK_TOOLS_REPORT_DRAWING_WORDING_H_

#include <map>
#include <string>
#include <string_view>

#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"

namespace penstock::graph {

// A line of a Box's label: cut if it is long, with spaces for control codes.
std::string OneLine(std::string_view text);

struct Test {
  // "if", "else if" or "else".
  std::string_view keyword;
  // The condition, in CEL. The view points into the IR.
  std::string_view condition;
};

// For each branch of a chain, its test without those of the earlier branches.
// Empty if the tasks of `dag` are no such chain.
std::map<std::string, Test> TestsOfChain(const ml_pipelines::DagSpec& dag);

// What a user calls the values that the tasks of one DAG can read.
class Vocabulary {
  using Task = ml_pipelines::PipelineTaskSpec;

 public:
  // The vocabulary of the DAG that `task` runs.
  Vocabulary Inside(const Task& task) const;

  // The same vocabulary, which also knows the tasks of `dag` in `pipeline`.
  // Both must outlive it.
  Vocabulary Among(const ml_pipelines::DagSpec& dag,
                   const ml_pipelines::PipelineSpec& pipeline) const;

  // Puts a branch's test in words, such as "else if train.accuracy >= 0.9 and
  // mode != 'dry'".
  std::string Say(const Task& task, const Test& test) const;
  // Puts a loop in words, such as "for each item in rates".
  std::string SayLoop(const Task& task) const;

 private:
  std::string Argument(const Task& task, const std::string& key) const;
  std::string Output(std::string producer, std::string port) const;
  std::string Input(const std::string& key) const;
  std::string Item() const;

  // The user's names for the DAG's inputs, by their keys in the IR, where the
  // two differ.
  std::map<std::string, std::string> inputs_;
  int enclosing_loops_ = 0;
  const ml_pipelines::DagSpec* dag_ = nullptr;
  const ml_pipelines::PipelineSpec* pipeline_ = nullptr;
};

}  // namespace penstock::graph

#endif  // PENSTOCK_TOOLS_REPORT_DRAWING_WORDING_H_
