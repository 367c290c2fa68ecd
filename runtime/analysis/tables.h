// The layouts of tables, with the arrays that FittedTransform::Kept() gives.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TABLES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TABLES_H_

namespace penstock::analysis {

// "boundary" (number): ascending, maybe with repeats, never null or NaN.
struct Boundaries;

// "token" (T: std::string or int64_t) and "count" (number: a count or a sum of
// weights). Tokens are distinct and never null. A token's id is its row.
template <typename T>
struct Tokens;

// "key" (K: std::string or int64_t), distinct and never null, and "value" (V).
// V is a single value, or for QuantilesPerKey() a list.
template <typename K, typename V>
struct PerKey;

// "row" (list of numbers), all of one length.
struct Matrix;

// "low" and "high" (numbers), the edges of a bin, and "count" (integer).
struct Bins;

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TABLES_H_
