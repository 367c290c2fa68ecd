#include "penstock/runtime/analysis/frame.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "penstock/runtime/analysis/graph/large_vectors.h"
#include "penstock/runtime/analysis/graph/time_value.h"

namespace penstock::analysis {
namespace {

std::string ValueText(const Array& array, size_t index, int digits) {
  if (array.IsNull(index)) return "null";
  switch (array.type().kind) {
    case Kind::kNumber: {
      const double value = array.numbers()[index];
      return std::isnan(value) ? "nan" : absl::StrFormat("%.*g", digits, value);
    }
    case Kind::kInteger:
      return absl::StrCat(array.integers()[index]);
    case Kind::kBoolean:
      return array.integers()[index] ? "true" : "false";
    case Kind::kTime: {
      std::string text;
      internal::AppendIsoTime(array.integers()[index], text);
      return text;
    }
    case Kind::kText:
      break;
  }
  return absl::StrCat("\"", absl::Utf8SafeCEscape(array.Text(index)), "\"");
}

}  // namespace

Array::Array(std::string name, Type type)
    : name_(std::move(name)), type_(type) {}

void Array::Reserve(size_t values, size_t text_bytes) {
  present_.reserve(values);
  if (type_.kind == Kind::kNumber) {
    internal::ReserveLarge(numbers_, values);
  } else if (type_.kind == Kind::kText) {
    internal::ReserveLarge(text_ends_, values);
    internal::ReserveLarge(text_, text_bytes);
  } else {
    internal::ReserveLarge(integers_, values);
  }
}

void Array::AddNumber(double value) {
  numbers_.push_back(value);
  present_.push_back(true);
}

void Array::AddInteger(int64_t value) {
  integers_.push_back(value);
  present_.push_back(true);
}

void Array::AddText(std::string_view value) {
  text_.append(value);
  text_ends_.push_back(text_.size());
  present_.push_back(true);
}

void Array::AddNull() {
  if (type_.kind == Kind::kNumber) {
    AddNumber(0);
  } else if (type_.kind == Kind::kText) {
    AddText("");
  } else {
    AddInteger(0);
  }
  present_.back() = false;
}

void Array::EndList() {
  list_ends_.push_back(size());
  list_present_.push_back(true);
}

void Array::AddNullList() {
  EndList();
  list_present_.back() = false;
}

std::string ToString(const Array& array, int digits) {
  std::string text = "[";
  for (size_t row = 0; row < array.rows(); ++row) {
    if (row > 0) text += ", ";
    if (array.IsNullRow(row)) {
      text += "null";
      continue;
    }
    if (array.type().list) text += '[';
    for (size_t i = array.Begin(row); i < array.End(row); ++i) {
      absl::StrAppend(&text, i > array.Begin(row) ? ", " : "",
                      ValueText(array, i, digits));
    }
    if (array.type().list) text += ']';
  }
  return text + "]";
}

}  // namespace penstock::analysis
