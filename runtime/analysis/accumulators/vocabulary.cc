// From counts to a vocabulary: choosing the tokens, and their order.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/by_key.h"
#include "penstock/runtime/analysis/accumulators/keys.h"
#include "penstock/runtime/analysis/accumulators/radix.h"
#include "penstock/runtime/analysis/accumulators/states.h"
#include "penstock/runtime/analysis/accumulators/token_counts.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/large_vectors.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

constexpr int64_t kMaxApproximateTopK = 10'000'000;

// Reserved tokens that are integers are held as their 8 bytes.
using Options = VocabularyOptions<std::string>;

// A token with the key that it is being sorted by, in ascending order.
struct Ranked {
  uint64_t key;
  uint32_t id;
};

// Drops the tokens that are less frequent than `top_k` others.
void Select(size_t top_k, std::vector<Ranked>& tokens) {
  if (tokens.size() <= top_k) return;
  const auto last = tokens.begin() + (top_k - 1);
  std::ranges::nth_element(tokens, last, {}, &Ranked::key);
  std::erase_if(tokens, [limit = last->key](const Ranked& token) {
    return token.key > limit;
  });
}

constexpr size_t kFewTokens = 24;

// Sorts a few tokens into `sorted` by counting those before each, which takes
// no branch. Returns false if two have the same key.
bool RankByKey(std::span<const Ranked> tokens, std::span<Ranked> sorted) {
  size_t pairs = 0;
  for (const Ranked& token : tokens) {
    size_t before = 0;
    for (const Ranked& other : tokens) before += other.key < token.key;
    sorted[before] = token;
    pairs += before;
  }
  return 2 * pairs == tokens.size() * (tokens.size() - 1);
}

// Returns the tokens' ids by ascending key. Ties go by descending text.
std::vector<uint32_t> Order(std::vector<Ranked> tokens, const KeyList& texts) {
  using Group = std::span<Ranked>;
  std::vector<uint32_t> order;
  ReserveLarge(order, tokens.size());
  const auto by_text = [&](Group group, Group spare) {
    if (group.size() <= kFewTokens && RankByKey(group, spare)) {
      for (const Ranked& token : spare) order.push_back(token.id);
      return;
    }
    std::ranges::sort(group, [&](const Ranked& a, const Ranked& b) {
      return a.key != b.key ? a.key < b.key
                            : texts.Text(a.id) > texts.Text(b.id);
    });
    for (const Ranked& token : group) order.push_back(token.id);
  };
  const auto by_prefix = [&](Group group, Group spare) {
    for (Ranked& token : group) token.key = ~texts.Prefix(token.id);
    SplitByKey(
        group, spare, [](Group part) { return part.size() <= kFewTokens; },
        by_text);
  };
  std::vector<Ranked> spare;
  ResizeLarge(spare, tokens.size());
  SplitByKey<Ranked>(
      tokens, spare, [](Group part) { return part.size() == 1; }, by_prefix);
  return order;
}

KeyList InDecimal(const KeyList& integers) {
  KeyList texts;
  for (size_t id = 0; id < integers.size(); ++id)
    texts.Add(absl::StrCat(integers.Integer(id)));
  return texts;
}

absl::StatusOr<Frame> Extract(ByKey<Count>& total, const Options& options,
                              std::vector<std::string>& warnings) {
  PENSTOCK_ASSIGN_OR_RETURN(const Entries<Count>* const entries,
                            total.Distinct());
  const KeyList& keys = entries->keys;
  absl::flat_hash_map<std::string_view, double> reserved;
  for (const std::string& token : options.reserved_tokens) reserved[token] = 0;

  std::vector<Ranked> ranked;
  ReserveLarge(ranked, keys.size());
  double highest = 0;
  for (uint32_t id = 0; id < keys.size(); ++id) {
    const double count = entries->states[id].count;
    if (count == 0) continue;
    highest = std::max(highest, count);
    const auto found =
        reserved.empty() ? reserved.end() : reserved.find(keys.Text(id));
    if (found != reserved.end()) {
      found->second = count;
    } else if (count >= options.frequency_threshold) {
      // The bits of positive numbers are in the numbers' order.
      ranked.push_back({~std::bit_cast<uint64_t>(count), id});
    }
  }
  if (std::isinf(highest))
    return absl::OutOfRangeError(
        "the weights are too large: float64 overflows");
  if (highest == 0) {
    warnings.emplace_back(kNoValues);
  } else if (highest < options.frequency_threshold) {
    warnings.emplace_back("no token reaches the frequency threshold");
  }

  const size_t top_k = options.top_k ? *options.top_k : ranked.size();
  Select(top_k, ranked);
  const std::vector<uint32_t> order =
      total.key_kind() == Kind::kText
          ? Order(std::move(ranked), keys)
          : Order(std::move(ranked), InDecimal(keys));

  Array tokens("token", {total.key_kind()});
  Array counts("count", {Kind::kNumber});
  const size_t size = reserved.size() + std::min(top_k, order.size());
  // Longer tokens make the text grow as they come.
  constexpr size_t kUsualBytes = 8;
  tokens.Reserve(size, size * kUsualBytes);
  counts.Reserve(size);
  KeyList first;
  for (const std::string& token : options.reserved_tokens) {
    first.Add(token);
    first.CopyTo(first.size() - 1, tokens);
    counts.AddNumber(reserved[token]);
  }
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < std::min(top_k, order.size()); ++i) {
    if (i + kAhead < order.size()) {
      keys.Prefetch(order[i + kAhead]);
      __builtin_prefetch(&entries->states[order[i + kAhead]]);
    }
    keys.CopyTo(order[i], tokens);
    counts.AddNumber(entries->states[order[i]].count);
  }
  return FrameOf(std::move(tokens), std::move(counts));
}

// What is wrong with the options, or nothing.
std::string Check(Counting counting, const Options& options) {
  if (options.top_k && *options.top_k < 1)
    return absl::StrCat("top_k must be at least 1, but is ", *options.top_k);
  if (counting == Counting::kApproximate &&
      (!options.top_k || *options.top_k > kMaxApproximateTopK))
    return absl::StrCat("it needs a top_k from 1 to ", kMaxApproximateTopK);
  if (!(options.frequency_threshold >= 0))
    return absl::StrCat("frequency_threshold must be at least 0, but is ",
                        options.frequency_threshold);
  absl::flat_hash_map<std::string_view, size_t> places;
  for (const std::string& token : options.reserved_tokens) {
    const auto [earlier, added] = places.emplace(token, places.size());
    if (!added)
      return absl::StrCat("reserved tokens ", earlier->second, " and ",
                          places.size(), " are the same");
  }
  return "";
}

}  // namespace

NodePtr MakeVocabulary(Counting counting, NodePtr x, NodePtr weights,
                       const VocabularyOptions<std::string>& options) {
  const bool exact = counting == Counting::kExact;
  const char* name = exact ? "Vocabulary" : "ApproximateVocabulary";
  std::vector<NodePtr> inputs = {std::move(x)};
  if (weights) inputs.push_back(std::move(weights));
  if (std::string mistake = Check(counting, options); !mistake.empty())
    return MakeMistake(name, kTable, inputs, std::move(mistake));

  std::string parameters =
      Encode(options.top_k.value_or(0), options.frequency_threshold);
  for (const std::string& token : options.reserved_tokens)
    parameters += Encode(token);
  return MakeAnalyzer(
      name, kTable, inputs,
      exact ? CountTokens(inputs)
            : CountFrequentTokens(inputs,
                                  std::max<size_t>(4096, 4 * *options.top_k)),
      [options](Accumulator& total, std::vector<std::string>& warnings) {
        return Extract(static_cast<ByKey<Count>&>(total), options, warnings);
      },
      std::move(parameters));
}

NodePtr MakeVocabulary(Counting counting, NodePtr x, NodePtr weights,
                       const VocabularyOptions<int64_t>& options) {
  Options as_bytes = {options.top_k, options.frequency_threshold};
  for (const int64_t& token : options.reserved_tokens)
    as_bytes.reserved_tokens.emplace_back(BytesOf(token));
  return MakeVocabulary(counting, std::move(x), std::move(weights), as_bytes);
}

}  // namespace penstock::analysis::internal::analyzers
