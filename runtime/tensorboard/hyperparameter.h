// The value of one hyperparameter.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_HYPERPARAMETER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_HYPERPARAMETER_H_

#include <cmath>
#include <concepts>
#include <string>
#include <string_view>
#include <variant>

namespace penstock::tensorboard {

// Converts from a bool, a number or UTF-8 text. A number that TensorBoard's
// table cannot hold becomes text: NaN, an infinity, an integer beyond 2^53.
class Hyperparameter {
 public:
  using Value = std::variant<bool, double, std::string>;

  template <std::integral T>
  Hyperparameter(T number) : value_(static_cast<double>(number)) {
    if constexpr (std::same_as<T, bool>) {
      value_ = number;
    } else if (std::abs(static_cast<double>(number)) >= 0x1p53) {
      value_ = std::to_string(number);
    }
  }

  template <std::floating_point T>
  Hyperparameter(T number) : value_(static_cast<double>(number)) {
    if (!std::isfinite(number)) value_ = std::to_string(number);
  }

  template <std::convertible_to<std::string_view> T>
  Hyperparameter(const T& text) : value_(std::string(text)) {}

  const Value& value() const { return value_; }

 private:
  Value value_;
};

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_HYPERPARAMETER_H_
