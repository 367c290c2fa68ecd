#include "penstock/runtime/analysis/kernels/row_functions.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/row_function.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

constexpr char kRowFunction[] = "RowFunction";
// The name and the version come before the arguments.
constexpr size_t kFirstArgument = 2;

// The row functions of this process. Any thread may use it.
class RowFunctionRegistry {
 public:
  static RowFunctionRegistry& Get() {
    static auto* const kRegistry = new RowFunctionRegistry;
    return *kRegistry;
  }

  void Define(const std::string& name, int64_t version, RowFunctionCode code) {
    const std::lock_guard lock(mutex_);
    const RowFunctionCode::Address function = code.function;
    Definition& first = by_name_[name]
                            .try_emplace(version, Definition{std::move(code)})
                            .first->second;
    first.ambiguous |= first.code.function != function;
  }

  absl::StatusOr<RowFunctionCode> Find(const std::string& name,
                                       int64_t version) {
    const std::lock_guard lock(mutex_);
    const std::string what =
        absl::StrCat("version ", version, " of the row function '", name, "'");
    const auto named = by_name_.find(name);
    if (named == by_name_.end()) {
      return absl::NotFoundError(absl::StrCat(
          "this program lacks ", what,
          "; use a program that includes its RowFunction, or in a pipeline "
          "the tasks of a penstock_analysis with row_functions = True"));
    }
    const auto found = named->second.find(version);
    if (found == named->second.end()) {
      std::vector<int64_t> versions;
      for (const auto& [other, definition] : named->second)
        versions.push_back(other);
      return absl::NotFoundError(
          absl::StrCat("this program lacks ", what, ", and has only version ",
                       absl::StrJoin(versions, " and "),
                       "; define that one too, or fit again"));
    }
    if (!found->second.ambiguous) return found->second.code;
    return absl::FailedPreconditionError(absl::StrCat(
        "this program has two definitions of ", what,
        "; rename one, or write 'inline const' if it is in a header"));
  }

 private:
  struct Definition {
    RowFunctionCode code;
    // Whether other code was later given the same name and version.
    bool ambiguous = false;
  };

  std::mutex mutex_;
  std::map<std::string, std::map<int64_t, Definition>> by_name_;
};

struct RowFunctionCall {
  absl::Status operator()(std::span<const Cells* const> in, Buffer& out) const {
    Frame& frame = KeptState<Frame>(out);
    // Assigning keeps the memory of the last batch.
    frame = no_rows;
    for (size_t i = 0; i < code.parameters.size(); ++i)
      Append(*in[kFirstArgument + i], frame[i]);
    const size_t rows = in[0]->rows;
    try {
      for (size_t row = 0; row < rows; ++row) {
        PENSTOCK_RETURN_IF_ERROR(
            code.call(code.function, frame, row, frame.back()));
      }
    } catch (const std::exception& exception) {
      return absl::UnknownError(absl::StrCat("it threw: ", exception.what()));
    } catch (...) {
      return absl::UnknownError("it threw an exception");
    }
    if (frame.back().size() > INT32_MAX) return TooManyItems();
    View(frame.back(), 0, rows, 1, out);
    return absl::OkStatus();
  }

  RowFunctionCode code;
  // An empty array for each argument, and a last one for the results.
  Frame no_rows;
};

std::string SignatureText(const std::vector<Type>& parameters, Type result) {
  std::vector<std::string> names;
  for (const Type type : parameters) names.push_back(ToString(type));
  return absl::StrCat("(", absl::StrJoin(names, ", "), ") -> ",
                      ToString(result));
}

absl::StatusOr<Kernel> BindRowFunction(const KernelCall& call) {
  const auto& operands = call.operands;
  if (operands.size() < kFirstArgument || !call.parameters.empty() ||
      !IsScalar(operands[0]) || operands[0].type != Type{Kind::kText} ||
      !IsScalar(operands[1]) || operands[1].type != Type{Kind::kInteger})
    return BadCall();
  std::vector<Type> types;
  Frame no_rows;
  for (const Operand& operand : std::span(operands).subspan(kFirstArgument)) {
    if (!operand.type) return BadCall();
    types.push_back(*operand.type);
    no_rows.emplace_back("", *operand.type);
  }
  no_rows.emplace_back("", call.type);
  PENSTOCK_ASSIGN_OR_RETURN(
      RowFunctionCode code,
      RowFunctionRegistry::Get().Find(
          std::string(operands[0].constant->front().Text(0)),
          operands[1].constant->front().integers()[0]));
  if (code.parameters != types || code.result != call.type) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the row function was ", SignatureText(types, call.type),
        " in the fit, but is ", SignatureText(code.parameters, code.result),
        " in this program; give the changed function a new version"));
  }
  return Kernel{RowFunctionCall{std::move(code), std::move(no_rows)}};
}

}  // namespace

bool HasNull(const Array& array, size_t row) {
  for (size_t i = array.Begin(row); i < array.End(row); ++i) {
    if (array.IsNull(i)) return true;
  }
  return array.IsNullRow(row);
}

void DefineRowFunction(const std::string& name, int version,
                       RowFunctionCode code) {
  RowFunctionRegistry::Get().Define(name, version, std::move(code));
}

NodePtr MakeRowFunctionCall(const std::string& name, int version, Type result,
                            std::vector<NodePtr> arguments) {
  arguments.insert(arguments.begin(), {MakeLiteral(std::string_view(name)),
                                       MakeLiteral(int64_t{version})});
  const auto code = RowFunctionRegistry::Get().Find(name, version);
  if (code.ok()) return MakeMapper(kRowFunction, result, std::move(arguments));
  return MakeMistake(kRowFunction, result, std::move(arguments),
                     std::string(code.status().message()));
}

bool CallsRowFunction(std::span<const NodePtr> columns) {
  return std::ranges::any_of(InOrder(columns), [](const NodePtr& node) {
    return node->role == Node::Role::kMapper && node->name == kRowFunction;
  });
}

void AddRowFunctionKernel(KernelRegistry& kernels) {
  kernels[kRowFunction] = BindRowFunction;
}

}  // namespace penstock::analysis::internal
