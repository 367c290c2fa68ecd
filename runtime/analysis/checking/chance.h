// Tells a change from the noise of sampling.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CHECKING_CHANCE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CHECKING_CHANCE_H_

#include <span>

namespace penstock::analysis::internal {

// The shares that one bin has of two samples.
struct Shares {
  double training = 0;
  double now = 0;
};

// The numbers of independent values in those samples.
struct SampleSizes {
  double training = 0;
  double now = 0;
};

// Returns the chance, rather too high than too low, that two samples of one
// source differ as much as these. Each side of `bins` adds up to 1.
double ChanceOf(std::span<const Shares> bins, SampleSizes sizes);

// Does the same for one bin and its complement.
double ChanceOf(Shares bin, SampleSizes sizes);

// Returns the chance that at least this share of the new sample lies outside
// the range of the training sample, if they have one source.
double ChanceOfOutliers(double share, SampleSizes sizes);

// Returns the share of values that would have to change their bin to make the
// samples alike. This is their total variation distance.
double Distance(std::span<const Shares> bins);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CHECKING_CHANCE_H_
