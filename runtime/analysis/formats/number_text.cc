#include "penstock/runtime/analysis/formats/number_text.h"

#include <charconv>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {
namespace {

template <typename T>
std::string_view FloatText(T x, TextArena& arena) {
  if (std::isnan(x)) return "nan";
  if (x == 0) return "0";
  // The largest double has 309 digits.
  char digits[320];
  const auto format = std::fabs(x) < static_cast<T>(1e-4)
                          ? std::chars_format::scientific
                          : std::chars_format::fixed;
  return arena.Copy(
      {digits, std::to_chars(digits, std::end(digits), x, format).ptr});
}

}  // namespace

template <typename T>
void FloatsToText(const Cells& in, Buffer& out) {
  out.text.Clear();
  auto* texts = out.Like<std::string_view>(in);
  for (size_t i = 0; i < in.size; ++i)
    texts[i] = FloatText(in.values<T>()[i], out.text);
}

template void FloatsToText<float>(const Cells&, Buffer&);
template void FloatsToText<double>(const Cells&, Buffer&);

std::string DecimalText(std::string_view digits, int scale) {
  const std::string_view sign = absl::ConsumePrefix(&digits, "-") ? "-" : "";
  // The number of digits before the point, which is negative for 0.0012.
  const ptrdiff_t whole = std::ssize(digits) - scale;
  while (digits.ends_with('0')) digits.remove_suffix(1);
  if (digits.empty()) return "0";
  if (whole >= std::ssize(digits))
    return absl::StrCat(sign, digits, std::string(whole - digits.size(), '0'));
  if (whole > 0) {
    return absl::StrCat(sign, digits.substr(0, whole), ".",
                        digits.substr(whole));
  }
  if (whole > -4)
    return absl::StrCat(sign, "0.", std::string(-whole, '0'), digits);
  return absl::StrCat(sign, digits.substr(0, 1), digits.size() > 1 ? "." : "",
                      digits.substr(1), "e-",
                      absl::Dec(1 - whole, absl::kZeroPad2));
}

}  // namespace penstock::analysis::internal
