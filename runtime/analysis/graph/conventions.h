// How the training data was read. A fitted transform keeps this, so that later
// data is read in the same way.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_CONVENTIONS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_CONVENTIONS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The version of the stored formats that a new fit follows.
inline constexpr uint32_t kFitVersion = 2;

// Which part comes first in dates such as 1/2/2024. Stored files hold these
// codes.
enum class DayOrder : uint8_t {
  kUnknown = 0,
  kDayFirst = 1,
  kMonthFirst = 2,
  kBoth = 3
};

struct Conventions {
  // Takes in the conventions of more data. The order does not matter.
  void Merge(const Conventions& other);
  void MergeDayOrders(const Conventions& other);

  // The decimal mark of the CSV files, if they had just one.
  std::optional<char> DecimalMark() const;

  DayOrder DayOrderOf(const std::string& column) const;

  // These write and read counted fields, each with a name.
  // tests/formats/README.md lists them. Version 1 has no fields, and takes no
  // bytes.
  void Save(Encoder& out) const;
  static Conventions Load(uint32_t version, Decoder& in);

  // Under version 1 the usual null markers also apply to text, a stored number
  // has the text that its type prints, and only a spread of 0 is constant.
  uint32_t version = kFitVersion;

  // Whether any of the data was CSV, and whether any had types of its own.
  bool csv = false;
  bool typed = false;
  // The null markers that were given for all CSV files alike, if any were.
  std::optional<std::set<std::string>> nulls;
  bool nulls_differ = false;
  std::set<char> decimal_marks;
  // The columns that all of the data stored as float32.
  std::set<std::string> float32;
  // For the time columns whose text showed an order.
  std::map<std::string, DayOrder> day_orders;
};

// The conventions under which a source must read `field`.
const Conventions& ConventionsOf(const Field& field);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_CONVENTIONS_H_
