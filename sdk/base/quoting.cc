#include "penstock/sdk/base/quoting.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock {
namespace {

constexpr size_t kMaxQuotedBytes = 120;
constexpr size_t kMaxListedChoices = 8;

// Abseil does these two with tables. Components' programs link this file, and
// would have to load abseil as they start to have those.
int LowerCase(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
bool IsControlByte(unsigned char c) { return c < ' ' || c == '\x7f'; }

// Levenshtein distance, without regard to letter case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = std::exchange(row[0], i + 1);
    for (size_t j = 0; j < b.size(); ++j) {
      const bool same = LowerCase(a[i]) == LowerCase(b[j]);
      const size_t best =
          std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string Quoted(std::string_view text) {
  const std::string_view shown =
      internal::CutAtCharacter(text, kMaxQuotedBytes);
  std::string quoted = "'";
  for (const char c : shown) {
    quoted += IsControlByte(c) ? absl::CHexEscape({&c, 1}) : std::string(1, c);
  }
  return quoted + (shown.size() < text.size() ? "...'" : "'");
}

std::string DidYouMean(std::string_view name,
                       const std::vector<std::string>& choices) {
  name = name.substr(0, kMaxQuotedBytes);
  const std::string* closest = nullptr;
  size_t bound = std::max<size_t>(2, name.size() / 3) + 1;
  for (const std::string& choice : choices) {
    if (choice.size() > name.size() + bound) continue;
    const size_t distance = EditDistance(name, choice);
    if (distance < std::min(bound, choice.size())) {
      bound = distance;
      closest = &choice;
    }
  }
  if (closest != nullptr) {
    return absl::StrCat("did you mean ", Quoted(*closest), "?");
  }
  if (choices.empty() || choices.size() > kMaxListedChoices) return "";
  return "the choices are " +
         absl::StrJoin(choices, ", ", [](std::string* out, const auto& choice) {
           *out += Quoted(choice);
         });
}

}  // namespace penstock
