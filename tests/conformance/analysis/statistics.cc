// Most analyzers and features, over any table. The setting names three columns
// of numbers and two of text.

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_split.h"
#include "penstock/components/analysis/function.h"
#include "penstock/runtime/analysis/analysis.h"

namespace analysis = penstock::analysis;

absl::Status Statistics(const analysis::Context& context, analysis::Inputs& in,
                        analysis::Outputs& out) {
  const std::vector<std::string> names = absl::StrSplit(context.setting, ',');
  if (names.size() != 5)
    return absl::InvalidArgumentError("the setting needs five names");
  auto x = in.Number(names[0]);
  auto point = analysis::List({x, in.Number(names[1]), in.Number(names[2])});
  auto key = in.Text(names[3]);
  auto words =
      Split(Concat(FillNull(key, ""), " ", FillNull(in.Text(names[4]), "")));

  out.Keep("min", Min(x));
  out.Keep("max", Max(x));
  out.Keep("sum", Sum(x));
  out.Keep("size", Size(x));
  out.Keep("mean", Mean(x));
  out.Keep("variance", Variance(x));
  out.Keep("quantiles", Quantiles(x, 10));
  out.Keep("histogram", Histogram(x, 7));
  out.Keep("keys", Vocabulary(key));
  out.Keep("words", Vocabulary(words));
  out.Keep("count_per_key", CountPerKey(key));
  out.Keep("mean_per_key", MeanPerKey(x, key));
  out.Keep("variance_per_key", VariancePerKey(x, key));
  out.Keep("covariance", Covariance(point));
  out.Keep("pca", Pca(point, 2));

  auto shifted = x - Min(x);
  out.Add("two_phases", shifted / Max(shifted));
  out.Add("z_score", ZScore(x));
  out.Add("min_max", ScaleByMinMax(x, -1, 3));
  out.Add("z_score_per_key", ZScorePerKey(x, key));
  out.Add("unit_per_key", ScaleTo01PerKey(x, key));
  out.Add("unit_or_sigmoid",
          ScaleTo01PerKey(x, key, {.constant = analysis::Fallback::Sigmoid()}));
  out.Add("bucket", Bucketize(x, 10));
  out.Add("interpolated", ApplyBucketsWithInterpolation(x, Quantiles(x, 10)));
  out.Add("id", VocabularyId(key));
  out.Add("top_id", VocabularyId(key, {.top_k = 1}));
  out.Add("one_hot", OneHot(key));
  out.Add("multi_hot", MultiHot(words));
  out.Add("ngrams", NGrams(words, {.min = 1, .max = 2}));
  auto [ids, weights] = TfIdf(VocabularyId(words));
  out.Add("tfidf_ids", ids);
  out.Add("tfidf", weights);
  out.Add("projected", Project(point, Pca(point, 2)));
  return absl::OkStatus();
}

PENSTOCK_ANALYSIS(Statistics);
