// All that a preprocessing function and its fit need. io.h adds files and Arrow
// batches, and row.h serves single rows.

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
