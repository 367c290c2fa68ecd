// The error for a key or an index that a JSON value does not have.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_MISSING_PART_H_
#define PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_MISSING_PART_H_

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace penstock::internal {

class MissingPart : public std::out_of_range {
 public:
  MissingPart(const std::string& subject, const std::string& predicate,
              size_t hash)
      : std::out_of_range(subject + " " + predicate),
        predicate_at_(subject.size() + 1),
        hash_(hash) {}

  // The message without its subject, such as "has no key 'rate'; it is empty".
  const char* predicate() const { return what() + predicate_at_; }
  // The std::hash of the dict or list, by which it is found among the inputs.
  size_t hash() const { return hash_; }

 private:
  size_t predicate_at_;
  size_t hash_;
};

// Reports that `json`, which is a dict or a list, has no `part`.
template <typename Json>
[[noreturn, gnu::cold]] void FailToFind(const Json& json,
                                        const std::string& part) {
  constexpr size_t kMostKeys = 12;
  std::string predicate = "has no " + part + "; ";
  if (json.empty()) {
    predicate += "it is empty";
  } else if (json.is_array()) {
    predicate += "its size is " + std::to_string(json.size());
  } else {
    size_t count = 0;
    for (auto at = json.begin(); at != json.end() && count < kMostKeys; ++at) {
      predicate += (count++ == 0 ? "it has '" : ", '") + at.key() + "'";
    }
    if (count < json.size()) {
      predicate += " and " + std::to_string(json.size() - count) + " more";
    }
  }
  const std::string subject = json.is_array() ? "a list" : "a dict";
#ifdef __cpp_exceptions
  throw MissingPart(subject, predicate, std::hash<Json>()(json));
#else
  std::fprintf(stderr, "error: %s %s\n", subject.c_str(), predicate.c_str());
  std::abort();
#endif
}

// These two leave a value of another kind to at(), which throws the library's
// type_error.
template <typename Json>
const Json& CheckedField(const Json& json, std::string_view key) {
  if (const auto found = json.find(key); found != json.end()) return *found;
  if (!json.is_object()) return json.at(key);
  FailToFind(json, "key '" + std::string(key) + "'");
}

template <typename Json>
const Json& CheckedItem(const Json& json, size_t index) {
  if (!json.is_array() || index < json.size()) return json.at(index);
  // An index of -1 is shown as it was written.
  FailToFind(json,
             "index " + std::to_string(static_cast<std::ptrdiff_t>(index)));
}

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_MISSING_PART_H_
