// Text to tokens, tokens to text, and n-grams.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/kernels/unicode.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {
namespace {

using Text = std::string_view;

constexpr Type kText = {Kind::kText};
constexpr Type kTexts = {Kind::kText, true};
constexpr int64_t kMaxNGram = 64;

void AddWords(Text text, ListWriter<Text>& lists) {
  for (Text word; !(word = TakeWord(text)).empty();) lists.Add(word);
}

void AddParts(Text text, Text separator, ListWriter<Text>& lists) {
  if (text.empty()) return;
  for (size_t at; (at = text.find(separator)) != Text::npos;
       text.remove_prefix(at + separator.size())) {
    lists.Add(text.substr(0, at));
  }
  lists.Add(text);
}

absl::StatusOr<Kernel> Split(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const bool words = call.parameters.empty();
  const std::string separator(words ? Text() : parameters.GetText());
  if (!parameters.Done() || !HasTypes(call, kTexts, {kText})) return BadCall();
  if (!words && separator.empty())
    return absl::InvalidArgumentError("the separator is empty");
  return Kernel{[words, separator](OperandCells in, Buffer& out) {
    const Cells& texts = *in[0];
    auto& lists = KeptState<ListWriter<Text>>(out).Start();
    for (size_t row = 0; row < texts.rows; ++row) {
      const Text text = texts.Has(row) ? texts.Text(row) : Text();
      words ? AddWords(text, lists) : AddParts(text, separator, lists);
      lists.EndList(texts.Has(row));
    }
    return lists.Finish(out.cells);
  }};
}

void PresentTokens(const Cells& lists, size_t row, std::vector<Text>& tokens) {
  tokens.clear();
  for (size_t i = lists.Begin(row); i < lists.End(row); ++i) {
    if (lists.Has(i)) tokens.push_back(lists.Text(i));
  }
}

Text Joined(std::span<const Text> tokens, Text separator, TextArena& arena) {
  if (tokens.empty()) return "";
  if (tokens.size() == 1) return tokens[0];
  size_t bytes = (tokens.size() - 1) * separator.size();
  for (const Text token : tokens) bytes += token.size();
  char* const begin = arena.Allocate(bytes);
  char* end = begin + tokens[0].copy(begin, Text::npos);
  for (const Text token : tokens.subspan(1)) {
    end += separator.copy(end, Text::npos);
    end += token.copy(end, Text::npos);
  }
  return {begin, bytes};
}

absl::StatusOr<Kernel> Join(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const std::string separator(parameters.GetText());
  if (!parameters.Done() || !HasTypes(call, kText, {kTexts})) return BadCall();
  return Kernel{[separator](OperandCells in, Buffer& out) {
    const Cells& lists = *in[0];
    auto& tokens = KeptState<std::vector<Text>>(out);
    out.text.Clear();
    Text* texts = out.Values<Text>(lists.rows);
    out.cells.present = lists.list_present;
    for (size_t row = 0; row < lists.rows; ++row) {
      PresentTokens(lists, row, tokens);
      texts[row] = Joined(tokens, separator, out.text);
    }
    return absl::OkStatus();
  }};
}

struct NGramState {
  std::vector<Text> tokens;
  ListWriter<Text> lists;
};

absl::StatusOr<Kernel> NGrams(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto min = parameters.Get<int64_t>();
  const auto max = parameters.Get<int64_t>();
  const std::string separator(parameters.GetText());
  if (!parameters.Done() || !HasTypes(call, kTexts, {kTexts})) return BadCall();
  if (min < 1 || min > max || max > kMaxNGram) {
    return absl::InvalidArgumentError(
        absl::StrCat("it needs 1 <= min <= max <= ", kMaxNGram, ", but min is ",
                     min, " and max is ", max));
  }
  return Kernel{[min, max, separator](OperandCells in, Buffer& out) {
    auto& [tokens, lists] = KeptState<NGramState>(out);
    lists.Start();
    out.text.Clear();
    for (size_t row = 0; row < in[0]->rows; ++row) {
      PresentTokens(*in[0], row, tokens);
      for (size_t start = 0; start + min <= tokens.size(); ++start) {
        const auto run = std::span(tokens).subspan(
            start, std::min<size_t>(max, tokens.size() - start));
        // The shorter n-grams of a start are prefixes of the longest.
        const Text longest = Joined(run, separator, out.text);
        size_t bytes = 0;
        int64_t count = 0;
        for (const Text token : run) {
          bytes += token.size();
          if (++count >= min) lists.Add(longest.substr(0, bytes));
          bytes += separator.size();
        }
      }
      lists.EndList(in[0]->HasRow(row));
    }
    return lists.Finish(out.cells);
  }};
}

}  // namespace

void AddTokenKernels(KernelRegistry& kernels) {
  kernels["Split"] = Split;
  kernels["Join"] = Join;
  kernels["NGrams"] = NGrams;
}

}  // namespace penstock::analysis::internal
