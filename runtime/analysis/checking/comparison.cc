#include "penstock/runtime/analysis/checking/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/checking/wording.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

// Returns `text` in small letters, with a capital at the start of each word.
std::string TitleCase(std::string_view text) {
  std::string title = absl::AsciiStrToLower(text);
  for (size_t i = 0; i < title.size(); ++i) {
    if (i == 0 || title[i - 1] == ' ') title[i] = absl::ascii_toupper(title[i]);
  }
  return title;
}

// Returns the common token of training that differs from `token` only in case
// or in the spaces around it. Where the profile has only a hash, it tries the
// usual spellings.
std::optional<std::string> FormerSpelling(const TrainedInput& input,
                                          std::string_view token) {
  token = absl::StripAsciiWhitespace(token);
  for (const std::optional<std::string_view>& text : input.token_texts) {
    if (text && absl::EqualsIgnoreCase(*text, token)) return std::string(*text);
  }
  const std::vector<uint32_t>& known = input.profile->tokens;
  for (const std::string& guess :
       {std::string(token), absl::AsciiStrToLower(token),
        absl::AsciiStrToUpper(token), TitleCase(token)}) {
    if (std::ranges::find(known, TokenHash(guess)) != known.end()) return guess;
  }
  return std::nullopt;
}

// The items of one list are alike, so they count for no more than their row.
double IndependentValues(int64_t values, int64_t rows, int64_t null_rows) {
  return static_cast<double>(std::min(values, rows - null_rows));
}

class Checks {
 public:
  Checks(const TrainedInput& input, const Tally& tally,
         const ValidateOptions& options, ComparedColumn& result)
      : input_(input),
        profile_(*input.profile),
        tally_(tally),
        now_(tally.extent),
        options_(options),
        result_(result) {}

  void Run() {
    CheckNulls();
    if (now_.values == 0 || profile_.sampled == 0) return;
    if (profile_.categorical()) {
      const std::vector<TokenCount> unknown = tally_.CommonUnknownTokens();
      CheckUnknown(unknown);
      CheckDrift(TokenBars(TestedTokens(), {}));
      constexpr size_t kDrawn = 15;
      result_.bars = TokenBars(kDrawn, unknown);
    } else {
      CheckRange();
      for (size_t bin = 0; bin < profile_.counts.size(); ++bin)
        result_.bars.push_back({BinText(profile_, bin), SharesAt(bin)});
      if (!moves_on()) CheckDrift(result_.bars);
    }
  }

 private:
  // A column has at most this many tests, which share its significance.
  static constexpr int kTests = 4;
  // A finding names this many tokens at most.
  static constexpr size_t kNamed = 3;

  // New times are expected to be later than those of training.
  bool moves_on() const { return profile_.type.kind == Kind::kTime; }

  bool Exceeds(double change, double limit, double chance) const {
    return change > limit && (options_.significance >= 1 ||
                              chance < options_.significance / kTests);
  }

  void Report(Fault fault, std::string message) {
    result_.findings.push_back({profile_.name, fault, std::move(message)});
  }

  SampleSizes Sizes(int64_t trained) const {
    return {IndependentValues(trained, profile_.rows, profile_.null_rows),
            IndependentValues(now_.values, now_.rows, now_.null_rows)};
  }

  Shares SharesOf(int64_t sampled, int64_t now) const {
    return {ShareOf(sampled, profile_.sampled), ShareOf(now, now_.values)};
  }
  Shares SharesAt(size_t bin) const {
    return SharesOf(profile_.counts[bin], tally_.counts[bin]);
  }

  void CheckNulls() {
    if (now_.rows == 0 || profile_.rows == 0) return;
    const Shares nulls = {ShareOf(profile_.null_rows, profile_.rows),
                          ShareOf(now_.null_rows, now_.rows)};
    const double chance = ChanceOf(nulls, {static_cast<double>(profile_.rows),
                                           static_cast<double>(now_.rows)});
    if (Exceeds(std::abs(nulls.now - nulls.training), options_.max_null_change,
                chance)) {
      Report(Fault::kNulls,
             absl::StrCat(Percent(nulls.now), " of the rows are null, against ",
                          Percent(nulls.training), " in training"));
    }
  }

  void CheckRange() {
    const double share =
        ShareOf(tally_.below + (moves_on() ? 0 : tally_.above), now_.values);
    if (!Exceeds(share, options_.max_out_of_range,
                 ChanceOfOutliers(share, Sizes(profile_.values)))) {
      return;
    }
    const Kind kind = profile_.type.kind;
    Report(Fault::kRange,
           absl::StrCat(
               Percent(share), " of the values are ",
               moves_on() ? "before" : "outside", " the range of training, ",
               RangeText(profile_.low, profile_.high, kind),
               "; the range is now ", RangeText(now_.min, now_.max, kind)));
  }

  // Many rare tokens can hide one new one, so the most common is tested alone.
  void CheckUnknown(const std::vector<TokenCount>& common) {
    const auto exceeds = [&](Shares shares) {
      return Exceeds(shares.now - shares.training, options_.max_unknown,
                     ChanceOf(shares, Sizes(profile_.sampled)));
    };
    const Shares all = SharesOf(profile_.surprises, tally_.unknown);
    const Shares first =
        SharesOf(std::min(profile_.rare_count, profile_.counts.back()),
                 common.empty() ? 0 : common[0].count);
    if (!exceeds(all) && !exceeds(first)) return;
    std::vector<std::string> named;
    for (size_t i = 0; i < std::min(common.size(), kNamed); ++i) {
      const auto former = FormerSpelling(input_, common[i].token);
      named.push_back(absl::StrCat(
          Quoted(common[i].token), " (",
          Percent(ShareOf(common[i].count, now_.values)),
          former ? ", spelled " + Quoted(*former) + " in training" : "", ")"));
    }
    Report(Fault::kUnknown,
           absl::StrCat(Percent(all.now),
                        " of the values are tokens that were absent or rare in "
                        "training",
                        named.empty() ? "" : ", such as ",
                        absl::StrJoin(named, ", ")));
  }

  // A token that only just made the list owes part of its count to luck, and
  // would look like drift. So only the first tokens are tested one by one.
  size_t TestedTokens() const {
    const int64_t least = std::min<int64_t>(20, profile_.sampled / 10);
    size_t tested = 0;
    while (tested < profile_.tokens.size() && profile_.counts[tested] >= least)
      ++tested;
    return tested;
  }

  std::string TokenLabel(size_t place) const {
    if (const auto& text = input_.token_texts[place]) return Quoted(*text);
    if (const auto& text = tally_.token_texts[place]) return Quoted(*text);
    return absl::StrCat("training's token no. ", place + 1);
  }

  // Gives bars for the first `known` tokens and the first unknown ones, and
  // one for the rest.
  std::vector<Bar> TokenBars(size_t known,
                             const std::vector<TokenCount>& unknown) const {
    std::vector<Bar> bars;
    int64_t other_sampled = profile_.sampled;
    int64_t other_now = now_.values;
    for (size_t i = 0; i < std::min(known, profile_.tokens.size()); ++i) {
      bars.push_back({TokenLabel(i), SharesAt(i)});
      other_sampled -= profile_.counts[i];
      other_now -= tally_.counts[i];
    }
    for (size_t i = 0; i < std::min(unknown.size(), kNamed); ++i) {
      bars.push_back({Quoted(unknown[i].token), SharesOf(0, unknown[i].count)});
      other_now -= unknown[i].count;
    }
    if (other_sampled + other_now > 0)
      bars.push_back({"other tokens", SharesOf(other_sampled, other_now)});
    return bars;
  }

  void CheckDrift(const std::vector<Bar>& bars) {
    std::vector<Shares> bins;
    for (const Bar& bar : bars) bins.push_back(bar.shares);
    const double drift = Distance(bins);
    result_.drift = drift;
    if (!Exceeds(drift, options_.max_drift,
                 ChanceOf(bins, Sizes(profile_.sampled)))) {
      return;
    }
    const auto [fallen, risen] = std::ranges::minmax_element(
        bars, {},
        [](const Bar& bar) { return bar.shares.now - bar.shares.training; });
    const auto change = [](const Bar& bar) {
      return absl::StrCat("[", bar.label, "] went from ",
                          Percent(bar.shares.training), " to ",
                          Percent(bar.shares.now));
    };
    Report(Fault::kDrift,
           absl::StrCat(Percent(drift), " of the values have moved: ",
                        change(*risen), ", and ", change(*fallen)));
  }

  const TrainedInput& input_;
  const InputProfile& profile_;
  const Tally& tally_;
  const Extent& now_;
  const ValidateOptions& options_;
  ComparedColumn& result_;
};

}  // namespace

ComparedColumn Compare(const TrainedInput& input, const SurveyedColumn& column,
                       const ValidateOptions& options) {
  ComparedColumn result = {input.field, input.profile, column.tally.extent};
  const bool lost = absl::IsNotFound(column.error);
  if (!column.error.ok() && !(lost && input.fit_only)) {
    result.findings.push_back({input.field.name,
                               lost ? Fault::kLost : Fault::kType,
                               std::string(column.error.message())});
  }
  if (input.profile) Checks(input, column.tally, options, result).Run();
  return result;
}

std::string Verdict(const Comparison& comparison) {
  const auto faults = std::ssize(comparison.findings);
  return absl::StrCat(faults == 0 ? "no faults" : CountOf(faults, "fault"),
                      " in ", CountOf(comparison.rows, "row"), " and ",
                      CountOf(std::ssize(comparison.columns), "column"));
}

}  // namespace penstock::analysis::internal
