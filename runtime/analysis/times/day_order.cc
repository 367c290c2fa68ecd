#include "penstock/runtime/analysis/times/day_order.h"

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/times/spelling.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using DayOrders = std::map<std::string, DayOrder>;

// Returns nothing if later rows could still tell, and kUnknown for a column
// whose spelling needs no order.
std::optional<DayOrder> OrderShownBy(const Cells& texts) {
  for (size_t i = 0; i < texts.size; ++i) {
    if (!texts.Has(i)) continue;
    const Spelled spelled =
        ParseUsualTime(absl::StripAsciiWhitespace(texts.Text(i)));
    if (spelled.plain) return DayOrder::kUnknown;
    if (spelled.day_first.has_value() != spelled.month_first.has_value())
      return spelled.day_first ? DayOrder::kDayFirst : DayOrder::kMonthFirst;
  }
  return std::nullopt;
}

// Adds to `orders` what one file shows of the columns `texts`.
absl::Status FindOrders(const DataSource& file, std::span<const Field> texts,
                        DayOrders& orders) {
  std::vector<size_t> open;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (!orders.contains(texts[i].name)) open.push_back(i);
  }
  if (open.empty()) return absl::OkStatus();
  const auto look = [&](const Batch& batch) {
    std::erase_if(open, [&](size_t i) {
      const std::optional<DayOrder> order = OrderShownBy(batch.columns[i]);
      if (order && order != DayOrder::kUnknown) orders[texts[i].name] = *order;
      return order.has_value();
    });
    return open.empty() ? absl::CancelledError() : absl::OkStatus();
  };
  PENSTOCK_ASSIGN_OR_RETURN(const auto scan, file.Open(texts));
  while (true) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto chunk, scan->Next());
    if (!chunk) return absl::OkStatus();
    PENSTOCK_RETURN_IF_ERROR(chunk->Read(look));
  }
}

std::vector<Dataset> InOrders(std::span<const Dataset> datasets,
                              const DayOrders& orders);

class DayOrderSource : public DataSource {
 public:
  DayOrderSource(Dataset data, DayOrders orders)
      : data_(std::move(data)), orders_(std::move(orders)) {}

  absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const override {
    std::vector<Field> ordered(columns.begin(), columns.end());
    for (Field& column : ordered) {
      if (column.type.kind != Kind::kTime) continue;
      column.internal_conventions =
          std::make_shared<const Conventions>(Adding(ConventionsOf(column)));
    }
    return source().Open(ordered);
  }

  absl::StatusOr<std::vector<Field>> Columns() const override {
    return source().Columns();
  }

  absl::StatusOr<std::shared_ptr<arrow::Schema>> StoredSchema() const override {
    return source().StoredSchema();
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    PENSTOCK_ASSIGN_OR_RETURN(Conventions own, source().TakeConventions());
    return Adding(std::move(own));
  }

  absl::StatusOr<std::vector<Dataset>> Parts() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const auto parts, source().Parts());
    return InOrders(parts, orders_);
  }

  absl::StatusOr<std::string> Fingerprint() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string digest, source().Fingerprint());
    return penstock::internal::Digest(digest + Encoded());
  }

  absl::StatusOr<Stamp> TakeStamp() const override {
    PENSTOCK_ASSIGN_OR_RETURN(Stamp stamp, source().TakeStamp());
    stamp.value += Encoded();
    return stamp;
  }

 private:
  const DataSource& source() const { return data_.internal_source(); }

  Conventions Adding(Conventions conventions) const {
    conventions.day_orders.insert(orders_.begin(), orders_.end());
    return conventions;
  }

  std::string Encoded() const {
    std::string bytes;
    for (const auto& [column, order] : orders_) bytes += Encode(column, order);
    return bytes;
  }

  Dataset data_;
  DayOrders orders_;
};

std::vector<Dataset> InOrders(std::span<const Dataset> datasets,
                              const DayOrders& orders) {
  if (orders.empty()) return {datasets.begin(), datasets.end()};
  std::vector<Dataset> ordered;
  for (const Dataset& data : datasets) {
    ordered.emplace_back(data.name(),
                         std::make_shared<DayOrderSource>(data, orders));
  }
  return ordered;
}

}  // namespace

std::vector<Dataset> WithDayOrders(std::span<const Dataset> datasets,
                                   std::span<const Field> inputs) {
  DayOrders orders;
  std::vector<Field> texts;
  for (const Field& input : inputs) {
    if (input.type.kind != Kind::kTime ||
        !TimeReading::Load(input.internal_options).value().format.empty()) {
      continue;
    }
    const DayOrder known = ConventionsOf(input).DayOrderOf(input.name);
    if (known != DayOrder::kUnknown) {
      orders[input.name] = known;
    } else {
      texts.push_back(input);
      texts.back().type.kind = Kind::kText;
    }
  }
  for (const Dataset& dataset : datasets) {
    if (texts.empty()) break;
    std::vector<Dataset> files =
        dataset.internal_source().Parts().value_or(std::vector<Dataset>());
    if (files.empty()) files.push_back(dataset);
    for (const Dataset& file : files)
      FindOrders(file.internal_source(), texts, orders).IgnoreError();
  }
  return InOrders(datasets, orders);
}

}  // namespace penstock::analysis::internal
