#include "penstock/runtime/analysis/graph/conventions.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {
namespace {

std::string JoinTexts(const std::set<std::string>& texts) {
  Encoder out;
  out.Put<uint64_t>(texts.size());
  for (const std::string& text : texts) out.Put(text);
  return out.Take();
}

std::set<std::string> SplitTexts(std::string_view bytes, Decoder& outer) {
  Decoder in(bytes);
  std::set<std::string> texts;
  for (size_t left = in.GetCount(); left > 0; --left)
    texts.emplace(in.GetText());
  if (!in.Done()) outer.Fail();
  return texts;
}

std::map<std::string, DayOrder> SplitDayOrders(std::string_view bytes,
                                               Decoder& outer) {
  Decoder in(bytes);
  std::map<std::string, DayOrder> orders;
  while (in.ok() && !in.Done()) {
    DayOrder& order = orders[std::string(in.GetText())];
    order = in.Get<DayOrder>();
    if (order == DayOrder::kUnknown || order > DayOrder::kBoth) in.Fail();
  }
  if (!in.ok()) outer.Fail();
  return orders;
}

}  // namespace

void Conventions::Merge(const Conventions& other) {
  MergeDayOrders(other);
  if (!other.csv && !other.typed) return;
  if (!csv && !typed) float32 = other.float32;
  std::erase_if(float32, [&](const std::string& column) {
    return !other.float32.contains(column);
  });
  if (!csv) nulls = other.nulls;
  nulls_differ |= other.nulls_differ || (other.csv && nulls != other.nulls);
  if (nulls_differ) nulls.reset();
  decimal_marks.insert(other.decimal_marks.begin(), other.decimal_marks.end());
  csv |= other.csv;
  typed |= other.typed;
}

void Conventions::MergeDayOrders(const Conventions& other) {
  for (const auto& [column, order] : other.day_orders) {
    DayOrder& ours = day_orders.emplace(column, order).first->second;
    if (ours != order) ours = DayOrder::kBoth;
  }
}

DayOrder Conventions::DayOrderOf(const std::string& column) const {
  const auto found = day_orders.find(column);
  return found == day_orders.end() ? DayOrder::kUnknown : found->second;
}

std::optional<char> Conventions::DecimalMark() const {
  if (decimal_marks.size() != 1) return std::nullopt;
  return *decimal_marks.begin();
}

void Conventions::Save(Encoder& out) const {
  if (version == 1) return;
  std::map<std::string_view, std::string> fields;
  if (csv) fields["csv"] = "";
  if (typed) fields["typed"] = "";
  if (nulls) fields["nulls"] = JoinTexts(*nulls);
  if (nulls_differ) fields["nulls differ"] = "";
  if (!decimal_marks.empty())
    fields["decimal marks"].assign(decimal_marks.begin(), decimal_marks.end());
  if (!float32.empty()) fields["float32"] = JoinTexts(float32);
  for (const auto& [column, order] : day_orders)
    fields["day orders"] += Encode(column, order);
  out.Put<uint64_t>(fields.size());
  for (const auto& [name, content] : fields) {
    out.Put(name);
    out.Put(content);
  }
}

Conventions Conventions::Load(uint32_t version, Decoder& in) {
  Conventions result = {.version = version};
  if (version == 1) return result;
  for (size_t left = in.GetCount(); left > 0 && in.ok(); --left) {
    const std::string_view name = in.GetText();
    const std::string_view content = in.GetText();
    // A field with another name is from a later release, and is skipped.
    if (name == "csv") {
      result.csv = true;
    } else if (name == "typed") {
      result.typed = true;
    } else if (name == "nulls") {
      result.nulls = SplitTexts(content, in);
    } else if (name == "nulls differ") {
      result.nulls_differ = true;
    } else if (name == "decimal marks") {
      if (content.find_first_not_of(".,") != content.npos) in.Fail();
      result.decimal_marks.insert(content.begin(), content.end());
    } else if (name == "float32") {
      result.float32 = SplitTexts(content, in);
    } else if (name == "day orders") {
      result.day_orders = SplitDayOrders(content, in);
    }
  }
  return result;
}

const Conventions& ConventionsOf(const Field& field) {
  static const auto& none = *new Conventions;
  return field.internal_conventions ? *field.internal_conventions : none;
}

}  // namespace penstock::analysis::internal
