// Lays out nested C++ initializers as a person would: on one line where that
// fits, and otherwise with a line for each item.
//
//   Initializer point;
//   point.Add("x", Initializer("1"));
//   point.Print(0, 0);  // Gives "{.x = 1}".

#ifndef PENSTOCK_CODEGEN_INTERNAL_INITIALIZER_H_
#define PENSTOCK_CODEGEN_INTERNAL_INITIALIZER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace penstock::codegen::internal {

class Initializer {
 public:
  // Makes a list in braces, with no items yet.
  Initializer() = default;
  // Makes an expression, which is printed as it is.
  explicit Initializer(std::string code) : lines_{std::move(code)} {}
  // Makes an expression that may be broken between these pieces.
  explicit Initializer(std::vector<std::string> lines)
      : lines_(std::move(lines)) {}

  // Adds an item to a list, with or without a designator.
  void Add(Initializer item) { Add("", std::move(item)); }
  void Add(std::string_view member, Initializer item);

  bool is_empty_list() const { return lines_.empty() && items_.empty(); }
  // How many lists lie inside one another here.
  int depth() const { return depth_; }

  // Returns the code, given the indentation of the line on which it starts and
  // the column at which it does. It ends without a line break.
  std::string Print(size_t indent, size_t column) const;

 private:
  // Appends the code without line breaks. Returns false, with only a part
  // appended, if that would make `line` longer than `limit`.
  bool AppendFlat(size_t limit, std::string& line) const;

  // The designator, such as ".x = ", if this is an item that has one.
  std::string prefix_;
  std::vector<std::string> lines_;
  std::vector<Initializer> items_;
  int depth_ = 0;
};

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_INITIALIZER_H_
