// HTML in which text cannot become markup.
//
//   html.Add("<td class=\"{}\">{}</td>", state, task.name);

#ifndef PENSTOCK_SDK_BASE_HTML_H_
#define PENSTOCK_SDK_BASE_HTML_H_

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace penstock::report {

// Text that is trusted as HTML. Only a constant of the program converts to it.
struct Markup {
  consteval Markup(const char* constant) : text(constant) {}
  std::string_view text;
};

class Html {
 public:
  Html() = default;

  template <typename... Values>
  explicit Html(Markup markup, const Values&... values) {
    Add(markup, values...);
  }

  // Appends `markup` with a value for each "{}". Html goes in as it is, and
  // text and numbers are escaped. In a tag, put a slot inside double quotes.
  template <typename... Values>
  Html& Add(Markup markup, const Values&... values) {
    return Fill(markup.text, {Encode(values)...});
  }

  bool empty() const { return text_.empty(); }
  const std::string& str() const { return text_; }

 private:
  static std::string_view Encode(const Html& html) { return html.text_; }
  static std::string Encode(const absl::AlphaNum& text);
  Html& Fill(std::string_view markup,
             std::initializer_list<std::string_view> values);

  std::string text_;
};

// The first `max_bytes` of `text`, or fewer to end on a whole character, and an
// ellipsis if there was more.
std::string Clip(std::string_view text, size_t max_bytes);

}  // namespace penstock::report

#endif  // PENSTOCK_SDK_BASE_HTML_H_
