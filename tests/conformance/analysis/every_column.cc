// A function that prepares every column of a table, as its type suggests.

#include "absl/status/status.h"
#include "penstock/components/analysis/function.h"
#include "penstock/runtime/analysis/analysis.h"

namespace analysis = ::penstock::analysis;

absl::Status EveryColumn(const analysis::Context& context, analysis::Inputs& in,
                         analysis::Outputs& out) {
  for (const analysis::Field& column : context.columns) {
    if (column.type.kind == analysis::Kind::kText) {
      out.Add(column.name, VocabularyId(in.Text(column.name)));
    } else if (column.type.kind == analysis::Kind::kInteger) {
      out.Add(column.name, Bucketize(in.Integer(column.name), 10));
    } else {
      out.Add(column.name, ZScore(in.Number(column.name)));
    }
  }
  return absl::OkStatus();
}

PENSTOCK_ANALYSIS(EveryColumn);
