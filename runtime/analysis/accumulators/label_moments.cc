#include "penstock/runtime/analysis/accumulators/label_moments.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/by_key.h"
#include "penstock/runtime/analysis/accumulators/keys.h"
#include "penstock/runtime/analysis/accumulators/states.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

// A key within a fold. As text it is a byte for the fold, a byte that is 1 if
// the key is null, and the key's bytes.
struct KeyInFold {
  static constexpr size_t kHead = 2;

  // `text` has at least kHead bytes.
  static KeyInFold Of(std::string_view text) {
    return {static_cast<uint8_t>(text[0]), text[1] != 0, text.substr(kHead)};
  }
  std::string_view ToText(TextArena& arena) const {
    char* text = arena.Allocate(kHead + key.size());
    text[0] = static_cast<char>(fold);
    text[1] = static_cast<char>(null);
    return {text, kHead + key.copy(text + kHead, key.size())};
  }

  uint8_t fold;
  bool null;
  std::string_view key;
};

// Keeps the moments of the labels for each KeyInFold. Its columns are the key,
// the label and the fold.
class LabelMoments final : public ByKey<Moments> {
 public:
  explicit LabelMoments(Kind kind) : ByKey(Kind::kText), kind_(kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& keys = *columns[0];
    const Cells& labels = *columns[1];
    const Cells& folds = *columns[2];
    arena_.Clear();
    texts_.clear();
    labels_.clear();
    for (size_t row = 0; row < keys.rows; ++row) {
      const double label = labels.values<double>()[row];
      if (!labels.Has(row) || !std::isfinite(label)) continue;
      const int64_t fold = folds.values<int64_t>()[row];
      if (!folds.Has(row) || fold < 0 || fold >= kMaxFolds) {
        return absl::InvalidArgumentError(absl::StrCat(
            "a row with a label needs a fold from 0 to ", kMaxFolds - 1,
            ", but one has ", folds.Has(row) ? absl::StrCat(fold) : "null"));
      }
      KeyInFold place = {static_cast<uint8_t>(fold), !keys.Has(row)};
      if (!place.null) {
        place.key = kind_ == Kind::kText ? keys.Text(row)
                                         : BytesOf(keys.values<int64_t>()[row]);
      }
      texts_.push_back(place.ToText(arena_));
      labels_.push_back(label);
    }
    if (texts_.empty()) return absl::OkStatus();
    PENSTOCK_ASSIGN_OR_RETURN(
        const Places places,
        FindByValue({texts_.size(), texts_.size(), texts_.data()}));
    for (size_t i = 0; i < labels_.size(); ++i)
      places.states[places.ids[i]].Add(labels_[i]);
    return absl::OkStatus();
  }

 private:
  Kind kind_;
  // These belong to the current batch.
  TextArena arena_;
  std::vector<std::string_view> texts_;
  std::vector<double> labels_;
};

// Returns the moments of all folds, and then for each fold those of all the
// others. It only ever merges. Subtracting a fold from the total would leave a
// trace of its labels in the rounding.
std::vector<Moments> AllAndAllButEach(const std::vector<Moments>& folds) {
  std::vector<Moments> results(folds.size() + 1);
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    results[fold + 1] = results[0];
    results[0].Merge(folds[fold]);
  }
  Moments after;
  for (size_t fold = folds.size(); fold > 0; --fold) {
    results[fold].Merge(after);
    after.Merge(folds[fold - 1]);
  }
  return results;
}

// Draws the mean of a key's labels towards that of all labels.
absl::StatusOr<double> Shrunk(const Moments& own, const Moments& all,
                              std::optional<double> smooth) {
  PENSTOCK_ASSIGN_OR_RETURN(const double prior, all.Mean());
  if (own.empty()) return prior;
  if (!smooth) {
    PENSTOCK_ASSIGN_OR_RETURN(const double variance, all.Variance());
    if (variance == 0) return prior;
    smooth = own.squares / own.count / variance;
  }
  PENSTOCK_ASSIGN_OR_RETURN(const double mean, own.Mean());
  return std::lerp(prior, mean, own.count / (own.count + *smooth));
}

// Turns the moments of all the data into lists of encodings.
class Encodings {
 public:
  static absl::StatusOr<Encodings> Of(Accumulator& total, Kind kind,
                                      std::optional<double> smooth) {
    PENSTOCK_ASSIGN_OR_RETURN(const Entries<Moments>* const entries,
                              static_cast<LabelMoments&>(total).Distinct());
    Encodings result(kind, smooth);
    for (size_t id = 0; id < entries->states.size(); ++id) {
      const std::string_view text = entries->keys.Text(id);
      if (text.size() < KeyInFold::kHead)
        return absl::DataLossError("a partial result is malformed");
      const Entry entry = {KeyInFold::Of(text), &entries->states[id]};
      (entry.null ? result.nulls_ : result.keyed_).push_back(entry);
    }
    PENSTOCK_RETURN_IF_ERROR(result.Prepare());
    return result;
  }

  absl::StatusOr<Frame> OfKeys(std::vector<std::string>& warnings) const {
    Array keys("key", {kind_});
    Array values("value", {Kind::kNumber, true});
    for (auto first = keyed_.begin(); first != keyed_.end();) {
      const auto last = std::find_if(first, keyed_.end(), [&](const Entry& e) {
        return e.key != first->key;
      });
      kind_ == Kind::kText ? keys.AddText(first->key)
                           : keys.AddInteger(first->Integer());
      PENSTOCK_RETURN_IF_ERROR(AddList({first, last}, values));
      first = last;
    }
    if (!keyed_.empty() && keys.size() == keyed_.size()) {
      warnings.emplace_back(
          "no key is in two folds, so the training rows learn nothing from "
          "their keys, while new rows do");
    }
    return FrameOf(std::move(keys), std::move(values));
  }

  absl::StatusOr<Frame> OfOthers() const {
    Array rows("row", {Kind::kNumber, true});
    PENSTOCK_RETURN_IF_ERROR(AddList(nulls_, rows));
    PENSTOCK_RETURN_IF_ERROR(AddList({}, rows));
    return FrameOf(std::move(rows));
  }

 private:
  struct Entry : KeyInFold {
    int64_t Integer() const { return Decoder(key).Get<int64_t>(); }

    const Moments* moments;
  };

  Encodings(Kind kind, std::optional<double> smooth)
      : kind_(kind), smooth_(smooth) {}

  absl::Status Prepare() {
    std::ranges::sort(keyed_, [&](const Entry& a, const Entry& b) {
      return kind_ == Kind::kText ? a.key < b.key : a.Integer() < b.Integer();
    });
    std::vector<Moments> folds;
    for (const auto* entries : {&keyed_, &nulls_}) {
      for (const Entry& entry : *entries) {
        if (entry.fold >= folds.size()) folds.resize(size_t{entry.fold} + 1);
        folds[entry.fold].Merge(*entry.moments);
      }
    }
    if (folds.empty()) return absl::InvalidArgumentError("no row has a label");
    priors_ = AllAndAllButEach(folds);
    if (priors_.back().empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("all rows with a label are in fold ", folds.size() - 1,
                       ", but cross-fitting needs two folds or more"));
    }
    return absl::OkStatus();
  }

  // `entries` are those of one key.
  absl::Status AddList(std::span<const Entry> entries, Array& lists) const {
    std::vector<Moments> folds(priors_.size() - 1);
    for (const Entry& entry : entries) folds[entry.fold] = *entry.moments;
    const std::vector<Moments> own = AllAndAllButEach(folds);
    for (size_t i = 0; i < own.size(); ++i) {
      PENSTOCK_ASSIGN_OR_RETURN(const double value,
                                Shrunk(own[i], priors_[i], smooth_));
      lists.AddNumber(value);
    }
    lists.EndList();
    return absl::OkStatus();
  }

  Kind kind_;
  std::optional<double> smooth_;
  // The entries whose key is not null are sorted by it.
  std::vector<Entry> keyed_;
  std::vector<Entry> nulls_;
  // What AllAndAllButEach() gives for the labels of all keys.
  std::vector<Moments> priors_;
};

}  // namespace

EncodingTables MakeEncodingTables(const NodePtr& key, const NodePtr& label,
                                  const NodePtr& fold,
                                  std::optional<double> smooth) {
  const Kind kind = key->type->kind;
  const auto table = [&](std::string name, auto extract) {
    return MakeAnalyzer(
        std::move(name), kTable, {key, label, fold},
        {"LabelMoments", "",
         [kind] { return std::make_unique<LabelMoments>(kind); }},
        [=](Accumulator& total,
            std::vector<std::string>& warnings) -> absl::StatusOr<Frame> {
          PENSTOCK_ASSIGN_OR_RETURN(const Encodings encodings,
                                    Encodings::Of(total, kind, smooth));
          return extract(encodings, warnings);
        },
        Encode(smooth.has_value(), smooth.value_or(0)));
  };
  return {table("TargetMeans",
                [](const Encodings& all, std::vector<std::string>& warnings) {
                  return all.OfKeys(warnings);
                }),
          table("TargetDefaults",
                [](const Encodings& all, std::vector<std::string>&) {
                  return all.OfOthers();
                })};
}

}  // namespace penstock::analysis::internal::analyzers
