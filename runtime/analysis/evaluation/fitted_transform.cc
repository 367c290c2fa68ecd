#include "penstock/runtime/analysis/fitted_transform.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/cross_fitting.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

using Role = Node::Role;

// docs/internals/formats.md has the layout.
constexpr Format kFormat = {"PENSTOCK-TRANSFORM\n", kFitVersion,
                            "fitted transform", 1};
constexpr size_t kMaxBytes = size_t{16} << 30;

NodePtr GetEarlier(Decoder& in, const std::vector<NodePtr>& nodes) {
  const auto index = in.Get<uint64_t>();
  if (index < nodes.size()) return nodes[index];
  in.Fail();
  return nullptr;
}

// Reads one node, or returns null if the bytes do not describe one.
NodePtr GetNode(Decoder& in, const std::vector<NodePtr>& earlier) {
  const auto role = in.Get<Role>();
  const NodeType type = in.Get<bool>() ? NodeType(in.GetType()) : kTable;
  if (role == Role::kConstant) {
    Frame frame = in.GetFrame();
    const bool fits = !type || (frame.size() == 1 && frame[0].type() == *type &&
                                frame[0].rows() == 1);
    return in.ok() && fits ? MakeConstant(type, std::move(frame)) : nullptr;
  }
  if (!type) return nullptr;
  std::string name(in.GetText());
  if (role == Role::kInput && type->kind != Kind::kTime)
    return MakeInput(name, *type);
  std::string parameters(in.GetText());
  if (role == Role::kInput)
    return TimeReading::Load(parameters)
               ? MakeInput(name, *type, std::move(parameters))
               : nullptr;
  std::vector<NodePtr> inputs(in.GetCount(sizeof(uint64_t)));
  for (NodePtr& input : inputs) input = GetEarlier(in, earlier);
  if (!in.ok() || role != Role::kMapper) return nullptr;
  return MakeMapper(std::move(name), *type, std::move(inputs),
                    std::move(parameters));
}

// The name of the section that holds Fitted::rows and Fitted::chosen_part.
constexpr std::string_view kRowsSection = "rows";

void GetRowRules(Decoder& in, const std::vector<NodePtr>& nodes,
                 Fitted& fitted) {
  const auto get_condition = [&] {
    NodePtr node = GetEarlier(in, nodes);
    if (node && node->type != Type{Kind::kBoolean}) in.Fail();
    return node;
  };
  for (size_t count = in.GetCount(); count > 0 && in.ok(); --count)
    fitted.rows.drops.push_back(get_condition());
  for (size_t count = in.GetCount(); count > 0 && in.ok(); --count)
    fitted.rows.parts.push_back({std::string(in.GetText()), get_condition()});
  fitted.chosen_part = in.GetText();
  if (!fitted.chosen_part.empty() &&
      std::ranges::count(fitted.rows.parts, fitted.chosen_part, &Named::name) !=
          1) {
    in.Fail();
  }
}

void PutRowRules(const Fitted& fitted,
                 const absl::flat_hash_map<std::string_view, uint64_t>& places,
                 Encoder& out) {
  if (fitted.rows.drops.empty() && fitted.rows.parts.empty()) return;
  out.Put(kRowsSection);
  out.Put<uint64_t>(fitted.rows.drops.size());
  for (const NodePtr& node : fitted.rows.drops)
    out.Put(places.at(node->digest));
  out.Put<uint64_t>(fitted.rows.parts.size());
  for (const auto& [name, node] : fitted.rows.parts) {
    out.Put(name);
    out.Put(places.at(node->digest));
  }
  out.Put(fitted.chosen_part);
}

}  // namespace

absl::StatusOr<FittedTransform> Complete(Fitted fitted) {
  std::vector<NodePtr> roots;
  for (const Named& column : fitted.columns) roots.push_back(column.node);
  std::vector<NodePtr> conditions = fitted.Conditions();
  fitted.cross_fitted = IsCrossFitted(roots) || IsCrossFitted(conditions);
  // The fit has read no row of a later part of a split.
  const bool held_out = !fitted.chosen_part.empty() &&
                        fitted.chosen_part != fitted.rows.parts[0].name;
  if (held_out) fitted.cross_fitted = false;
  if (held_out ||
      (fitted.cross_fitted && fitted.origin != RowOrigin::kTraining)) {
    DropFolds(roots);
    DropFolds(conditions);
  } else if (fitted.cross_fitted && fitted.chosen_part.empty() &&
             !fitted.rows.parts.empty()) {
    // The first part's condition is true for the rows of all later parts.
    DropFoldsWhere(fitted.rows.parts[0].node, roots);
    DropFoldsWhere(fitted.rows.parts[0].node, conditions);
  }
  for (const NodePtr& node : InOrder(conditions)) {
    if (node->role == Role::kInput) roots.push_back(node);
  }
  PENSTOCK_ASSIGN_OR_RETURN(fitted.program,
                            Program::Compile(roots, fitted.conventions));
  fitted.sieve = nullptr;
  if (!conditions.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(
        fitted.sieve, Sieve::Compile(conditions, fitted.program->inputs(),
                                     fitted.conventions));
  }
  fitted.outputs.clear();
  for (const auto& [name, node] : fitted.columns) {
    fitted.outputs.push_back(
        {name, *node->type, fitted.program->shape(fitted.outputs.size())});
  }
  return FittedTransform(std::make_shared<const Fitted>(std::move(fitted)));
}

}  // namespace internal

using internal::Named;
using internal::NodePtr;
using internal::Role;

absl::StatusOr<FittedTransform> FittedTransform::Load(const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string bytes,
      penstock::internal::ReadFile(path, internal::kMaxBytes));
  absl::StatusOr<FittedTransform> fitted = FromBytes(bytes);
  if (!fitted.ok()) return penstock::internal::At(path, fitted.status());
  return fitted;
}

absl::StatusOr<FittedTransform> FittedTransform::FromBytes(
    std::string_view bytes) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string_view content,
                            Unseal(internal::kFormat, bytes));
  internal::Decoder in(content);
  std::vector<NodePtr> nodes;
  for (size_t count = in.GetCount(); count > 0 && in.ok(); --count) {
    if (!nodes.emplace_back(internal::GetNode(in, nodes))) in.Fail();
  }
  internal::Fitted fitted;
  for (std::vector<Named>* all : {&fitted.columns, &fitted.kept}) {
    for (size_t count = in.GetCount(); count > 0 && in.ok(); --count) {
      const NodePtr& node =
          all->emplace_back(Named{std::string(in.GetText()),
                                  internal::GetEarlier(in, nodes)})
              .node;
      if (node && (all == &fitted.kept ? !node->constant : !node->type))
        in.Fail();
    }
  }
  for (size_t count = in.GetCount(); count > 0 && in.ok(); --count)
    fitted.warnings.emplace_back(in.GetText());
  fitted.conventions =
      internal::Conventions::Load(SealedVersion(internal::kFormat, bytes), in);
  if (internal::Decoder ahead = in; ahead.GetText() == internal::kRowsSection) {
    in = ahead;
    internal::GetRowRules(in, nodes, fitted);
  }
  if (!in.Done() && fitted.conventions.version > 1) {
    fitted.profile = in.GetText();
    if (fitted.profile.empty()) in.Fail();
  }
  if (!in.Done())
    return absl::DataLossError("the fitted transform is malformed");
  return Complete(std::move(fitted));
}

absl::Status FittedTransform::Save(const std::string& path) const {
  return penstock::internal::ReplaceFile(path, ToBytes());
}

std::string FittedTransform::ToBytes() const {
  std::vector<NodePtr> roots;
  for (const Named& named : fitted_->columns) roots.push_back(named.node);
  for (const Named& named : fitted_->kept) roots.push_back(named.node);
  for (const NodePtr& node : fitted_->rows.drops) roots.push_back(node);
  for (const Named& named : fitted_->rows.parts) roots.push_back(named.node);
  const std::vector<NodePtr> nodes = InOrder(roots);

  internal::Encoder out;
  absl::flat_hash_map<std::string_view, uint64_t> places;
  out.Put<uint64_t>(nodes.size());
  for (const NodePtr& node : nodes) {
    places.emplace(node->digest, places.size());
    out.Put(node->role);
    out.Put(node->type.has_value());
    if (node->type) out.Put(*node->type);
    if (node->role == Role::kConstant) {
      out.Put(*node->constant);
      continue;
    }
    out.Put(node->name);
    const bool input = node->role == Role::kInput;
    if (!input || node->type->kind == Kind::kTime) out.Put(node->parameters);
    if (input) continue;
    out.Put<uint64_t>(node->inputs.size());
    for (const NodePtr& input : node->inputs) out.Put(places.at(input->digest));
  }
  for (const std::vector<Named>* all : {&fitted_->columns, &fitted_->kept}) {
    out.Put<uint64_t>(all->size());
    for (const auto& [name, node] : *all) {
      out.Put(name);
      out.Put(places.at(node->digest));
    }
  }
  out.Put<uint64_t>(fitted_->warnings.size());
  for (const std::string& warning : fitted_->warnings) out.Put(warning);
  fitted_->conventions.Save(out);
  internal::PutRowRules(*fitted_, places, out);
  if (!fitted_->profile.empty()) out.Put(fitted_->profile);
  // A transform keeps the version that it was fitted under.
  internal::Format format = internal::kFormat;
  format.version = fitted_->conventions.version;
  return Seal(format, out.Take());
}

std::span<const Field> FittedTransform::inputs() const {
  return fitted_->program->inputs();
}
std::span<const Field> FittedTransform::outputs() const {
  return fitted_->outputs;
}
std::span<const std::string> FittedTransform::warnings() const {
  return fitted_->warnings;
}

const Frame* FittedTransform::Kept(std::string_view name) const {
  for (const Named& kept : fitted_->kept) {
    if (kept.name == name) return kept.node->constant.get();
  }
  return nullptr;
}

}  // namespace penstock::analysis
