#include "penstock/runtime/analysis/formats/conversion.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/formats/number_text.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

using Digits = std::array<char, 32>;

template <typename T>
std::string_view Print(T value, Digits& digits) {
  return {digits.begin(),
          std::to_chars(digits.begin(), digits.end(), value).ptr};
}

// Whether `value` is a whole number that the integer type I can hold.
template <typename I>
bool IsWhole(double value) {
  constexpr I kHalfEnd = std::numeric_limits<I>::max() / 2 + 1;
  constexpr double kEnd = 2 * static_cast<double>(kHalfEnd);
  return value >= static_cast<double>(std::numeric_limits<I>::min()) &&
         value < kEnd && static_cast<double>(static_cast<I>(value)) == value;
}

template <typename To, typename From>
constexpr bool kAlwaysFits =
    std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits &&
    (std::is_same_v<To, double> ||
     (std::is_same_v<To, int64_t> && std::is_integral_v<From>));

// A `To` of uint8_t is a Boolean.
template <typename To, typename From>
bool Fits(From value) {
  if constexpr (std::is_same_v<To, uint8_t>) {
    return value == 0 || value == 1;
  } else if constexpr (std::is_floating_point_v<From>) {
    return IsWhole<int64_t>(value);
  } else if constexpr (std::is_same_v<To, double>) {
    const auto rounded = static_cast<double>(value);
    return IsWhole<From>(rounded) && static_cast<From>(rounded) == value;
  } else {
    return value <= std::numeric_limits<int64_t>::max();
  }
}

constexpr std::string_view kNoInteger = " is not an integer of 64 bits";
constexpr std::string_view kNoBoolean =
    " is none of true, false, yes, no, 1 and 0";

template <typename To, typename From>
std::optional<Misfit> CastTo(const Cells& in, std::string_view otherwise,
                             Buffer& out) {
  const From* values = in.values<From>();
  const size_t size = in.size;
  if constexpr (kAlwaysFits<To, From> && std::is_same_v<To, From>) {
    out.cells = in;
  } else if constexpr (kAlwaysFits<To, From>) {
    std::copy_n(values, size, out.Like<To>(in));
  } else {
    To* results = out.Like<To>(in);
    for (size_t i = 0; i < size; ++i) {
      const bool fits = Fits<To>(values[i]);
      results[i] = fits ? static_cast<To>(values[i]) : To{};
      if (!fits && in.Has(i)) {
        Digits digits;
        return Misfit{i, absl::StrCat(Print(values[i], digits), otherwise)};
      }
    }
  }
  return std::nullopt;
}

// Strips the spaces and the plus sign, which from_chars does not take.
std::string_view Bare(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text;
}

template <typename T>
bool ParseAll(std::string_view text, T& value) {
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end;
}

bool Parse(std::string_view text, char mark, double& value) {
  if (mark == '.') return ParseAll(Bare(text), value);
  std::string dotted(Bare(text));
  std::ranges::replace(dotted, mark, '.');
  return !absl::StrContains(text, '.') && ParseAll(dotted, value);
}

// This also takes "7.0", which is how a column of integers with gaps is often
// written.
bool Parse(std::string_view text, char mark, int64_t& value) {
  text = Bare(text);
  const size_t last = text.find_last_not_of('0');
  if (last != std::string_view::npos && text[last] == mark)
    text = text.substr(0, last);
  return ParseAll(text, value);
}

bool Parse(std::string_view text, char /*mark*/, uint8_t& value) {
  text = absl::StripAsciiWhitespace(text);
  const auto is = [&](std::string_view word) {
    return absl::EqualsIgnoreCase(text, word);
  };
  value = text == "1" || is("true") || is("yes");
  return value || text == "0" || is("false") || is("no");
}

template <typename To>
std::optional<Misfit> ParseTo(const Cells& in, char mark,
                              std::string_view otherwise, Buffer& out) {
  To* results = out.Like<To>(in);
  for (size_t i = 0; i < in.size; ++i) {
    results[i] = To{};
    if (!in.Has(i) || Parse(in.Text(i), mark, results[i])) continue;
    Misfit misfit = {i, absl::StrCat(Quoted(in.Text(i)), otherwise)};
    const std::string_view other = mark == '.' ? "," : ".";
    if (Parse(in.Text(i), other[0], results[i]))
      absl::StrAppend(&misfit.why, ", unless the decimal mark is ",
                      Quoted(other));
    return misfit;
  }
  return std::nullopt;
}

}  // namespace

template <typename T>
std::optional<Misfit> CastNumbers(const Cells& in, Kind kind, uint32_t version,
                                  Buffer& out) {
  switch (kind) {
    case Kind::kNumber:
      return CastTo<double, T>(
          in, " has no exact float64; read the column as integer or text", out);
    case Kind::kInteger:
      return CastTo<int64_t, T>(in, kNoInteger, out);
    case Kind::kBoolean:
      return CastTo<uint8_t, T>(in, kNoBoolean, out);
    case Kind::kText:
    case Kind::kTime:
      break;
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (version > 1) {
      FloatsToText<T>(in, out);
      return std::nullopt;
    }
  }
  out.text.Clear();
  auto* texts = out.Like<std::string_view>(in);
  Digits digits;
  for (size_t i = 0; i < in.size; ++i)
    texts[i] = out.text.Copy(Print(in.values<T>()[i], digits));
  return std::nullopt;
}

template std::optional<Misfit> CastNumbers<int32_t>(const Cells&, Kind,
                                                    uint32_t, Buffer&);
template std::optional<Misfit> CastNumbers<int64_t>(const Cells&, Kind,
                                                    uint32_t, Buffer&);
template std::optional<Misfit> CastNumbers<uint64_t>(const Cells&, Kind,
                                                     uint32_t, Buffer&);
template std::optional<Misfit> CastNumbers<float>(const Cells&, Kind, uint32_t,
                                                  Buffer&);
template std::optional<Misfit> CastNumbers<double>(const Cells&, Kind, uint32_t,
                                                   Buffer&);

void CastBooleans(const Cells& in, Kind kind, Buffer& out) {
  const auto* values = in.values<uint8_t>();
  if (kind == Kind::kBoolean) {
    out.cells = in;
  } else if (kind == Kind::kNumber) {
    std::copy_n(values, in.size, out.Like<double>(in));
  } else if (kind == Kind::kInteger) {
    std::copy_n(values, in.size, out.Like<int64_t>(in));
  } else {
    std::transform(values, values + in.size, out.Like<std::string_view>(in),
                   [](uint8_t value) { return value ? "true" : "false"; });
  }
}

std::optional<Misfit> CastText(const Cells& in, Kind kind, char decimal_mark,
                               Buffer& out) {
  switch (kind) {
    case Kind::kNumber:
      return ParseTo<double>(in, decimal_mark, " is not a number", out);
    case Kind::kInteger:
      return ParseTo<int64_t>(in, decimal_mark, kNoInteger, out);
    case Kind::kBoolean:
      return ParseTo<uint8_t>(in, decimal_mark, kNoBoolean, out);
    case Kind::kText:
    case Kind::kTime:
      break;
  }
  out.cells = in;
  return std::nullopt;
}

std::optional<Misfit> InRow(const Cells& cells, std::optional<Misfit> misfit) {
  if (misfit && cells.offsets) {
    const uint32_t* ends = cells.offsets + 1;
    misfit->index =
        std::upper_bound(ends, ends + cells.rows, misfit->index) - ends;
  }
  return misfit;
}

}  // namespace penstock::analysis::internal
