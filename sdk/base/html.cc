#include "penstock/sdk/base/html.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::report {

std::string Html::Encode(const absl::AlphaNum& text) {
  return absl::StrReplaceAll(
      Printable(text.Piece()),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

Html& Html::Fill(std::string_view markup,
                 std::initializer_list<std::string_view> values) {
  for (const std::string_view value : values) {
    const size_t slot = markup.find("{}");
    if (slot == std::string_view::npos) break;
    text_.append(markup.substr(0, slot)).append(value);
    markup.remove_prefix(slot + 2);
  }
  text_.append(markup);
  return *this;
}

std::string Clip(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  return absl::StrCat(penstock::internal::CutAtCharacter(text, max_bytes), "…");
}

}  // namespace penstock::report
