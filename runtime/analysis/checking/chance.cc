#include "penstock/runtime/analysis/checking/chance.h"

#include <cmath>
#include <span>

namespace penstock::analysis::internal {

// This is the G-test. Its statistic has a chi-squared distribution, whose tail
// is taken by Chernoff's bound, so that small counts raise no false alarm.
double ChanceOf(std::span<const Shares> bins, SampleSizes sizes) {
  if (sizes.training == 0 || sizes.now == 0) return 1;
  double g = 0;
  double freedom = -1;
  for (const Shares& bin : bins) {
    const double pooled =
        (bin.training * sizes.training + bin.now * sizes.now) /
        (sizes.training + sizes.now);
    const auto term = [&](double share, double size) {
      return share > 0 ? 2 * size * share * std::log(share / pooled) : 0;
    };
    g += term(bin.training, sizes.training) + term(bin.now, sizes.now);
    freedom += pooled > 0;
  }
  if (freedom < 1 || g <= freedom) return 1;
  if (freedom == 1) return std::exp(-g / 2);
  return std::exp((freedom * (1 + std::log(g / freedom)) - g) / 2);
}

double ChanceOf(Shares bin, SampleSizes sizes) {
  const Shares both[] = {bin, {1 - bin.training, 1 - bin.now}};
  return ChanceOf(both, sizes);
}

// Rank the values of both samples from the outside in. There are k outliers or
// more if at most one of the first k + 1 is from training, which is a
// hypergeometric chance.
double ChanceOfOutliers(double share, SampleSizes sizes) {
  const auto log_factorial = [](double n) {
    int sign = 0;
    return lgamma_r(n + 1, &sign);
  };
  const auto log_choices = [&](double n, double k) {
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
  };
  if (sizes.training < 1) return 1;
  const double k = share * sizes.now;
  const double all = log_choices(sizes.training + sizes.now, k + 1);
  const double none =
      k + 1 <= sizes.now ? std::exp(log_choices(sizes.now, k + 1) - all) : 0;
  return none + sizes.training * std::exp(log_choices(sizes.now, k) - all);
}

double Distance(std::span<const Shares> bins) {
  double sum = 0;
  for (const Shares& bin : bins) sum += std::abs(bin.now - bin.training);
  return sum / 2;
}

}  // namespace penstock::analysis::internal
