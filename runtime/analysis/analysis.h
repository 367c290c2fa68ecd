// All that a preprocessing function and its fit need. io.h adds files and Arrow
// batches, and row.h serves single rows.
//
// The manual lists the main differences from TensorFlow Transform (TFT). These
// are the others:
// - Vocabulary() keeps empty tokens and those with a line break, which TFT's
//   default format drops. Integer keys of per-key tables sort as numbers, not
//   as text. ApproximateVocabulary() has at least four times TFT's counters.
// - Histogram() has exact edges, which TFT moves down by 0.0001, and no default
//   bins. Covariances and per-key variances are centred. Pca() fixes its signs.
// - A min-max fit skips NaN, for which TFT sends the whole column through the
//   sigmoid, and fails on an infinity. For an empty fit or an unseen key, TFT's
//   z-score is Fallback::Unchanged(), and its min-max Fallback::Sigmoid().
// - The interpolation of NaN is NaN, and in TFT 0.5, or 1 with one boundary.
//   After an empty fit there are no boundaries, where TFT has zeros.
// - Boundaries out of order are an error, and so is `default_id` together with
//   `oov_buckets`.
// - TfIdf() leaves out the id -1, which TFT adds to the last token, and takes
//   no id modulo a size.
// - HashBucket() also takes integers. BagOfWords() and Distinct() keep the
//   order of first appearance. An n-gram has at most 64 tokens.
//
// There is no counterpart of scale_to_gaussian, estimated_probability_density,
// the Tukey analyzers, weighted element-wise quantiles, or a vocabulary's
// mutual information, coverage and shuffling.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ANALYSIS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ANALYSIS_H_

// IWYU pragma: begin_exports
#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/custom.h"
#include "penstock/runtime/analysis/features.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/imputing.h"
#include "penstock/runtime/analysis/keyed_buckets.h"
#include "penstock/runtime/analysis/lookups.h"
#include "penstock/runtime/analysis/mappers.h"
#include "penstock/runtime/analysis/plan.h"
#include "penstock/runtime/analysis/row_function.h"
#include "penstock/runtime/analysis/row_origin.h"
#include "penstock/runtime/analysis/target_encoding.h"
#include "penstock/runtime/analysis/times.h"
// IWYU pragma: end_exports

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ANALYSIS_H_
