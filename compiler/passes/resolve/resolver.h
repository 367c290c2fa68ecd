// Turns expressions into what the IR can say: constants with placeholders, and
// channels. It works on demand, because an open value becomes what its
// consumers want. Its methods are in three files:
//
//   resolve_bindings.cc  gives a step an input;
//   resolve_channels.cc  finds or makes the channel for an expression;
//   resolve_exports.cc   carries results out of groups.

#ifndef PENSTOCK_COMPILER_PASSES_RESOLVE_RESOLVER_H_
#define PENSTOCK_COMPILER_PASSES_RESOLVE_RESOLVER_H_

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "penstock/compiler/plan/adapters.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Where an expression is needed.
struct Use {
  // The step that messages name.
  int step;
  // The group in which it must be visible, and which gets its adapters.
  int scope;
  Site site;
};

class Resolver {
 public:
  explicit Resolver(Plan& plan);

  // Gives `step` the input `key`. If `value` is bad, reports it and gives none.
  void Bind(int step, const std::string& key, const ExprPtr& value,
            const Type& want, const Use& use);

  // Gives `step` an input that has the parameter `value`, under a name that is
  // the same wherever that value is read, and returns the name.
  std::string BindOperand(int step, const ExprPtr& value, const Use& use);

  // The channel, and perhaps the part of it, that has `value` as `want`. It is
  // sure to be present. On failure the binding has no channel.
  Binding Require(const ExprPtr& value, const Type& want, const Use& use);

  // The same for a reader that cannot select a part: a step does that first.
  // With `may_be_absent`, it can be an input that a run leaves out.
  Binding Whole(const ExprPtr& value, const Type& want, bool may_be_absent,
                const Use& use);

  // A channel that the group `step` defines for what it holds.
  int AddOwnChannel(int step, const std::string& port, const Type& type);

  void ExportPipelineOutput(int index);

  // Resolves the exports that were asked for, then settles open outputs.
  void Finish();

  Adapters& adapters() { return adapters_; }

 private:
  struct PendingExport {
    int step;
    size_t export_index;
    int result_index;
  };

  // resolve_bindings.cc
  Json Inline(int step, const ExprPtr& value, const Use& use);
  Json Escape(int step, const Json& constant);
  std::string BindConstant(int step, const std::string& label,
                           const std::string& text);
  void BindStatus(int step, const std::string& key, const Use& use);
  void CheckRunValue(const Expr& value, const Use& use);
  bool CheckPresent(const Binding& binding, const Use& use);
  int Compute(const ExprPtr& value, const Type& want, const Use& use);
  int Join(const ExprPtr& value, const Use& use);

  // resolve_channels.cc
  Binding Refer(const ExprPtr& value, const Type& want, const Use& use);
  Binding Native(const ExprPtr& value, const Type& want, const Use& use);
  Binding Select(const Expr& field, const Use& use);
  Binding Cast(const Expr& cast, const Type& want, const Use& use);
  Binding Adapt(const Binding& source, const Type& want, const Use& use);
  bool CheckVisible(const Expr& value, const Use& use);
  int InputChannel(int index);
  int TaskOutput(int step, int port, const Type& want);
  int AddChannel(Channel channel);
  int AddOutputChannel(int step, const std::string& port, const Type& type);
  int AddAdapter(Adapters::Pointer component, const Binding& input, int scope,
                 Site site);
  void SettleOpenOutputs();

  // resolve_exports.cc
  int GroupOutput(int step, int index, const Type& type);
  int Wrapped(int step, int channel);
  void FillExport(const PendingExport& pending);
  int Forward(const Binding& source, const Type& type, const Use& use);

  Plan& plan_;
  Adapters adapters_;
  UniqueNames keys_;
  std::deque<PendingExport> pending_exports_;

  // What has been made already.
  std::unordered_map<int, int> input_channels_;
  // By step and output: a channel for each type that it is wanted as.
  std::map<std::pair<int, int>, std::vector<int>> output_channels_;
  // By source and wanted type, and by scope if they are not the source's.
  std::map<std::tuple<int, std::vector<std::string>, std::string, int>, int>
      adapted_;
  std::map<std::tuple<const Expr*, std::string, int>, std::pair<ExprPtr, int>>
      computed_;
  std::map<std::pair<int, std::vector<std::string>>, std::string> part_keys_;
  std::map<std::string, std::string> constant_keys_;
  // Loop items of unknown type, and whether their uses agree on one so far.
  std::unordered_map<int, bool> untyped_items_;
};

// `type` with what is open or unknown in it replaced by what is wanted.
Type Settle(const Type& type, const Type& want);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_RESOLVE_RESOLVER_H_
