// Constants of any parameter type.
//
//   Dict options = {{"rate", 0.1}, {"layers", List{64, 32}}};

#ifndef PENSTOCK_SDK_JSON_H_
#define PENSTOCK_SDK_JSON_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace penstock {

class Json;
using List = std::vector<Json>;
using Dict = std::map<std::string, Json>;

namespace internal {

template <typename T>
concept Integer =
    std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

template <typename T>
concept Text = std::convertible_to<const T&, std::string_view> &&
               !std::same_as<T, std::nullptr_t>;

template <typename T>
inline constexpr bool kIsConstant =
    std::same_as<T, bool> || Integer<T> || std::floating_point<T> || Text<T> ||
    std::same_as<T, Json>;
template <typename T>
inline constexpr bool kIsConstant<std::vector<T>> = kIsConstant<T>;
template <typename T>
inline constexpr bool kIsConstant<std::map<std::string, T>> = kIsConstant<T>;

}  // namespace internal

// An immutable JSON value, cheap to copy. As the T of a Value<T>, it stands for
// a parameter whose type is known only at run time.
class Json {
 public:
  enum class Kind { kNull, kBoolean, kInteger, kDouble, kString, kList, kDict };

  Json() = default;
  Json(std::nullptr_t) {}
  Json(List items);
  Json(Dict fields);

  template <std::same_as<bool> T>
  Json(T value) : value_(value) {}

  // The compiler refuses integers past 2^53, so clamping hides nothing.
  template <internal::Integer T>
  Json(T value)
      : value_(std::in_range<int64_t>(value)
                   ? static_cast<int64_t>(value)
                   : std::numeric_limits<int64_t>::max()) {}

  template <std::floating_point T>
  Json(T value) : value_(static_cast<double>(value)) {}

  template <internal::Text T>
  Json(const T& text) : value_(std::string(std::string_view(text))) {}

  template <typename T>
    requires internal::kIsConstant<T>
  Json(const std::vector<T>& items) : Json(List(items.begin(), items.end())) {}

  template <typename T>
    requires internal::kIsConstant<T>
  Json(const std::map<std::string, T>& fields)
      : Json(Dict(fields.begin(), fields.end())) {}

  Kind kind() const { return static_cast<Kind>(value_.index()); }
  bool is_number() const {
    return kind() == Kind::kInteger || kind() == Kind::kDouble;
  }

  // Each needs a value of its kind; number() takes an integer too.
  bool boolean() const { return std::get<bool>(value_); }
  int64_t integer() const { return std::get<int64_t>(value_); }
  double number() const;
  const std::string& string() const { return std::get<std::string>(value_); }
  const List& list() const { return *std::get<ListPointer>(value_); }
  const Dict& dict() const { return *std::get<DictPointer>(value_); }

  // How many lists and dicts lie inside one another; 0 for a scalar.
  int depth() const { return depth_; }

  // Compact JSON text, with sorted keys.
  std::string ToString() const;

  // Numbers are equal if their values are.
  bool operator==(const Json& other) const;

 private:
  using ListPointer = std::shared_ptr<const List>;
  using DictPointer = std::shared_ptr<const Dict>;

  // In the order of Kind.
  std::variant<std::monostate, bool, int64_t, double, std::string, ListPointer,
               DictPointer>
      value_;
  int depth_ = 0;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_JSON_H_
