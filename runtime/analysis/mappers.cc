#include "penstock/runtime/analysis/mappers.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/internal/arguments.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal {
namespace {

// A mapper, or a mistake if its kernel refuses the options or literals. So the
// checks that a stored transform needs also serve before any data is read.
NodePtr Checked(std::string_view name, Type type, std::vector<NodePtr> inputs,
                std::string parameters = {}) {
  KernelCall call = {.type = type, .parameters = parameters};
  for (const NodePtr& input : inputs)
    call.operands.push_back({input->type, {}, input->constant.get()});
  const absl::Status status = AllKernels().at(name)(call).status();
  if (!status.ok()) {
    return MakeMistake(std::string(name), type, std::move(inputs),
                       std::string(status.message()));
  }
  return MakeMapper(std::string(name), type, std::move(inputs),
                    std::move(parameters));
}

NodePtr MakeHot(std::string_view name, const NodePtr& ids,
                std::optional<int64_t> width) {
  constexpr Type kNumbers = {Kind::kNumber, true};
  // The range of the ids is known only after the fit.
  if (!width) return MakeMapper(std::string(name), kNumbers, {ids});
  return Checked(name, kNumbers, {ids}, Encode(*width));
}

}  // namespace

NodePtr MakeUnsignedLiteral(uint64_t value) {
  if (std::in_range<int64_t>(value))
    return MakeLiteral(static_cast<int64_t>(value));
  return MakeMistake(
      "Literal", kTypeOf<int64_t>, {},
      absl::StrCat(value, " does not fit in a signed 64-bit integer"));
}

NodePtr WithNumbers(NodePtr input) {
  if (input->constant && input->type == kTypeOf<int64_t>) {
    const Array& literal = input->constant->front();
    if (!literal.IsNull(0))
      return MakeLiteral(static_cast<double>(literal.integers()[0]));
  }
  return MakeConversion(std::move(input), Kind::kNumber);
}

NodePtr MakeItemwise(std::string_view name, Kind kind,
                     std::vector<NodePtr> inputs) {
  const bool numbers = std::ranges::any_of(inputs, [](const NodePtr& input) {
    return input->type->kind == Kind::kNumber;
  });
  Type type = {kind};
  for (NodePtr& input : inputs) {
    if (numbers && input->type->kind == Kind::kInteger)
      input = WithNumbers(input);
    type.list |= input->type->list;
  }
  return Checked(name, type, std::move(inputs));
}

NodePtr MakeNull(Type type) {
  Frame frame = {Array("value", type)};
  type.list ? frame[0].AddNullList() : frame[0].AddNull();
  return MakeConstant(type, std::move(frame));
}

NodePtr MakeConversion(NodePtr input, Kind kind, ParseOptions options) {
  const Type from = *input->type;
  if (from.kind == kind) return input;
  return Checked(
      kind == Kind::kNumber    ? "ToNumber"
      : kind == Kind::kInteger ? "ToInteger"
                               : "ToText",
      {kind, from.list}, {std::move(input)},
      from.kind == Kind::kText ? Encode(options.invalid_is_null) : "");
}

NodePtr MakeWithTexts(std::string_view name, Type type, NodePtr input,
                      std::initializer_list<std::string_view> texts) {
  Encoder parameters;
  for (std::string_view text : texts) parameters.Put(text);
  return Checked(name, type, {std::move(input)}, parameters.Take());
}

NodePtr MakeSubstring(NodePtr text, int64_t start,
                      std::optional<int64_t> length) {
  const Type type = *text->type;
  return Checked("Substring", type, {std::move(text)},
                 Encode(start, length.value_or(INT64_MAX)));
}

NodePtr MakeHashBucket(NodePtr input, int64_t buckets, HashOptions options) {
  const Type type = {Kind::kInteger, input->type->list};
  return Checked("HashBucket", type,
                 {MakeConversion(std::move(input), Kind::kText)},
                 Encode(buckets, options.seed));
}

NodePtr MakeOfLists(std::string_view name, Type type,
                    std::vector<NodePtr> inputs) {
  return Checked(name, type, std::move(inputs));
}

NodePtr MakePad(NodePtr list, int64_t width, NodePtr fill, PadOptions options) {
  const Type type = *list->type;
  if (type.kind == Kind::kNumber) fill = WithNumbers(fill);
  return Checked("Pad", type, {std::move(list), std::move(fill)},
                 Encode(width, options.truncate));
}

}  // namespace internal

using Texts = std::vector<std::string>;

Column<Texts> Split(const Column<std::string>& text) {
  return internal::MapLists<Texts>("Split", text);
}

Column<Texts> Split(const Column<std::string>& text,
                    std::string_view separator) {
  return Column<Texts>(internal::MakeWithTexts(
      "Split", internal::kTypeOf<Texts>, text.internal_node(), {separator}));
}

Column<std::string> Join(const Column<Texts>& list,
                         std::string_view separator) {
  return Column<std::string>(internal::MakeWithTexts(
      "Join", {Kind::kText}, list.internal_node(), {separator}));
}

Column<Texts> NGrams(const Column<Texts>& tokens, const NGramOptions& options) {
  return Column<Texts>(internal::Checked(
      "NGrams", internal::kTypeOf<Texts>, {tokens.internal_node()},
      internal::Encode(int64_t{options.min}, int64_t{options.max},
                       options.separator)));
}

Column<Texts> BagOfWords(const Column<Texts>& tokens,
                         const NGramOptions& options) {
  return Distinct(NGrams(tokens, options));
}

Column<std::vector<double>> OneHot(const Column<int64_t>& id,
                                   std::optional<int64_t> width) {
  return Column<std::vector<double>>(
      internal::MakeHot("OneHot", id.internal_node(), width));
}

Column<std::vector<double>> MultiHot(const Column<std::vector<int64_t>>& ids,
                                     std::optional<int64_t> width) {
  return Column<std::vector<double>>(
      internal::MakeHot("MultiHot", ids.internal_node(), width));
}

}  // namespace penstock::analysis
