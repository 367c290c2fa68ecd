// A validation as text and as JSON.

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/analysis/checking/comparison.h"
#include "penstock/runtime/analysis/checking/wording.h"
#include "penstock/runtime/analysis/validate.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis {
namespace internal {
namespace {

nlohmann::ordered_json SideJson(const Extent& side, Kind kind) {
  nlohmann::ordered_json json = {{"rows", side.rows},
                                 {"null_rows", side.null_rows}};
  if (kind != Kind::kText && side.values > 0)
    json["range"] = {MeasureJson(side.min, kind), MeasureJson(side.max, kind)};
  return json;
}

nlohmann::ordered_json ColumnJson(const ComparedColumn& column) {
  const Kind kind = column.field.type.kind;
  nlohmann::ordered_json json = {
      {"name", column.field.name}, {"type", ToString(column.field.type)},
      {"training", nullptr},       {"now", SideJson(column.now, kind)},
      {"drift", nullptr},          {"bins", nlohmann::ordered_json::array()}};
  if (column.training)
    json["training"] = SideJson(ExtentOf(*column.training), kind);
  if (column.drift) json["drift"] = *column.drift;
  for (const Bar& bar : column.bars) {
    json["bins"].push_back({{"label", bar.label},
                            {"training", bar.shares.training},
                            {"now", bar.shares.now}});
  }
  return json;
}

}  // namespace
}  // namespace internal

std::string Validation::ToText() const {
  std::string text;
  for (const Finding& finding : findings()) {
    if (finding.fault != Fault::kEmpty)
      absl::StrAppend(&text, Quoted(finding.column), ": ");
    absl::StrAppend(&text, ToString(finding.fault), ": ", finding.message,
                    "\n");
  }
  for (const internal::ComparedColumn& column : comparison_->columns) {
    if (column.training) continue;
    absl::StrAppend(&text, "note: the fit could not read ",
                    Quoted(column.field.name),
                    ", so only its presence and type are checked\n");
  }
  return Printable(absl::StrCat(text, Verdict(*comparison_), "\n"));
}

std::string Validation::ToJson() const {
  nlohmann::ordered_json json = {{"passed", passed()},
                                 {"rows", rows()},
                                 {"findings", nlohmann::ordered_json::array()},
                                 {"columns", nlohmann::ordered_json::array()}};
  for (const Finding& finding : findings()) {
    json["findings"].push_back({{"column", finding.column},
                                {"fault", ToString(finding.fault)},
                                {"message", finding.message}});
  }
  for (const internal::ComparedColumn& column : comparison_->columns)
    json["columns"].push_back(internal::ColumnJson(column));
  return internal::JsonText(json);
}

}  // namespace penstock::analysis
