#include "penstock/sdk/json.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace penstock {

Json::Json(List items) : depth_(1) {
  for (const Json& item : items) depth_ = std::max(depth_, item.depth_ + 1);
  value_ = std::make_shared<const List>(std::move(items));
}

Json::Json(Dict fields) : depth_(1) {
  for (const auto& [key, field] : fields) {
    depth_ = std::max(depth_, field.depth_ + 1);
  }
  value_ = std::make_shared<const Dict>(std::move(fields));
}

double Json::number() const {
  return kind() == Kind::kInteger ? static_cast<double>(integer())
                                  : std::get<double>(value_);
}

bool Json::operator==(const Json& other) const {
  if (kind() != other.kind()) {
    return is_number() && other.is_number() && number() == other.number();
  }
  if (kind() == Kind::kList) return list() == other.list();
  if (kind() == Kind::kDict) return dict() == other.dict();
  return value_ == other.value_;
}

}  // namespace penstock
