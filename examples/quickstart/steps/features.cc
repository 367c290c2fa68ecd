// Turns the columns of any table into numbers to learn from. It is fitted on
// the training rows alone. The setting names the label, which comes out first.

#include "absl/status/status.h"
#include "penstock/components/analysis/function.h"
#include "penstock/runtime/analysis/analysis.h"

namespace analysis = penstock::analysis;

absl::Status Features(const analysis::Context& context, analysis::Inputs& in,
                      analysis::Outputs& out) {
  auto label = in.Text(context.setting);
  auto classes = Vocabulary(label);
  out.Keep("classes", classes);
  out.Add(context.setting, ApplyVocabulary(label, classes));

  for (const analysis::Field& column : context.columns) {
    const std::string& name = column.name;
    if (name == context.setting) continue;
    if (column.type.kind == analysis::Kind::kText ||
        column.type.kind == analysis::Kind::kBoolean) {
      out.Add(name, OneHot(FillNull(in.Text(name), ""), {.top_k = 20}));
      continue;
    }
    // Phase 0 finds the outliers, and phase 1 the scale without them.
    auto x = in.Number(name);
    auto reach = 4 * Sqrt(Variance(x));
    auto tamed = Clip(x, Mean(x) - reach, Mean(x) + reach);
    auto scaled = ZScore(tamed, {.empty = analysis::Fallback::Null()});
    out.Add(name, FillNull(scaled, 0));
  }
  return absl::OkStatus();
}

PENSTOCK_ANALYSIS(Features);
