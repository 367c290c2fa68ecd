// Makes anyone's text safe to show on a terminal.

#ifndef PENSTOCK_SDK_BASE_PRINTABLE_H_
#define PENSTOCK_SDK_BASE_PRINTABLE_H_

#include <string>
#include <string_view>

namespace penstock {

// Returns `text` with escapes for all that could drive a terminal or reorder
// what it shows: control characters, the controls of bidirectional text, and
// bytes that are not UTF-8. Line feeds and tabs stay. Valid JSON keeps its
// meaning, and a second call changes nothing.
std::string Printable(std::string_view text);

// Does the same for a text that comes in pieces, which may be cut anywhere.
class PrintableStream {
 public:
  enum class Kind {
    kText,
    // A log keeps its colours, and each state of a line that a progress bar
    // rewrites becomes a line of its own.
    kLog,
  };

  explicit PrintableStream(Kind kind = Kind::kText) : kind_(kind) {}

  // Returns what can be shown so far.
  std::string Add(std::string_view piece);

  // Returns the rest, and turns off any colour that the text turned on.
  std::string Finish();

 private:
  std::string Convert(bool at_end);

  Kind kind_;
  // The end of the text, if the next piece may change what it means.
  std::string held_;
  bool is_coloured_ = false;
  bool line_is_empty_ = true;
  bool after_return_ = false;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_BASE_PRINTABLE_H_
