// Functions of plain text, and its hash.

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
#include "penstock/runtime/analysis/kernels/itemwise.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/kernels/text_function.h"
#include "penstock/runtime/analysis/kernels/unicode.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/sdk/base/utf8.h"
#include "xxhash.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::BytesOfCharacters;
using ::penstock::internal::CountCharacters;

using Text = std::string_view;

bool Contains(Text text, Text part) { return text.find(part) != Text::npos; }
bool StartsWith(Text text, Text prefix) { return text.starts_with(prefix); }
bool EndsWith(Text text, Text suffix) { return text.ends_with(suffix); }

Text Strip(Text text, TextArena&) {
  const Text first = TakeWord(text);
  const char* end = text.data();
  while (!TakeWord(text).empty()) end = text.data();
  return {first.data(), end};
}

template <Text (*kFunction)(Text, TextArena&)>
absl::StatusOr<Kernel> TextToText(const KernelCall& call) {
  return TextKernel<Text>(call, kFunction);
}

absl::StatusOr<Kernel> TextLength(const KernelCall& call) {
  return TextKernel<int64_t>(call, [](Text text, TextArena&) {
    return static_cast<int64_t>(CountCharacters(text));
  });
}

absl::StatusOr<Kernel> Substring(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto start = parameters.Get<int64_t>();
  const auto length = parameters.Get<int64_t>();
  if (!parameters.Done()) return BadCall();
  if (length < 0)
    return absl::InvalidArgumentError(
        absl::StrCat("the length must be at least 0, not ", length));
  return TextKernel<Text>(call, [start, length](Text text, TextArena&) {
    const int64_t skipped =
        start >= 0
            ? start
            : std::max<int64_t>(
                  0, static_cast<int64_t>(CountCharacters(text)) + start);
    text.remove_prefix(BytesOfCharacters(text, skipped));
    return text.substr(0, BytesOfCharacters(text, length));
  });
}

absl::StatusOr<Kernel> Replace(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const std::string part(parameters.GetText());
  const std::string replacement(parameters.GetText());
  if (!parameters.Done()) return BadCall();
  if (part.empty())
    return absl::InvalidArgumentError("the text to replace is empty");
  return TextKernel<Text>(
      call, [part, replacement](Text text, TextArena& arena) {
        size_t count = 0;
        for (size_t at = 0; (at = text.find(part, at)) != Text::npos;
             at += part.size())
          ++count;
        if (count == 0) return text;
        char* const begin = arena.Allocate(text.size() - count * part.size() +
                                           count * replacement.size());
        char* end = begin;
        for (; count > 0; --count) {
          const size_t at = text.find(part);
          end += text.copy(end, at);
          end += replacement.copy(end, replacement.size());
          text.remove_prefix(at + part.size());
        }
        return Text(begin, end + text.copy(end, text.size()));
      });
}

absl::Status RunConcat(OperandCells in, Buffer& out) {
  out.text.Clear();
  Text* texts = out.Like<Text>(*in[0]);
  for (const Cells* cells : in) AddNullsOf(*cells, out);
  for (size_t i = 0; i < out.cells.size; ++i) {
    size_t bytes = 0;
    for (const Cells* cells : in) bytes += cells->Text(i).size();
    char* place = out.text.Allocate(bytes);
    texts[i] = {place, bytes};
    for (const Cells* cells : in)
      place += cells->Text(i).copy(place, Text::npos);
  }
  return absl::OkStatus();
}

absl::StatusOr<Kernel> Concat(const KernelCall& call) {
  if (call.operands.empty() ||
      !HasKinds(call, Kind::kText,
                std::vector(call.operands.size(), Kind::kText)))
    return BadCall();
  return OverItems(call, {RunConcat});
}

absl::StatusOr<Kernel> HashBucket(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto buckets = parameters.Get<int64_t>();
  const auto seed = parameters.Get<uint64_t>();
  if (!parameters.Done()) return BadCall();
  if (buckets < 1)
    return absl::InvalidArgumentError(absl::StrCat(
        "the number of buckets must be at least 1, not ", buckets));
  const auto bucket = [buckets, seed](Text text, TextArena&) {
    return static_cast<int64_t>(
        XXH3_64bits_withSeed(text.data(), text.size(), seed) %
        static_cast<uint64_t>(buckets));
  };
  return TextKernel<int64_t>(call, bucket,
                             {.min_id = 0, .max_id = buckets - 1});
}

}  // namespace

void AddTextKernels(KernelRegistry& kernels) {
  kernels["Lower"] = TextToText<InLowerCase>;
  kernels["Upper"] = TextToText<InUpperCase>;
  kernels["Strip"] = TextToText<Strip>;
  kernels["TextLength"] = TextLength;
  kernels["Substring"] = Substring;
  kernels["Replace"] = Replace;
  kernels["Concat"] = Concat;
  kernels["Contains"] = ItemKernel<Contains>;
  kernels["StartsWith"] = ItemKernel<StartsWith>;
  kernels["EndsWith"] = ItemKernel<EndsWith>;
  kernels["HashBucket"] = HashBucket;
}

}  // namespace penstock::analysis::internal
