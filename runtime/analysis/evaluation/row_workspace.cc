#include "penstock/runtime/analysis/evaluation/row_workspace.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {

void LoadRegister(const Cells& cells, Kind kind, Register& out) {
  if (kind == Kind::kText) {
    out.Put(cells.Text(0));
  } else if (kind == Kind::kNumber) {
    out.Put(*cells.values<double>());
  } else if (kind == Kind::kBoolean) {
    out.Put(*cells.values<uint8_t>());
  } else {
    out.Put(*cells.values<int64_t>());
  }
  out.present = cells.Has(0);
}

RowWorkspace::RowWorkspace(std::shared_ptr<const Program> program)
    : program_(std::move(program)),
      registers_(program_->steps_.size()),
      cells_(registers_.size()),
      buffers_(registers_.size()),
      inputs_(registers_.data(), program_->inputs_.size()) {
  // The register and the cells of each step so far.
  std::vector<const Register*> values;
  std::vector<const Cells*> columns;
  size_t next_input = 0;
  size_t next_other = program_->inputs_.size();
  for (const Program::Step& step : program_->steps_) {
    const Node& node = *step.node;
    const bool input = node.role == Node::Role::kInput;
    const size_t place = input ? next_input++ : next_other++;
    Register& value = registers_[place];
    Buffer& buffer = buffers_[place];
    cells_[place] = {1, 1, &value.value, &value.present};
    const Cells* cells = &cells_[place];
    if (!node.type) {
      cells = nullptr;
    } else if (node.role == Node::Role::kConstant) {
      View(node.constant->front(), 0, 1, 0, buffer);
      cells = &buffer.cells;
      if (!node.type->list) LoadRegister(*cells, node.type->kind, value);
    } else if (!input) {
      bool lists = node.type->list;
      Call call = {.value = &value, .step = &step, .out = &buffer};
      for (const size_t operand : step.operands) {
        const NodeType& type = program_->steps_[operand].node->type;
        lists |= type && type->list;
        call.values.push_back(values[operand]);
        call.in.push_back(columns[operand]);
      }
      if (!lists) call.run_one = step.kernel.run_one;
      calls_.push_back(std::move(call));
      if (node.type->list) cells = &buffer.cells;
    }
    values.push_back(&value);
    columns.push_back(cells);
  }
  for (const Program::RuledInput& ruled : program_->rules_) {
    if (program_->inputs_[ruled.input].type.list) {
      list_rules_.push_back(&ruled);
    } else {
      value_rules_.emplace_back(&ruled.rule, &registers_[ruled.input]);
    }
  }
  for (const size_t root : program_->roots_) {
    values_.push_back(values[root]);
    results_.push_back(columns[root]);
  }
}

[[gnu::noinline]] absl::Status RowWorkspace::RunAsBatch(const Call& call) {
  const Node& node = *call.step->node;
  const absl::Status status = call.step->kernel.run(call.in, *call.out);
  if (!status.ok()) return ::penstock::internal::At(Describe(node), status);
  if (!node.type->list)
    LoadRegister(call.out->cells, node.type->kind, *call.value);
  return absl::OkStatus();
}

absl::Status RowWorkspace::Run() {
  for (const auto& [rule, value] : value_rules_) rule->Apply(*value);
  for (const Program::RuledInput* list : list_rules_)
    list->rule.Apply({.rows = 1}, cells_[list->input], buffers_[list->input]);
  for (const Call& call : calls_) {
    if (call.run_one && call.run_one(call.values.data(), *call.value))
        [[likely]]
      continue;
    PENSTOCK_RETURN_IF_ERROR(RunAsBatch(call));
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis::internal
