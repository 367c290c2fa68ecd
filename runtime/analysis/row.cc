#include "penstock/runtime/analysis/row.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/evaluation/row_workspace.h"
#include "penstock/runtime/analysis/evaluation/sieve.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace {

using internal::Cells;

absl::Status ForeignHandle() {
  return absl::InvalidArgumentError(
      "a handle was found in another transform than this row's");
}

absl::Status NotSet(const FittedTransform& fitted, size_t index) {
  const Field& input = fitted.inputs()[index];
  return absl::FailedPreconditionError(
      absl::StrCat("the input '", input.name, "' (", ToString(input.type),
                   ") is not set; for a missing value, call SetNull()",
                   HowToDoWithout(fitted.internal_fitted(), input.name)));
}

absl::Status BadValue(const Field& input, const absl::Status& why) {
  return absl::InvalidArgumentError(
      absl::StrCat("the input '", input.name, "': ", why.message()));
}

absl::Status WrongType(std::string_view side, const Field& field, Type given) {
  return absl::InvalidArgumentError(
      absl::StrCat("the ", side, " '", field.name, "' has the type ",
                   ToString(field.type), ", not ", ToString(given)));
}

// The items of an input that is a list, or the text of one that is not.
struct Slot {
  // Points `cells` at the list, as a batch of one row.
  void Show(Cells& cells) {
    cells.size = size;
    cells.present = has_null ? present.data() : nullptr;
    cells.data = type.kind == Kind::kNumber
                     ? static_cast<const void*>(numbers.data())
                 : type.kind == Kind::kInteger || type.kind == Kind::kTime
                     ? static_cast<const void*>(integers.data())
                 : type.kind == Kind::kBoolean
                     ? static_cast<const void*>(booleans.data())
                     : texts.data();
    offsets[1] = size;
    cells.offsets = offsets;
    cells.list_present = list_present ? nullptr : &list_present;
  }

  template <typename T>
  void Add(std::vector<T>& items, T item) {
    if (size == items.size()) [[unlikely]]
      Grow(items);
    present[size] = 1;
    items[size++] = item;
  }

  template <typename T>
  [[gnu::noinline]] void Grow(std::vector<T>& items) {
    items.resize(2 * size);
    present.resize(2 * size);
  }

  Type type;
  bool has_null = false;
  uint8_t list_present = 1;
  uint32_t offsets[2] = {};
  size_t size = 0;
  // Never empty, so that an empty list has an address too. Only those of the
  // slot's kind grow.
  std::vector<uint8_t> present = {1};
  std::vector<double> numbers = {0};
  std::vector<int64_t> integers = {0};
  std::vector<uint8_t> booleans = {0};
  std::vector<std::string_view> texts = {""};
  internal::TextArena text;
  std::optional<internal::TimeReader> times;
  std::vector<char> bytes = std::vector<char>(32);
};

}  // namespace

absl::StatusOr<size_t> internal::FindField(const FittedTransform& fitted,
                                           Side side, std::string_view name,
                                           Type type) {
  const std::span<const Field> fields =
      side == Side::kInput ? fitted.inputs() : fitted.outputs();
  const std::string_view noun = side == Side::kInput ? "input" : "output";
  const auto exact = std::ranges::find_if(fields, [&](const Field& field) {
    return field.name == name && field.type == type;
  });
  if (exact != fields.end()) return exact - fields.begin();
  const auto named = std::ranges::find(fields, name, &Field::name);
  if (named != fields.end()) return WrongType(noun, *named, type);
  return absl::NotFoundError(absl::StrCat(
      "the transform has no ", noun, " '", name, "'; its ", noun, "s are ",
      fields.empty() ? "none" : "",
      absl::StrJoin(fields, ", ", [](std::string* out, const Field& field) {
        absl::StrAppend(out, "'", field.name, "'");
      })));
}

struct Row::State {
  explicit State(const FittedTransform& fitted)
      : workspace(fitted.internal_fitted().program) {
    for (const Field& field : fitted.inputs()) {
      inputs[field.name].push_back(slots.size());
      if (field.type.list) lists.push_back(slots.size());
      slots.push_back({.type = field.type});
      if (field.type.kind == Kind::kTime) slots.back().times.emplace(field);
    }
    for (const Field& field : fitted.outputs())
      outputs.emplace(field.name, outputs.size());
    if (const auto& sieve = fitted.internal_fitted().sieve)
      sifter.emplace(sieve);
  }

  internal::RowWorkspace workspace;
  std::optional<internal::Sifter> sifter;
  bool dropped = false;
  std::vector<Slot> slots;
  // The inputs that are lists.
  std::vector<size_t> lists;
  // A function may read one column as several types.
  absl::flat_hash_map<std::string_view, std::vector<size_t>> inputs;
  absl::flat_hash_map<std::string_view, size_t> outputs;
  // What InputsFor() gave last.
  std::vector<size_t> matches;
  // The first mistake since Run() or Clear().
  absl::Status mistake;
};

Row::Row(FittedTransform fitted)
    : fitted_(std::move(fitted)),
      state_(std::make_unique<State>(fitted_)),
      inputs_(state_->workspace.inputs().data()),
      outputs_(state_->workspace.values().data()) {}
Row::Row(Row&&) noexcept = default;
Row& Row::operator=(Row&&) noexcept = default;
Row::~Row() = default;

void Row::NoteForeignHandle() { state_->mistake.Update(ForeignHandle()); }

std::span<const size_t> Row::InputsFor(std::string_view name, Type given) {
  has_results_ = false;
  const auto named = state_->inputs.find(name);
  if (named == state_->inputs.end()) return {};
  state_->matches.clear();
  for (const size_t input : named->second) {
    if (internal::Takes(state_->slots[input].type, given))
      state_->matches.push_back(input);
  }
  if (state_->matches.empty()) {
    state_->mistake.Update(
        WrongType("input", fitted_.inputs()[named->second.front()], given));
  }
  return state_->matches;
}

absl::StatusOr<size_t> Row::OutputFor(std::string_view name, Type type) const {
  const auto named = state_->outputs.find(name);
  if (named != state_->outputs.end() &&
      fitted_.outputs()[named->second].type == type) {
    return named->second;
  }
  return internal::FindField(fitted_, internal::Side::kOutput, name, type);
}

void Row::SetNull(std::string_view name) {
  has_results_ = false;
  const auto named = state_->inputs.find(name);
  if (named == state_->inputs.end()) return;
  for (const size_t input : named->second) StoreNull(input);
}

void Row::StoreNull(size_t input) {
  inputs_[input].set = true;
  inputs_[input].present = 0;
  Slot& slot = state_->slots[input];
  if (!slot.type.list) return;
  BeginList(input);
  slot.list_present = 0;
}

void Row::StoreText(size_t input, std::string_view text) {
  // The text may be a result of the last row, and so lie in `bytes` already.
  std::vector<char>& bytes = state_->slots[input].bytes;
  if (text.size() > bytes.size()) [[unlikely]]
    bytes.resize(std::max(text.size(), 2 * bytes.size()));
  std::char_traits<char>::move(bytes.data(), text.data(), text.size());
  inputs_[input].Put(std::string_view(bytes.data(), text.size()));
}

std::optional<int64_t> Row::TimeCell(size_t input, absl::Time time) {
  const internal::TimeReader::Result cell =
      state_->slots[input].times->FromInstant(time);
  if (cell.ok()) return *cell;
  state_->mistake.Update(BadValue(fitted_.inputs()[input], cell.status()));
  return std::nullopt;
}

std::optional<int64_t> Row::TimeCell(size_t input, std::string_view text) {
  const internal::TimeReader::Result cell =
      state_->slots[input].times->FromText(text);
  if (cell.ok()) return *cell;
  state_->mistake.Update(BadValue(fitted_.inputs()[input], cell.status()));
  return std::nullopt;
}

void Row::BeginList(size_t input) {
  Slot& slot = state_->slots[input];
  slot.has_null = false;
  slot.list_present = 1;
  slot.size = 0;
  slot.text.Clear();
}

void Row::Add(size_t input, double item) {
  Slot& slot = state_->slots[input];
  slot.Add(slot.numbers, item);
}

void Row::Add(size_t input, int64_t item) {
  Slot& slot = state_->slots[input];
  slot.Add(slot.integers, item);
}

void Row::Add(size_t input, bool item) {
  Slot& slot = state_->slots[input];
  slot.Add<uint8_t>(slot.booleans, item);
}

void Row::Add(size_t input, std::string_view item) {
  Slot& slot = state_->slots[input];
  slot.Add(slot.texts, slot.text.Copy(item));
}

void Row::AddNull(size_t input) {
  Slot& slot = state_->slots[input];
  if (slot.type.kind == Kind::kText) {
    Add(input, std::string_view());
  } else if (slot.type.kind == Kind::kBoolean) {
    Add(input, false);
  } else if (slot.type.kind == Kind::kNumber) {
    Add(input, 0.0);
  } else {
    Add(input, int64_t{0});
  }
  slot.present[slot.size - 1] = 0;
  slot.has_null = true;
}

absl::Status Row::Run() {
  State& state = *state_;
  absl::Status status = std::exchange(state.mistake, absl::OkStatus());
  const std::span<internal::Register> inputs = state.workspace.inputs();
  for (internal::Register& input : inputs) {
    if (!input.set && status.ok()) [[unlikely]]
      status = NotSet(fitted_, &input - inputs.data());
    input.set = false;
  }
  for (const size_t i : state.lists) {
    Slot& slot = state.slots[i];
    if (slot.size > std::numeric_limits<uint32_t>::max()) [[unlikely]] {
      status.Update(absl::OutOfRangeError(
          absl::StrCat("the input '", fitted_.inputs()[i].name,
                       "' has 2^32 items or more")));
    }
    slot.Show(state.workspace.list_input(i));
  }
  if (state.sifter) [[unlikely]] {
    if (status.ok())
      status = state.sifter->Run(state.workspace.AsBatch()).status();
    state.dropped = status.ok() && state.sifter->kept().empty();
    has_results_ = false;
    if (state.dropped) return status;
  }
  if (status.ok()) status = state.workspace.Run();
  has_results_ = status.ok();
  return status;
}

bool Row::dropped() const { return state_->dropped; }

void Row::Clear() {
  for (internal::Register& input : state_->workspace.inputs())
    input.set = false;
  state_->mistake = absl::OkStatus();
  has_results_ = false;
}

const Cells& Row::ResultCells(size_t output) const {
  return *state_->workspace.results()[output];
}

internal::RowCells Row::ReadList(size_t output) const {
  const Cells& result = ResultCells(output);
  return {result.data, result.size, result.present, result.codes,
          !result.HasRow(0)};
}

absl::Status Row::WhyUnread(const FittedTransform& owner) const {
  if (!Owns(owner)) return ForeignHandle();
  if (dropped()) {
    return absl::FailedPreconditionError(
        "there is no result: the transform dropped the row; check dropped(), "
        "or select all_rows");
  }
  return absl::FailedPreconditionError(
      "there is no result: Run() has not succeeded since the inputs changed");
}

}  // namespace penstock::analysis
