#include "penstock/runtime/analysis/evaluation/program.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {

using ::penstock::internal::At;

using Role = Node::Role;

absl::StatusOr<std::shared_ptr<const Program>> Program::Compile(
    std::span<const NodePtr> roots, const Conventions& conventions) {
  const auto shared = std::make_shared<const Conventions>(conventions);
  auto program = std::make_shared<Program>();
  absl::flat_hash_map<std::string_view, size_t> places;
  for (const NodePtr& node : InOrder(roots)) {
    Step step = {node};
    if (node->role == Role::kInput) {
      Field input = {.name = node->name,
                     .type = *node->type,
                     .internal_conventions = shared,
                     .internal_options = node->parameters};
      if (InputRule rule(input, conventions); !rule.idle())
        program->rules_.push_back({program->inputs_.size(), std::move(rule)});
      program->inputs_.push_back(std::move(input));
    } else if (node->role == Role::kMapper) {
      KernelCall call = {.type = *node->type,
                         .parameters = node->parameters,
                         .version = conventions.version};
      for (const NodePtr& input : node->inputs) {
        step.operands.push_back(places.at(input->digest));
        const Step& operand = program->steps_[step.operands.back()];
        call.operands.push_back(
            {input->type, operand.kernel.shape, operand.node->constant.get()});
      }
      const auto factory = AllKernels().find(node->name);
      if (factory == AllKernels().end()) {
        return At(Describe(*node),
                  absl::UnimplementedError(
                      "this release of Penstock has no such mapper"));
      }
      absl::StatusOr<Kernel> kernel = factory->second(call);
      if (!kernel.ok()) return At(Describe(*node), kernel.status());
      step.kernel = *std::move(kernel);
    } else if (node->role != Role::kConstant) {
      return At(Describe(*node),
                absl::InternalError("its result is not ready"));
    }
    places[node->digest] = program->steps_.size();
    program->steps_.push_back(std::move(step));
  }
  for (const NodePtr& root : roots)
    program->roots_.push_back(places.at(root->digest));
  return program;
}

Workspace::Workspace(std::shared_ptr<const Program> program)
    : program_(std::move(program)),
      buffers_(program_->steps_.size()),
      inputs_(program_->inputs_.size()),
      ruled_(program_->rules_.size()) {
  std::vector<const Cells*> columns;
  const Cells* next_input = inputs_.data();
  for (const Program::Step& step : program_->steps_) {
    Buffer& buffer = buffers_[columns.size()];
    if (step.node->role == Role::kMapper) {
      Call& call = calls_.emplace_back(Call{&step, {}, &buffer});
      for (size_t operand : step.operands) call.in.push_back(columns[operand]);
    }
    columns.push_back(step.node->role == Role::kInput ? next_input++
                      : step.node->type               ? &buffer.cells
                                                      : nullptr);
  }
  for (size_t root : program_->roots_) results_.push_back(columns[root]);
}

void Workspace::RepeatConstants(size_t rows) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const Node& node = *program_->steps_[i].node;
    if (node.role != Role::kConstant || !node.type) continue;
    if (rows > capacity_) View(node.constant->front(), 0, rows, 0, buffers_[i]);
    Cells& cells = buffers_[i].cells;
    cells.rows = rows;
    cells.size = cells.Begin(rows);
  }
  rows_ = rows;
  capacity_ = std::max(capacity_, rows);
}

absl::Status Workspace::Run(const Batch& batch) {
  if (batch.rows != rows_) RepeatConstants(batch.rows);
  std::ranges::copy(batch.columns, inputs_.begin());
  for (size_t i = 0; i < ruled_.size(); ++i) {
    const auto& [input, rule] = program_->rules_[i];
    rule.Apply(batch, inputs_[input], ruled_[i]);
  }
  for (const Call& call : calls_) {
    const absl::Status status = call.step->kernel.run(call.in, *call.out);
    if (!status.ok()) [[unlikely]]
      return At(Describe(*call.step->node), status);
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal
