#include "penstock/runtime/analysis/kernels/scalers.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/kernels/table_index.h"
#include "penstock/runtime/analysis/kernels/table_operands.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::At;

using Action = Fallback::Action;

enum class Method { kZScore, kMinMax };

// How to scale a column, a position or a key. kShift is the usual way.
struct Rule {
  Action action;
  // Under Action::kValue this is the result itself.
  double offset;
  double spread = 1;
};

Rule RuleOf(Fallback fallback) { return {fallback.action, fallback.value}; }

// Where scaled values go.
struct Range {
  explicit Range(const Scaling& scaling)
      : low(scaling.low), width(scaling.high - scaling.low) {}

  double Linear(const Rule& rule, double x) const {
    return low + (x - rule.offset) / rule.spread * width;
  }

  double Apply(const Rule& rule, double x) const {
    if (rule.action == Action::kShift) [[likely]]
      return Linear(rule, x);
    if (rule.action == Action::kSigmoid)
      return low + width / (1 + std::exp(-x));
    return rule.action == Action::kValue && !std::isnan(x) ? rule.offset : x;
  }

  double low;
  double width;
};

// A spread of up to this share of the values' size is taken for rounding. It is
// 16 to 32 steps of a float64, which leaves room for a few operations.
constexpr double kRoundingShare = 16 * std::numeric_limits<double>::epsilon();

// Makes rules of a scaler's statistics.
struct Rules {
  absl::StatusOr<Rule> Empty() const {
    if (scaling.empty.action != Action::kError) return RuleOf(scaling.empty);
    return absl::InvalidArgumentError(
        "the fit saw no values; the option `empty` can say what to give");
  }

  absl::StatusOr<Rule> Of(size_t index) const {
    if (index >= first.size() || first.IsNull(index) || second.IsNull(index))
      return Empty();
    const double offset = NumberAt(first, index);
    const double spread = method == Method::kZScore
                              ? std::sqrt(NumberAt(second, index))
                              : NumberAt(second, index) - offset;
    if (!std::isfinite(offset) || !std::isfinite(spread)) {
      return absl::InvalidArgumentError(
          "the spread of the values is not finite; Clip() can bound them");
    }
    if (spread > rounding * std::fabs(offset))
      return Rule{Action::kShift, offset, spread};
    if (scaling.constant.action == Action::kShift)
      return Rule{Action::kShift, offset};
    if (scaling.constant.action != Action::kError)
      return RuleOf(scaling.constant);
    return absl::InvalidArgumentError(
        absl::StrCat("each value of the fit is ", offset,
                     "; the option `constant` can say what to give"));
  }

  Method method;
  Scaling scaling;
  const Array& first;
  const Array& second;
  // The share of the offset up to which a spread counts as none.
  double rounding;
};

// Checks all but the key and the form of the statistics.
absl::StatusOr<Rules> RulesOf(Method method, const KernelCall& call,
                              size_t operands) {
  Decoder in(call.parameters);
  Scaling scaling = {in.Get<double>(), in.Get<double>()};
  for (Fallback* fallback :
       {&scaling.constant, &scaling.empty, &scaling.unseen}) {
    *fallback = {in.Get<Action>(), in.Get<double>()};
  }
  if (!in.Done() || !scaling.Fault().empty() ||
      call.operands.size() != operands)
    return BadCall();
  const auto& x = call.operands[0].type;
  const Frame* first = call.operands[operands - 2].constant;
  const Frame* second = call.operands[operands - 1].constant;
  if (!x || !HoldsNumbers(*x) || call.type != Type{Kind::kNumber, x->list} ||
      !first || first->empty() || !second || second->empty())
    return BadCall();
  const bool exact = x->kind == Kind::kInteger || call.version == 1;
  const Rules rules = {method, scaling, first->back(), second->back(),
                       exact ? 0 : kRoundingShare};
  if (!HoldsNumbers(rules.first.type()) ||
      rules.first.type() != rules.second.type() ||
      rules.first.size() != rules.second.size())
    return BadCall();
  return rules;
}

// A kernel for the kind of the call's x.
template <template <typename> typename Scaler, typename... Arguments>
Kernel ForKind(const KernelCall& call, Arguments... arguments) {
  const Operand& x = call.operands[0];
  if (x.type->kind == Kind::kInteger)
    return {Scaler<int64_t>{std::move(arguments)...}, {x.shape.width}};
  return {Scaler<double>{std::move(arguments)...}, {x.shape.width}};
}

template <typename T>
struct WholeScaler {
  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const T* __restrict x = in[0]->values<T>();
    double* __restrict result = out.Like<double>(*in[0]);
    const size_t size = in[0]->size;
    if (rule.action == Action::kShift) {
      for (size_t i = 0; i < size; ++i)
        result[i] = range.Linear(rule, static_cast<double>(x[i]));
      return absl::OkStatus();
    }
    for (size_t i = 0; i < size; ++i)
      result[i] = range.Apply(rule, static_cast<double>(x[i]));
    if (rule.action == Action::kNull) std::fill_n(out.Present(), size, 0);
    return absl::OkStatus();
  }

  // The action must be kShift.
  bool operator()(const Register* const* in, Register& out) const {
    const Register& x = *in[0];
    out.value.number = range.Linear(rule, static_cast<double>(x.Get<T>()));
    out.present = x.present;
    return true;
  }

  Range range;
  Rule rule;
};

absl::StatusOr<Kernel> ScaleWhole(Method method, const KernelCall& call) {
  PENSTOCK_ASSIGN_OR_RETURN(const Rules rules, RulesOf(method, call, 3));
  PENSTOCK_ASSIGN_OR_RETURN(const Rule rule, rules.Of(0));
  const Range range(rules.scaling);
  Kernel kernel = ForKind<WholeScaler>(call, range, rule);
  if (rule.action != Action::kShift) return kernel;
  if (call.operands[0].type->kind == Kind::kInteger) {
    kernel.run_one = WholeScaler<int64_t>{range, rule};
  } else {
    kernel.run_one = WholeScaler<double>{range, rule};
  }
  return kernel;
}

template <typename T>
struct ElementwiseScaler {
  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const Cells& x = *in[0];
    PENSTOCK_RETURN_IF_ERROR(CheckLengths(x, rules.size()));
    auto* result = out.Like<double>(x);
    uint8_t* present = OwnPresent(out);
    for (size_t i = 0; i < x.size;) {
      for (const Rule& rule : rules) {
        result[i] = range.Apply(rule, static_cast<double>(x.values<T>()[i]));
        present[i++] &= rule.action != Action::kNull;
      }
    }
    return absl::OkStatus();
  }

  Range range;
  std::vector<Rule> rules;
};

absl::StatusOr<Kernel> ScaleElementwise(Method method, const KernelCall& call) {
  PENSTOCK_ASSIGN_OR_RETURN(const Rules rules, RulesOf(method, call, 3));
  if (!call.type.list) return BadCall();
  if (rules.first.size() == 0) return ScaleWhole(method, call);
  std::vector<Rule> all;
  for (size_t i = 0; i < rules.first.size(); ++i) {
    const absl::StatusOr<Rule> rule = rules.Of(i);
    if (!rule.ok()) return At(absl::StrCat("position ", i), rule.status());
    all.push_back(*rule);
  }
  Kernel kernel =
      ForKind<ElementwiseScaler>(call, Range(rules.scaling), std::move(all));
  kernel.shape.width = rules.first.size();
  return kernel;
}

template <typename T>
struct PerKeyScaler {
  struct State {
    TableIndex::Memory memory;
    Block places;
  };

  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    const Cells& x = *in[0];
    const Cells& keys = *in[1];
    auto& state = StateIn<State>(out);
    auto* places = state.places.template Get<int64_t>(keys.size);
    index->Find(keys, state.memory, places);
    auto* result = out.Like<double>(x);
    uint8_t* present = OwnPresent(out);
    for (size_t row = 0; row < x.rows; ++row) {
      const size_t length = x.End(row) - x.Begin(row);
      if (!keys.HasRow(row) || !x.HasRow(row)) {
        std::fill_n(result + x.Begin(row), length, 0.0);
        std::fill_n(present + x.Begin(row), length, 0);
        continue;
      }
      if (keys.offsets && keys.End(row) - keys.Begin(row) != length) {
        return absl::InvalidArgumentError(absl::StrCat(
            "a list has a length of ", length, ", but its keys of ",
            keys.End(row) - keys.Begin(row)));
      }
      size_t key = keys.Begin(row);
      for (size_t i = x.Begin(row); i < x.End(row);
           ++i, key += keys.offsets != nullptr) {
        const Rule& rule = rules[places[key]];
        result[i] = range.Apply(rule, static_cast<double>(x.values<T>()[i]));
        present[i] &= keys.Has(key) && rule.action != Action::kNull;
        if (rule.action == Action::kError && present[i]) {
          return absl::InvalidArgumentError(
              absl::StrCat("the fit saw no values for the key ",
                           QuoteKey(keys, key_kind, key),
                           "; the option `unseen` can say what to give"));
        }
      }
    }
    return absl::OkStatus();
  }

  Range range;
  Kind key_kind;
  std::shared_ptr<const TableIndex> index;
  // There is a rule for each row of the tables, and a last one for unseen keys.
  std::vector<Rule> rules;
};

// The two tables have the same keys in the same order.
absl::StatusOr<Kernel> ScalePerKey(Method method, const KernelCall& call) {
  PENSTOCK_ASSIGN_OR_RETURN(const Rules rules, RulesOf(method, call, 4));
  const Frame* table = KeyedTableOf(call.operands[2], call.operands[1]);
  if (!table || (call.operands[1].type->list && !call.type.list))
    return BadCall();
  const Array& keys = table->front();
  if (keys.size() == 0) {
    PENSTOCK_RETURN_IF_ERROR(rules.Empty().status());
  }
  std::vector<Rule> all;
  for (size_t row = 0; row < keys.size(); ++row) {
    const absl::StatusOr<Rule> rule = rules.Of(row);
    if (!rule.ok())
      return At(absl::StrCat("key ", QuoteKey(keys, row)), rule.status());
    all.push_back(*rule);
  }
  all.push_back(
      RuleOf(all.empty() ? rules.scaling.empty : rules.scaling.unseen));
  return ForKind<PerKeyScaler>(
      call, Range(rules.scaling), keys.type().kind,
      std::make_shared<const TableIndex>(keys, keys.size()), std::move(all));
}

}  // namespace

std::string_view Scaling::Fault() const {
  if (!(low < high) || !std::isfinite(high - low))
    return "low must be less than high, and both finite";
  if (std::max({constant.action, empty.action, unseen.action}) > Action::kShift)
    return "a fallback has no known action";
  if (empty.action == Action::kShift || unseen.action == Action::kShift)
    return "only the option `constant` can be Fallback::Shift()";
  return "";
}

std::string Scaling::ToBytes() const {
  return Encode(low, high, constant.action, constant.value, empty.action,
                empty.value, unseen.action, unseen.value);
}

bool IsScaler(std::string_view mapper) {
  return absl::StrContains(mapper, "ZScore") ||
         absl::StrContains(mapper, "ScaleByMinMax");
}

void AddScalerKernels(KernelRegistry& kernels) {
  for (const auto& [name, method] :
       {std::pair("ZScore", Method::kZScore),
        std::pair("ScaleByMinMax", Method::kMinMax)}) {
    kernels[name] = std::bind_front(ScaleWhole, method);
    kernels[absl::StrCat("Elementwise", name)] =
        std::bind_front(ScaleElementwise, method);
    kernels[absl::StrCat(name, "PerKey")] =
        std::bind_front(ScalePerKey, method);
  }
}

}  // namespace penstock::analysis::internal
