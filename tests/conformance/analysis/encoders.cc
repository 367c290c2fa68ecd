// Imputes, encodes and buckets the columns that test_encoders.py prepares.

#include <string>

#include "penstock/components/analysis/function.h"
#include "penstock/runtime/analysis/analysis.h"

namespace penstock::analysis {
namespace {

void Encoders(Inputs& in, Outputs& out) {
  const auto x = in.Number("x");
  const auto n = in.Integer("n");
  const auto key = in.Text("key");
  const auto flag = in.Boolean("flag");
  out.Add("x mean", Impute(x, Mean(x)));
  out.Add("x median", Impute(x, Median(x)));
  out.Add("x most_frequent", Impute(x, Mode(x)));
  out.Add("n mean", Impute(n, Mean(n)));
  out.Add("n median", Impute(n, Median(n)));
  out.Add("n most_frequent", Impute(n, Mode(n)));
  out.Add("key most_frequent", Impute(key, Mode(key)));
  out.Add("flag most_frequent", ToInteger(Impute(flag, Mode(flag))));
  out.Add("clipped", Clip(x, Quantile(x, 0.013), Quantile(x, 0.99)));
  out.Add("bucket", BucketizePerKey(x, key, 4));

  const auto fold = in.Integer("fold");
  const auto encode = [&](const std::string& name, const auto& by,
                          const auto& label) {
    out.Add(name + " auto", TargetEncode(by, label, fold));
    out.Add(name + " 0", TargetEncode(by, label, fold, {.smooth = 0}));
    out.Add(name + " 7.5", TargetEncode(by, label, fold, {.smooth = 7.5}));
  };
  encode("key continuous", key, in.Number("continuous"));
  encode("key binary", key, in.Boolean("binary"));
  encode("n continuous", n, in.Number("continuous"));
  encode("n binary", n, in.Boolean("binary"));
}

}  // namespace
}  // namespace penstock::analysis

PENSTOCK_ANALYSIS(penstock::analysis::Encoders);
